"""An order of the variables in which few rows are open at once, which keeps a diagram narrow.

It is FORCE, from Aloul, Markov and Sakallah, *FORCE: a fast and easy-to-implement
variable-ordering heuristic*, 2003.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from resolvent.arrays import Floats, Ints, with_entries

_SWEEPS = 12
_SHORT_ROW = 8


def narrow_order(matrix: csr_array) -> Ints:
    """The columns, in an order that gives the rows short spans. The matrix has no empty row."""
    lengths = np.diff(matrix.indptr)
    pattern = with_entries(matrix, np.ones(matrix.nnz))
    short = pattern[lengths <= _SHORT_ROW]
    if not short.nnz:  # as in a knapsack, where large items first leave the fewest states
        return np.argsort(-abs(matrix).sum(axis=0), kind="stable")
    banded = reverse_cuthill_mckee(csr_array(short.T @ short), symmetric_mode=True)
    starts = np.arange(matrix.shape[1]), np.argsort(banded)
    settled = [_settled(pattern, places.astype(float)) for places in starts]
    return np.argsort(min(settled, key=lambda places: _span(short, places)))


def _settled(pattern: csr_array, places: Floats) -> Floats:
    """Move each variable to the mean centre of its rows, of which short ones pull harder."""
    lengths = np.diff(pattern.indptr)
    pull = 1.0 / lengths**2
    by_column = pattern.T.tocsr()
    total = np.maximum(by_column @ pull, 1e-12)
    for _ in range(_SWEEPS):
        centres = pattern @ places / lengths
        order = np.lexsort([places, by_column @ (pull * centres) / total])
        places = np.argsort(order).astype(float)
    return places


def _span(rows: csr_array, places: Floats) -> float:
    used = places[rows.indices]
    starts = rows.indptr[:-1]
    return float((np.maximum.reduceat(used, starts) - np.minimum.reduceat(used, starts)).sum())
