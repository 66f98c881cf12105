"""The integer blocks that a model falls into once its coupling rows are set aside."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from resolvent.arrays import Bools, Ints, entry_rows, with_entries
from resolvent.problem import Problem

_WIDEST_RANGE = 1023
_MOST_DECIMALS = 3
_LARGEST_SUM = 1e12
_LARGEST_BLOCK = 300
_MOST_CELLS = 5_000_000  # of the table of blocks, their variables and their rows


@dataclass(frozen=True)
class Blocks:
    """The rows inside the blocks are `inner @ (x - lower) <= room`, in whole numbers."""

    problem: Problem
    coupling: Ints
    of_column: Ints  # each variable's block; -1 if it is in coupling rows alone, or fixed
    inner: csr_array
    room: Ints
    of_row: Ints  # the block of each row of `inner`

    @classmethod
    def without(cls, problem: Problem, is_coupling: Bools) -> Self | None:
        """None unless the other rows form two or more small blocks of bounded integers."""
        ranges = problem.upper - problem.lower
        rows = np.flatnonzero(~is_coupling & (abs(problem.matrix) @ (ranges > 0) > 0))
        terms = problem.matrix[rows]
        is_used = (np.bincount(terms.indices, minlength=len(ranges)) > 0) & (ranges > 0)
        if not rows.size or np.any(is_used & ~is_small_integer(problem)):
            return None
        least = terms @ np.where(np.isfinite(problem.lower), problem.lower, 0.0)
        terms.data = terms.data * is_used[terms.indices]
        terms.eliminate_zeros()
        of_column = _components(terms, is_used)
        sizes = np.bincount(of_column[is_used])
        if len(sizes) < 2 or sizes.max() > _LARGEST_BLOCK or (scale := _scales(terms)) is None:
            return None
        whole = with_entries(terms, (terms.data * scale[entry_rows(terms)]).round())
        sides = np.r_[problem.row_upper[rows] - least, least - problem.row_lower[rows]]
        # A row may be off by its tolerance, and no point that passes the check may be lost.
        room = np.floor(np.tile(scale, 2) * (sides + 2e-6))
        inner = csr_array(vstack([whole, -whole]))[np.isfinite(room)]
        room = room[np.isfinite(room)]
        if not room.size or max(abs(room).max(), abs(whole.data).max()) > _LARGEST_SUM:
            return None
        of_row = of_column[inner.indices[inner.indptr[:-1]]]
        if len(sizes) * sizes.max() * np.bincount(of_row).max() > _MOST_CELLS:
            return None
        coupling = np.flatnonzero(is_coupling)
        return cls(problem, coupling, of_column, inner, room.astype(np.int64), of_row)

    @property
    def count(self) -> int:
        """How many blocks there are."""
        return int(self.of_column.max()) + 1


def is_small_integer(problem: Problem) -> Bools:
    """The variables that may be part of a block."""
    return problem.integer & (problem.upper - problem.lower <= _WIDEST_RANGE)


def _components(terms: csr_array, is_used: Bools) -> Ints:
    """Number the sets of variables that rows connect. A row joins each to its first."""
    n = terms.shape[1]
    firsts = terms.indices[terms.indptr[:-1]][entry_rows(terms)]
    links = csr_array((np.ones(terms.nnz, bool), (firsts, terms.indices)), (n, n))
    _, labels = connected_components(links, directed=False)
    of_column = np.full(n, -1)
    of_column[is_used] = np.unique(labels[is_used], return_inverse=True)[1]
    return of_column


def _scales(terms: csr_array) -> Ints | None:
    """The least power of ten that makes each row's coefficients whole, if all rows have one."""
    scales = np.zeros(terms.shape[0], int)
    for decimals in reversed(range(_MOST_DECIMALS + 1)):
        scaled = terms.data * 10**decimals
        is_broken = abs(scaled - scaled.round()) > 1e-14 * abs(scaled)
        scales[np.bincount(entry_rows(terms), is_broken) == 0] = 10**decimals
    return scales if scales.all() else None
