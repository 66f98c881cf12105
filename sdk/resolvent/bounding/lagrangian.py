"""The interface of a Lagrangian relaxation, and subgradient ascent on its bound."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints
from resolvent.problem import Problem


class StepSchedule(NamedTuple):
    """Step factors, which fall geometrically. The defaults suit 200 steps from zero."""

    first: float = 2.0
    last: float = 0.005
    momentum: float = 0.6


class MultiplierGraph(NamedTuple):
    """What a network sees: one column for each multiplier, and rows that tie them together."""

    columns: Floats
    rows: Floats
    matrix: csr_array


class Lagrangian(Protocol):
    """A Lagrangian relaxation of a minimisation.

    Multipliers are scaled to about 1, and any values give a valid bound.
    """

    name: ClassVar[str]
    columns: Ints  # the binaries, which carry the whole cost
    size: int  # the number of multipliers

    @classmethod
    def recognise(cls, problem: Problem) -> Self | None:
        """The problem's relaxation, or None unless its arrays prove that this one holds."""

    def evaluate(self, multipliers: Floats) -> tuple[float, Floats]:
        """The bound, and its subgradient."""

    def forced(self, multipliers: Floats) -> Floats:
        """(2, columns): the bound if that variable is 0, and if it is 1."""

    def guess(self, multipliers: Floats, effort: int) -> tuple[float, Bools]:
        """The objective and the binaries of what is probably a good solution."""

    def plain_start(self) -> Floats:
        """Multipliers from a rule of thumb, which a network then corrects."""

    def graph(self) -> MultiplierGraph:
        """The network's input."""


def ascend(
    relaxation: Lagrangian, start: Floats, steps: int, schedule: StepSchedule
) -> Iterator[tuple[float, Floats]]:
    """The best bound so far and its multipliers: at the start, and after each step.

    Steps are Polyak's, towards the objective of a guessed solution.
    """
    target, _ = relaxation.guess(relaxation.plain_start(), 0)
    multipliers = start
    direction = np.zeros_like(start)
    best = (-np.inf, start)
    for factor in np.geomspace(schedule.first, schedule.last, steps + 1):
        bound, subgradient = relaxation.evaluate(multipliers)
        best = max(best, (bound, multipliers), key=lambda pair: pair[0])
        yield best
        if not subgradient.any() or bound >= target:
            return
        direction = schedule.momentum * direction + (1 - schedule.momentum) * subgradient
        length = factor * (target - best[0]) / (subgradient @ subgradient)
        multipliers = multipliers + length * direction
