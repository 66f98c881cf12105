"""The static part of SCIP's LP, read once and kept for as long as it is right."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pyscipopt.scip import Column
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints, entry_rows, with_entries
from resolvent.problem import INFINITE


class Rows(NamedTuple):
    """The LP's rows, each with unit length and an upper side.

    A row with only a lower side is negated.
    """

    matrix: csr_array
    lower: Floats
    upper: Floats
    factor: Floats  # what each of SCIP's rows was multiplied by
    by_column: csr_array  # the matrix, transposed


class Snapshot:
    """The columns, costs and rows of the presolved LP. A restart needs a new snapshot."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.columns = model.getLPColsData()
        self.variables = [column.getVar() for column in self.columns]
        self.position = {variable.getIndex(): j for j, variable in enumerate(self.variables)}
        self.integer = np.array([column.isIntegral() for column in self.columns])
        cost = np.array([column.getObjCoeff() for column in self.columns])
        self.cost_scale = float(abs(cost[cost != 0]).mean()) if cost.any() else 1.0
        self.cost = cost / self.cost_scale
        self.probes = np.zeros(len(cost), int)  # how often each column was probed for real
        self.memo: dict[str, Any] = {}  # for a rule to keep what it derives from all this
        self._signature: tuple[list[int], list[str]] = [], []
        self._lasting = 0  # the leading rows that SCIP never ages out
        self._read: dict[tuple[int, str], tuple[Ints, Floats, float, float]] = {}
        self._rows: Rows | None = None

    def rows(self, rows: list[Any]) -> Rows:
        """The LP's present rows. Only those that came since the last call are read from SCIP."""
        if self._rows is None or self._signed(rows) != self._signature:
            keys = [(hash(row), row.name) for row in rows]
            known = self._read
            self._read = {k: known.get(k) or _read(row) for k, row in zip(keys, rows, strict=True)}
            self._rows = _assemble(list(self._read.values()), len(self.cost))
            self._lasting = [*(row.isRemovable() or row.isLocal() for row in rows), 1].index(1)
            self._signature = self._signed(rows)
        return self._rows

    def values(self) -> Floats:
        """Each column's value in the present LP solution."""
        return each(Column.getPrimsol, self.columns)

    def bounds(self) -> tuple[Floats, Floats]:
        """Each column's lower and upper bound at the present node."""
        return each(Column.getLb, self.columns), each(Column.getUb, self.columns)

    def _signed(self, rows: list[Any]) -> tuple[list[int], list[str]]:
        """What tells these rows from others. An address alone may be a freed cut's."""
        return list(map(hash, rows)), [row.name for row in rows[self._lasting :]]

    @cached_property
    def origins(self) -> Ints:
        """Each column's place in the problem, or -1 for one that presolve made."""
        numbers = (variable.name.removeprefix("t_x") for variable in self.variables)
        return np.array([int(number) if number.isdigit() else -1 for number in numbers])

    @cached_property
    def first_rows(self) -> Rows:
        """The rows at the first branching. Later cuts are not worth reading for cheap features."""
        return self.rows(self._model.getLPRowsData())


def each(getter: Callable[[Any], float], things: list[Any]) -> Floats:
    """The getter's value for each thing, twice as fast as a comprehension gives it."""
    return np.fromiter(map(getter, things), float, len(things))


def _read(row: Any) -> tuple[Ints, Floats, float, float]:
    places = np.fromiter(map(Column.getLPPos, row.getCols()), np.int32)
    entries = np.array(row.getVals(), float)
    constant = row.getConstant()
    return (
        places[places >= 0],
        entries[places >= 0],
        row.getLhs() - constant,
        row.getRhs() - constant,
    )


def _assemble(rows: list[tuple[Ints, Floats, float, float]], width: int) -> Rows:
    if not rows:
        return unit_rows(csr_array((0, width)), np.zeros((2, 0)))
    places, entries, lower, upper = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, places)], dtype=np.int32)
    matrix = csr_array(
        (np.concatenate(entries), np.concatenate(places), starts), (len(rows), width)
    )
    matrix.sort_indices()
    return unit_rows(matrix, np.array([lower, upper]))


def unit_rows(matrix: csr_array, sides: Floats) -> Rows:
    """Scale rows to unit length. `sides` is (2, rows), lower and then upper."""
    sides = np.where(abs(sides) < INFINITE / 2, sides, np.copysign(np.inf, sides))
    owners = entry_rows(matrix)
    norms = np.maximum(np.sqrt(np.bincount(owners, matrix.data**2, matrix.shape[0])), 1e-9)
    factor = np.where(np.isinf(sides[1]), -1.0, 1.0) / norms
    matrix = with_entries(matrix, matrix.data * factor[owners])
    low, high = np.sort(sides * factor, axis=0)
    return Rows(matrix, low, high, factor, matrix.T.tocsr())
