"""How today's variables, or today's rows, are matched with those that are remembered."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from resolvent.arrays import Floats, Ints, ranks
from resolvent.problem import Problem
from resolvent.reuse.kinds import are_positional, stem, structural_kinds

_SAME_KIND = 0.95


@dataclass(frozen=True)
class Labels:
    """What tells a model's variables apart, or its rows."""

    names: tuple[str, ...]
    kinds: Ints
    data: Floats  # one number for the cost and the bounds, which shows a horizon's shift

    @classmethod
    def of(cls, problem: Problem) -> tuple[Self, Self]:
        """Those of the variables, and those of the rows."""
        column_kinds, row_kinds = structural_kinds(problem)
        columns = problem.cost + _finite(problem.lower) + _finite(problem.upper)
        rows = _finite(problem.row_lower) + _finite(problem.row_upper)
        return cls(problem.names, column_kinds, columns), cls(problem.row_names, row_kinds, rows)

    @classmethod
    def none(cls) -> Self:
        """Those of nothing."""
        return cls((), np.zeros(0, int), np.zeros(0))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def is_positional(self) -> bool:
        """Whether the names say no more than the place does."""
        return are_positional(self.names)

    def places_in(self, known: "Labels") -> Ints:
        """Where each stands among the known ones; -1 if it is new."""
        if known.names[: len(self)] == self.names:
            places = np.arange(len(self))
        else:
            index = dict(zip(known.names, range(len(known)), strict=True))
            places = np.fromiter(map(index.get, self.names, repeat(-1)), int, len(self))
        if not (len(self) and len(known)):
            return places
        if not self.is_positional:
            return _with_replacements(self, known, places)
        is_alike = len(known) == len(self) and places.min() >= 0
        if is_alike and np.mean(known.kinds[places] == self.kinds) >= _SAME_KIND:
            return places
        return _by_rank(self.kinds, known.kinds)

    def joined(self, other: "Labels", places: Ints) -> "Labels":
        """These, followed by some of another's."""
        names = self.names + tuple(map(other.names.__getitem__, places.tolist()))
        return Labels(
            names, np.r_[self.kinds, other.kinds[places]], np.r_[self.data, other.data[places]]
        )


def _finite(bounds: Floats) -> Floats:
    return np.where(np.isfinite(bounds), bounds, 0.0)


def _by_rank(kinds: Ints, known: Ints) -> Ints:
    """Pair the first of a kind with the first known one of that kind, and so on."""
    order = np.argsort(kinds, kind="stable")
    known_order = np.argsort(known, kind="stable")
    ordered = kinds[order]
    at = np.searchsorted(known[known_order], ordered) + ranks(ordered)
    has_twin = at < np.searchsorted(known[known_order], ordered, side="right")
    places = np.full(len(kinds), -1)
    places[order[has_twin]] = known_order[at[has_twin]]
    return places


def _with_replacements(today: Labels, known: Labels, places: Ints) -> Ints:
    """Where as many of a stem have come as have gone, as dates do, pair them in order."""
    new = np.flatnonzero(places < 0)
    if not new.size:
        return places
    gone = np.setdiff1d(np.arange(len(known)), places)
    if len(gone) != len(new):
        return places
    stems = [stem(today.names[k]) for k in new] + [stem(known.names[k]) for k in gone]
    of_new, of_gone = np.split(np.unique(stems, return_inverse=True)[1], 2)
    paired = places.copy()
    paired[new] = np.r_[gone, -1][_by_rank(of_new, of_gone)]
    return paired
