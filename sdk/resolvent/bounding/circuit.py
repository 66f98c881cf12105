"""Finding, in a problem's arrays, the proof that its binaries form one tour.

Two chosen edges meet at each city. One city supplies a flow that every other needs, and which can
only run along chosen edges. So they are connected. Any further rows only restrict that.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Ints
from resolvent.problem import Problem

_FEWEST_CITIES = 4
_MOST_CITIES = 300
_LEAST_DEMAND = 1e-3  # of the largest capacity; less could leak through an edge's tolerance


class Circuit(NamedTuple):
    """The binaries that choose a tour's edges, and the cities that each joins."""

    columns: Ints
    ends: Ints  # (2, edges): the lower city first


def find_circuit(problem: Problem) -> Circuit | None:
    """The problem's edges, or None unless its rows prove that they form one tour."""
    is_edge = problem.integer & (problem.lower >= 0) & (problem.upper <= 1)
    of_edges = problem.matrix[:, is_edge]
    of_rest = problem.matrix[:, ~is_edge]
    edges_in = np.diff(of_edges.indptr)
    others_in = np.diff(of_rest.indptr)
    is_equation = problem.row_lower == problem.row_upper

    degrees = of_edges[is_equation & (others_in == 0) & (problem.row_upper == 2)]
    cities = degrees.shape[0]
    ends = _pairs(degrees)
    if not _FEWEST_CITIES <= cities <= _MOST_CITIES or ends is None or (degrees.data != 1).any():
        return None
    if problem.cost[~is_edge].any() or np.unique(ends, axis=1).shape != ends.shape:
        return None

    is_balance = is_equation & (edges_in == 0) & (others_in > 0)
    balances = of_rest[is_balance]
    sides = problem.row_upper[is_balance]
    is_arc = np.bincount(balances.indices, minlength=of_rest.shape[1]) > 0
    stops = _pairs(balances[:, is_arc])
    if len(sides) != cities or stops is None or balances.sum(axis=0).any():
        return None
    has_one_source = 1 in ((sides > 0).sum(), (sides < 0).sum())
    if not has_one_source or (problem.lower[~is_edge] < 0).any():
        return None

    strictness = _LEAST_DEMAND / (abs(sides).min() or 1e-12)
    carriers = _carriers(problem, of_edges, of_rest, strictness)[is_arc]
    if (carriers < 0).any():
        return None
    # A balance row belongs to the city that all of its arcs' edges touch.
    touches = abs(balances[:, is_arc]).astype(bool) @ degrees.T[carriers]
    city = touches.toarray().argmax(axis=1)
    is_aligned = len(set(city)) == cities and (np.sort(city[stops], 0) == ends[:, carriers]).all()
    return Circuit(np.flatnonzero(is_edge), ends) if is_aligned else None


def _pairs(matrix: csr_array) -> Ints | None:
    """(2, columns): the rows of each column, if each has exactly two."""
    by_column = matrix.tocsc()
    by_column.sort_indices()
    return by_column.indices.reshape(-1, 2).T if (np.diff(by_column.indptr) == 2).all() else None


def _carriers(problem: Problem, of_edges: csr_array, of_rest: csr_array, strictness: float) -> Ints:
    """For each other variable, an edge without which it is zero; or -1."""
    carriers = np.full(of_rest.shape[1], -1)
    for sign, side in ((1, problem.row_upper), (-1, problem.row_lower)):
        rows = np.flatnonzero((np.diff(of_edges.indptr) == 1) & (side == 0))
        edges = sign * of_edges[rows]
        flows = (sign * of_rest[rows]).tocoo()
        is_weak: Bools = flows.data <= strictness * abs(edges.data[flows.row])
        is_link = (np.bincount(flows.row, is_weak, len(rows)) == 0)[flows.row]
        carriers[flows.col[is_link]] = edges.indices[flows.row[is_link]]
    return carriers
