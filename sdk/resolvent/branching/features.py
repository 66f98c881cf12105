"""Cheap features of the branching candidates, each relative to the others at the node.

Stored networks depend on these columns and their order. A change needs a new kind of part.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from pyscipopt import SCIP_BRANCHDIR

from resolvent.arrays import Floats

if TYPE_CHECKING:
    from resolvent.branching.node import Node

DIRECTIONS = (SCIP_BRANCHDIR.DOWNWARDS, SCIP_BRANCHDIR.UPWARDS)
CANDIDATE_FEATURES = 27


def candidate_features(node: "Node") -> Floats:
    variables, fraction, (down, up) = node.variables, node.fractions, node.expected_gains
    cost = abs(node.snapshot.cost[node.columns])
    sizes = [down, up, np.sqrt(down * up), down / fraction, up / (1 - fraction)]
    sizes += [cost, cost * fraction, cost * (1 - fraction), *_among_candidates(node)]
    relative = np.array(sizes)
    relative /= relative.mean(axis=1, keepdims=True) + 1e-12

    branchings = [
        [variable.getNBranchingsCurrentRun(way) for variable in variables] for way in DIRECTIONS
    ]
    # SCIP's mean over the solutions found so far is the middle of the bounds until there is one.
    average = np.array([variable.getAvgSol() for variable in variables])
    room = min(node.model.getCutoffbound() - node.objective, 1e9)
    of_node = [node.depth, len(variables), min(room / (down.mean() + up.mean() + 1e-9), 1e3)]
    own = [fraction, np.minimum(fraction, 1 - fraction), np.clip(average - node.values, -1, 1)]
    shared = np.broadcast_to(np.log1p(np.maximum(of_node, 0))[:, None], (3, len(variables)))
    parts: list[Any] = [
        own,
        relative,
        np.log1p(branchings),
        [node.snapshot.probes[node.columns] > 0],
        shared,
    ]
    return np.concatenate(parts, dtype="f4").T


def _among_candidates(node: "Node") -> list[Any]:
    """How each candidate shares rows with the others, which must move when it does."""
    by_column, rows_of_lp = node.snapshot.by_column, node.snapshot.first_rows
    height = by_column.shape[1]
    first = by_column.indptr[node.columns]
    lengths = by_column.indptr[node.columns + 1] - first
    starts = lengths.cumsum() - lengths
    entries = np.arange(lengths.sum()) + (first - starts).repeat(lengths)
    rows, coefficients = by_column.indices[entries].astype(np.intp), by_column.data[entries]

    weight = abs(coefficients) * node.fractions.repeat(lengths)
    company = np.bincount(rows, minlength=height)[rows]
    share = weight / np.bincount(rows, weight, height)[rows]
    activity = np.bincount(rows, coefficients * node.values.repeat(lengths), height)
    is_filled = abs(activity - rows_of_lp.upper) < 1e-6  # by fractional values alone
    cost = abs(node.snapshot.cost[node.columns]).repeat(lengths)
    filled, stake = 1.0 * is_filled[rows], np.bincount(rows, cost * share, height)[rows]
    others, own, staked = company - 1.0, filled * share, filled * stake
    terms = np.zeros((9, len(rows) + 1))  # one more, for a last candidate that is in no row
    terms[:3, :-1] = others, share, 1 / company
    terms[3:, :-1] = filled, own, filled - own, staked, staked * share, filled * others
    return [lengths, *(np.add.reduceat(terms, starts, axis=1) * (lengths > 0))]
