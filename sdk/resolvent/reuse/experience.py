"""What the solves of one family have left: a table for its variables, and one for its rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.checkpoints import Arrays
from resolvent.engine.observed import Observed
from resolvent.problem import Problem
from resolvent.reuse.horizon import shifted
from resolvent.reuse.labels import Labels

_MOST_POINTS = 32
_MOST_VALUES = 4_000_000  # over all points
_LONGEST_ABSENCE = 30  # solves, after which a name is forgotten
_PROBATION = 3  # solves in which a new row must be idle before it is held back
_GRACE = 40  # and one that was needed
_LONGEST_MEAN = 8  # solves that a pseudocost is averaged over
_LABEL_BYTES = 48
_SHIFT_SEARCHES = 4  # in a row that find none, after which a horizon is taken not to roll

# The lines of both tables, and those of each. NaN stands for what is not known.
_ABSENCE, _STATUS = range(2)
_DOWN, _UP, _SAMPLES, _FIRST_POINT = range(2, 6)
_CREDIT, _MULTIPLIER, _ROW_LINES = range(2, 5)


@dataclass(frozen=True)
class Table:
    """Lines of numbers, with one entry for each label."""

    labels: Labels
    lines: Floats

    def moved_to(self, today: Labels, places: Ints) -> "Table":
        """Today's labels first, and then those that are absent but may come back."""
        is_absent = np.ones(len(self.labels) + 1, bool)
        is_absent[places] = False
        is_absent = is_absent[:-1] & (self.lines[_ABSENCE] < _LONGEST_ABSENCE)
        absent = np.flatnonzero(is_absent & (not today.is_positional))
        if absent.size:  # after a shift, the first periods are unmatched but still there
            present = set(today.names)
            absent = absent[[self.labels.names[k] not in present for k in absent]]
        unknown = np.full((len(self.lines), 1), np.nan, np.float32)
        lines = np.hstack([self.lines, unknown]).take(np.r_[places, absent], axis=1)
        lines[_ABSENCE, : len(today)] = 0
        lines[_ABSENCE, len(today) :] += 1
        return Table(today.joined(self.labels, absent), lines)

    def to_arrays(self) -> Arrays:
        """The names are one text, since an array of strings pads each to the longest."""
        labels = self.labels
        text = "\0".join([*labels.names, ""])
        if text.count("\0") > len(labels):
            text = "".join(name.replace("\0", "") + "\0" for name in labels.names)
        names = np.frombuffer(text.encode(errors="replace"), np.uint8)
        return {"names": names, "kinds": labels.kinds, "data": labels.data, "lines": self.lines}

    @classmethod
    def from_arrays(cls, arrays: Arrays, least_lines: int) -> Self:
        """Raise ValueError unless the arrays fit each other."""
        names = tuple(arrays["names"].tobytes().decode().split("\0")[:-1])
        data = np.nan_to_num(arrays["data"].astype(float), posinf=0.0, neginf=0.0)
        labels = Labels(names, arrays["kinds"].astype(int), data)
        lines = arrays["lines"].astype(np.float32)
        sizes = {labels.kinds.shape, labels.data.shape, lines.shape[1:], (len(names),)}
        if len(sizes) > 1 or len(lines) < least_lines:
            raise ValueError("its tables do not fit their names")
        return cls(labels, np.where(np.isinf(lines), np.nan, lines))


