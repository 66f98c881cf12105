"""The extension point for predicting integers, and the plain rule that learning has to beat."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.branching.rules import Brancher
from resolvent.heuristics.graph import Graph
from resolvent.lp.relaxation import LPSolution

_FARTHEST = 6


@dataclass(frozen=True)
class Guess:
    """For each variable asked about: its value in a good solution, and a confidence in [0, 1]."""

    values: Floats
    confidence: Floats


class Conditioner(Protocol):
    """A part that guesses the integers of a good solution."""

    def predict(self, vertex: LPSolution, columns: Ints) -> Guess:
        """Guess the integer variables in `columns` from a solution of the relaxation."""


@runtime_checkable
class Guiding(Protocol):
    """A conditioner that can also choose the solver's branches."""

    def guide(self, vertex: LPSolution) -> Brancher | None:
        """A conditioner's own rule for the solver's tree, used if the policy has no brancher."""


@dataclass(frozen=True)
class NearestInteger:
    """Round, and trust a whole value the more, the farther it is from a fractional one."""

    def predict(self, vertex: LPSolution, columns: Ints) -> Guess:
        """The rounded LP values, with more confidence the less they had to move."""
        relaxed = vertex.point[columns]
        values = relaxed.round()
        confidence = 1.0 - abs(relaxed - values)
        is_whole = confidence > 1.0 - 1e-6
        confidence = 0.9 * confidence
        if is_whole.any():
            graph = Graph(vertex.problem)
            hops = graph.distances(graph.fractional(vertex.point), _FARTHEST)[columns]
            confidence += np.where(is_whole, 0.1 * hops / (_FARTHEST + 1), 0.0)
        return Guess(values, confidence)
