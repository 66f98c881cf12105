"""Timing contenders back to back on one instance, so that they meet the same machine."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from resolvent.arrays import Floats

Contender = TypeVar("Contender")
Outcome = TypeVar("Outcome")

_LEAST_SECONDS = 1e-6
_ERROR_OF_ONE_PAIR = 0.1


def time_in_turn(
    run: Callable[[Contender], Outcome], contenders: Sequence[Contender], first: int
) -> tuple[list[Outcome], Floats]:
    """Each contender's outcome and CPU seconds. The turns begin at number `first`, and wrap."""
    outcomes = {}
    seconds = np.zeros(len(contenders))
    for turn in range(first, first + len(contenders)):
        k = turn % len(contenders)
        began = time.process_time()
        outcomes[k] = run(contenders[k])
        seconds[k] = max(time.process_time() - began, _LEAST_SECONDS)
    return [outcomes[k] for k in sorted(outcomes)], seconds


class Gain(NamedTuple):
    """The mean of the log speed-ups over some instances, and its standard error."""

    mean: float
    error: float
    pairs: int

    @classmethod
    def of(cls, seconds: Floats) -> "Gain":
        """From (instances, 2): the seconds of the one to beat, and of its challenger."""
        gains = np.log(seconds[:, 0] / seconds[:, 1])
        has_spread = len(gains) > 1
        error = gains.std(ddof=1) / math.sqrt(len(gains)) if has_spread else _ERROR_OF_ONE_PAIR
        return cls(float(gains.mean()), float(error), len(gains))

    @property
    def speed_up(self) -> float:
        """The geometric mean."""
        return math.exp(self.mean)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's 95% interval for the speed-up; None for a single instance."""
        from scipy.special import stdtrit  # a plain solve should not wait for it

        if self.pairs < 2:
            return None
        half = stdtrit(self.pairs - 1, 0.975) * self.error
        return math.exp(self.mean - half), math.exp(self.mean + half)
