"""Cheap features of the branching candidates, each relative to the others at the node.

Stored networks depend on these columns and their order. A change needs a new kind of part.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from pyscipopt import SCIP_BRANCHDIR, Variable

from resolvent.arrays import Floats, Ints
from resolvent.branching.snapshot import each

if TYPE_CHECKING:
    from resolvent.branching.node import Node

DIRECTIONS = (SCIP_BRANCHDIR.DOWNWARDS, SCIP_BRANCHDIR.UPWARDS)
CANDIDATE_FEATURES = 27


def candidate_features(node: "Node") -> Floats:
    """Between two LPs every NumPy call starts cold, so this makes few, and writes in place."""
    variables, fraction, gains = node.variables, node.fractions, node.expected_gains
    count, cost = len(variables), abs(node.snapshot.cost[node.columns])
    steps, features = np.array([fraction, 1 - fraction]), np.empty((CANDIDATE_FEATURES, count))
    features[0], features[1] = fraction, np.minimum(*steps)
    # SCIP's mean over the solutions found so far is the middle of the bounds until there is one.
    pull = each(Variable.getAvgSol, variables) - node.values
    features[2] = np.minimum(np.maximum(pull, -1), 1)

    sizes = features[3:21]
    sizes[:2], sizes[2], sizes[3:5] = gains, np.sqrt(gains[0] * gains[1]), gains / steps
    sizes[5], sizes[6:8] = cost, cost * steps
    sizes[8], sizes[9:] = _among_candidates(node, cost)
    means = sizes.sum(axis=1) / count
    sizes /= means[:, None] + 1e-12

    room = min(node.model.getCutoffbound() - node.objective, 1e9)
    of_node = node.depth, count, min(room / (means[0] + means[1] + 1e-9), 1e3)
    for row, way in enumerate(DIRECTIONS, 21):
        features[row] = np.log1p([variable.getNBranchingsCurrentRun(way) for variable in variables])
    features[23] = node.snapshot.probes[node.columns] > 0
    features[24:] = [[math.log1p(max(value, 0))] for value in of_node]
    return features.astype("f4").T


def _among_candidates(node: "Node", cost: Floats) -> tuple[Ints, Floats]:
    """Each one's rows, and how it shares them with the others, which must move when it does."""
    by_column, upper = node.snapshot.first_rows.by_column, node.snapshot.first_rows.upper
    first = by_column.indptr[node.columns]
    lengths = by_column.indptr[node.columns + 1] - first
    starts, owners = lengths.cumsum() - lengths, np.arange(len(first)).repeat(lengths)
    entries = np.arange(len(owners)) + (first - starts)[owners]
    rows, coefficients = (
        by_column.indices.take(entries).astype(np.intp),
        by_column.data.take(entries),
    )

    weight, height = abs(coefficients) * node.fractions[owners], len(upper)
    share = weight / np.bincount(rows, weight, height)[rows]
    activity = np.bincount(rows, coefficients * node.values[owners], height)
    filled = 1.0 * (abs(activity - upper) < 1e-6)  # by fractional values alone
    company = np.maximum(np.bincount(rows, minlength=height), 1.0)
    stake = filled * np.bincount(rows, cost[owners] * share, height)
    of_rows = [company - 1, np.ones(height), 1 / company, filled, filled, filled, stake, stake]

    terms = np.zeros((len(rows) + 1, 9))  # one more, for a last candidate that is in no row
    np.array([*of_rows, filled * of_rows[0]]).T.copy().take(rows, 0, terms[:-1], "clip")
    terms[:-1, 1::3] *= share[:, None]
    sums = np.add.reduceat(terms, starts).T * (lengths > 0)
    sums[5] -= sums[4]
    return lengths, sums
