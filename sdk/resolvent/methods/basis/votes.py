"""The LP start that `basis` trains: for each shape of model, the basis most of them agree on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from resolvent.arrays import Ints
from resolvent.lp.start import AT_LOWER, AT_UPPER, BASIC, WarmStart, ranked_basis
from resolvent.problem import Problem

_MOST_SHAPES = 12


@dataclass(frozen=True, eq=False, repr=False)
class StoredBases:
    """One basis for each shape of model."""

    shapes: Ints  # (bases, 2): rows and variables
    statuses: Ints  # the bases, end to end

    @classmethod
    def by_vote(cls, optimal: Iterable[tuple[tuple[int, int], Ints]]) -> Self:
        """Each status by majority, from pairs of a shape and an optimal basis.

        A majority lies closer to the next optimal basis than any one of the voters does.
        """
        groups = defaultdict(list)
        for shape, statuses in optimal:
            groups[shape].append(statuses)
        common = sorted(groups, key=lambda shape: -len(groups[shape]))[:_MOST_SHAPES]
        winners = []
        for shape in common:
            rows = shape[0]
            votes = np.array(groups[shape])
            lower, basic, upper = (np.equal(votes, s).sum(0) for s in (AT_LOWER, BASIC, AT_UPPER))
            winners.append(ranked_basis(basic, upper > lower, rows))
        return cls(np.array(common), np.concatenate(winners))

    def predict(self, problem: Problem) -> WarmStart | None:
        """The basis of this problem's shape, if one is stored."""
        bases = np.split(self.statuses, np.cumsum(self.shapes.sum(axis=1))[:-1])
        for shape, basis in zip(self.shapes, bases, strict=True):
            if tuple(shape) == problem.shape:
                return WarmStart(basis)
        return None
