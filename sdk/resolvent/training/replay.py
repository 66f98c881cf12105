"""A replay memory of bounded size, sampled by priority (Schaul et al. 2016)."""

from collections import deque
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.storage import MEGABYTE
from resolvent.training.rollouts import Rollout

Example = TypeVar("Example")
_OVERHEAD_BYTES = 4000  # Python's, for one step and its example


class Replay(Generic[Example]):
    """The latest examples. They refer to their rollout, so the oldest rollout goes as a whole."""

    def __init__(self, megabytes: float, seed: int) -> None:
        self._limit = megabytes * MEGABYTE
        self._rng = np.random.default_rng(seed)
        self._rollouts: deque[tuple[int, int]] = deque()  # the examples and the bytes of each
        self.examples: list[Example] = []
        self.priorities: Floats = np.zeros(0)
        self.nbytes = 0
        self.added = 0  # examples, counting those that were dropped since

    def add(
        self, rollout: Rollout, examples: Sequence[Example], priorities: Sequence[float]
    ) -> None:
        """Add a rollout's examples, and drop the oldest if the memory is then too full."""
        nbytes = sum(step.observation.nbytes + _OVERHEAD_BYTES for step in rollout)
        if not examples or nbytes > self._limit:
            return
        self._rollouts.append((len(examples), nbytes))
        self.nbytes = self.nbytes + nbytes
        self.added = self.added + len(examples)
        dropped = 0
        while self.nbytes > self._limit:
            count, freed = self._rollouts.popleft()
            dropped = dropped + count
            self.nbytes = self.nbytes - freed
        self.examples = [*self.examples[dropped:], *examples]
        self.priorities = np.concatenate([self.priorities[dropped:], priorities])

    def sample(self, count: int) -> tuple[Ints, list[Example]]:
        """Draw examples by priority, with their places, which hold until the next `add`."""
        sums = self.priorities.cumsum()
        places = np.searchsorted(sums, self._rng.random(count) * sums[-1])
        return places, [self.examples[k] for k in places]
