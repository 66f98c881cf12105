"""Array types, and the sparse-matrix idioms that several packages share."""

import copy
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_array

Floats = npt.NDArray[np.floating[Any]]
Ints = npt.NDArray[np.integer[Any]]
Bools = npt.NDArray[np.bool_]


def entry_rows(matrix: csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def ranks(groups: Ints) -> Ints:
    """Each member's place within its group, given the groups in sorted order."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def with_entries(matrix: csr_array, entries: Floats) -> csr_array:
    """A matrix with the same pattern and other entries."""
    twin = copy.copy(matrix)  # SciPy's constructor would check the pattern again
    twin.data = entries
    return twin


def row_extremes(matrix: csr_array) -> tuple[Floats, Floats]:
    """The smallest and the largest size among each row's entries; one for an empty row."""
    smallest, largest = np.ones((2, matrix.shape[0]))
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sizes = abs(matrix.data)
    smallest[filled] = np.minimum.reduceat(sizes, matrix.indptr[filled])
    largest[filled] = np.maximum.reduceat(sizes, matrix.indptr[filled])
    return smallest, largest