@dataclass(frozen=True, eq=False)
class Experience:
    """Once it is `matched` with a problem, its tables begin with that one's variables and rows."""

    columns: Table
    rows: Table
    unshifted: int = 0  # how many matches in a row found no shift
    problem: Problem | None = None

    @classmethod
    def empty(cls) -> Self:
        """That of no solve."""
        columns = Table(Labels.none(), np.zeros((_FIRST_POINT, 0), np.float32))
        return cls(columns, Table(Labels.none(), np.zeros((_ROW_LINES, 0), np.float32)))

    def matched(self, problem: Problem, labels: tuple[Labels, Labels] | None = None) -> Self:
        """The same, in the order of a problem in standard form."""
        if problem is self.problem:
            return self
        columns, rows = today = labels or Labels.of(problem)
        known = self.columns.labels, self.rows.labels
        places = moved = columns.places_in(known[0]), rows.places_in(known[1])
        if self.unshifted < _SHIFT_SEARCHES:
            moved = shifted(today, known, places)
        return type(self)(
            self.columns.moved_to(columns, moved[0]),
            self.rows.moved_to(rows, moved[1]),
            self.unshifted + 1 if moved is places else 0,
            problem,
        )

    @property
    def points(self) -> Floats:
        """(points, variables): the integers of earlier solutions, the latest first."""
        return self._of_columns[_FIRST_POINT:]

    @property
    def pseudocosts(self) -> Floats:
        """(2, variables): down and up."""
        return np.maximum(self._of_columns[[_DOWN, _UP]], 0.0, dtype=float)

    @property
    def statuses(self) -> Floats:
        """The latest root basis: a status for each variable, then each row."""
        return np.r_[self._of_columns[_STATUS], self._of_rows[_STATUS]]

    @property
    def idle_rows(self) -> Bools:
        """Which rows no recent solve has needed."""
        return self._of_rows[_CREDIT] <= 0

    @property
    def multipliers(self) -> Floats:
        """The latest for each row that coupled blocks."""
        return self._of_rows[_MULTIPLIER].astype(float)

    def after(self, seen: Observed) -> Self:
        """With what a solve saw of the matched problem."""
        m, n = self._shape
        columns = self.columns.lines.copy()
        rows = self.rows.lines.copy()
        if seen.integers is not None and np.isfinite(seen.integers).any():
            latest = np.full((1, columns.shape[1]), np.nan, np.float32)
            latest[0, :n] = seen.integers
            most = np.clip(_MOST_VALUES // columns.shape[1], 1, _MOST_POINTS)
            earlier = columns[_FIRST_POINT : _FIRST_POINT + most - 1]
            columns = np.vstack([columns[:_FIRST_POINT], latest, earlier])
        if seen.basis is not None:
            columns[_STATUS, :n], rows[_STATUS, :m] = np.split(seen.basis, [n])
            rows[_CREDIT, :m] = np.nan_to_num(rows[_CREDIT, :m], nan=_PROBATION).clip(1) - 1
        rows[_CREDIT, seen.needed_rows] = _GRACE
        if seen.multipliers is not None:
            rows[_MULTIPLIER, :m] = seen.multipliers
        if seen.pseudocosts is not None:
            _average_in(columns[:, :n], seen.pseudocosts)
        tables = Table(self.columns.labels, columns), Table(self.rows.labels, rows)
        return type(self)(*tables, self.unshifted)

    @property
    def size(self) -> int:
        """About how many bytes it takes when stored."""
        tables = self.columns, self.rows
        return sum(table.lines.nbytes + _LABEL_BYTES * len(table.labels) for table in tables)

    def to_arrays(self) -> Arrays:
        """What a policy or a memory stores."""
        tables = {"columns": self.columns.to_arrays(), "rows": self.rows.to_arrays()}
        arrays = {
            f"{t}_{key}": array for t, table in tables.items() for key, array in table.items()
        }
        return arrays | {"unshifted": np.array(self.unshifted)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`."""
        columns, rows = (
            Table.from_arrays({key.removeprefix(table): a for key, a in arrays.items()}, lines)
            for table, lines in (("columns_", _FIRST_POINT), ("rows_", _ROW_LINES))
        )
        return cls(columns, rows, int(arrays["unshifted"]))

    @property
    def _shape(self) -> tuple[int, int]:
        return (0, 0) if self.problem is None else self.problem.shape

    @property
    def _of_columns(self) -> Floats:
        return self.columns.lines[:, : self._shape[1]]

    @property
    def _of_rows(self) -> Floats:
        return self.rows.lines[:, : self._shape[0]]


def _average_in(lines: Floats, pseudocosts: Floats) -> None:
    """A solve counts for less where it hardly branched on a variable."""
    seen = np.flatnonzero(np.isfinite(pseudocosts).all(axis=0))
    weight = np.clip(pseudocosts[2, seen] / 4, 0.25, 1.0)
    samples = np.nan_to_num(lines[_SAMPLES, seen]).clip(0, _LONGEST_MEAN) + weight
    for line, costs in zip((_DOWN, _UP), pseudocosts[:2, seen], strict=True):
        mean = np.nan_to_num(lines[line, seen])
        lines[line, seen] = mean + (costs - mean) * weight / samples
    lines[_SAMPLES, seen] = samples
