"""The static part of SCIP's LP, read once and kept for as long as it is right."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pyscipopt.scip import Column
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.problem import INFINITE


class Rows(NamedTuple):
    """Each row has unit length, and an upper side: a row with only a lower one is negated."""

    matrix: csr_array
    lower: Floats
    upper: Floats
    factor: Floats  # what each of SCIP's rows was multiplied by


class Snapshot:
    """Columns are those of the presolved LP, so a restart needs a new snapshot."""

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
        self._keys: list[tuple[int, str]] = []
        self._read: dict[tuple[int, str], tuple[Ints, Floats, float, float]] = {}
        self._rows: Rows | None = None

    def rows(self, rows: list[Any]) -> Rows:
        """The LP's present rows. Only those that came since the last call are read from SCIP."""
        keys = [(hash(row), row.name) for row in rows]  # an address alone may be a freed cut's
        if self._rows is None or keys != self._keys:
            known = self._read
            self._read = {k: known.get(k) or _read(row) for k, row in zip(keys, rows, strict=True)}
            self._keys, self._rows = keys, _assemble(list(self._read.values()), len(self.cost))
        return self._rows

    @cached_property
    def first_rows(self) -> Rows:
        """The rows at the first branching. Later cuts are not worth reading for cheap features."""
        return self.rows(self._model.getLPRowsData())

    @cached_property
    def by_column(self) -> csr_array:
        return self.first_rows.matrix.T.tocsr()


def _read(row: Any) -> tuple[Ints, Floats, float, float]:
    places = np.fromiter(map(Column.getLPPos, row.getCols()), np.int32)
    entries, constant = np.array(row.getVals(), float), row.getConstant()
    return (
        places[places >= 0],
        entries[places >= 0],
        row.getLhs() - constant,
        row.getRhs() - constant,
    )


def _assemble(rows: list[tuple[Ints, Floats, float, float]], width: int) -> Rows:
    if not rows:
        return Rows(csr_array((0, width)), *np.zeros((3, 0)))
    places, entries, lower, upper = zip(*rows, strict=True)
    lengths, data = [len(row) for row in places], np.concatenate(entries)
    owners = np.repeat(np.arange(len(rows)), lengths)
    sides = np.array([lower, upper])
    sides = np.where(abs(sides) < INFINITE / 2, sides, np.copysign(np.inf, sides))
    norms = np.maximum(np.sqrt(np.bincount(owners, data**2, len(rows))), 1e-9)
    factor = np.where(np.isinf(sides[1]), -1.0, 1.0) / norms
    pattern = np.concatenate(places), np.cumsum([0, *lengths], dtype=np.int32)
    matrix = csr_array((data * factor[owners], *pattern), (len(rows), width))
    matrix.sort_indices()
    low, high = np.sort(sides * factor, axis=0)
    return Rows(matrix, low, high, factor)
