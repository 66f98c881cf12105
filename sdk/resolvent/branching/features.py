"""Cheap features of the branching candidates, each relative to the others at the node.

Stored networks depend on these columns and their order. A change needs a new kind of part.
"""

import math

import numpy as np
from pyscipopt import Variable

from resolvent.arrays import Floats, Ints
from resolvent.branching.candidates import DIRECTIONS, Candidates
from resolvent.branching.snapshot import each

CANDIDATE_FEATURES = 27


def candidate_features(node: Candidates) -> Floats:
    """The features of each candidate, as (candidates, CANDIDATE_FEATURES).

    Between two LPs every NumPy call starts cold, so this makes few, and writes in place.
    """
    variables = node.variables
    fraction = node.fractions
    gains = node.expected_gains
    count = len(variables)
    cost = abs(node.snapshot.cost[node.columns])
    steps = np.array([fraction, 1 - fraction])
    features = np.empty((CANDIDATE_FEATURES, count))
    features[0] = fraction
    features[1] = np.minimum(*steps)
    # SCIP's mean over the solutions found so far is the middle of the bounds until there is one.
    pull = each(Variable.getAvgSol, variables) - node.values
    features[2] = np.minimum(np.maximum(pull, -1), 1)

    sizes = features[3:21]
    sizes[:2] = gains
    sizes[2] = np.sqrt(gains[0] * gains[1])
    sizes[3:5] = gains / steps
    sizes[5] = cost
    sizes[6:8] = cost * steps
    sizes[8], sizes[9:] = _among_candidates(node, cost)
    means = sizes.sum(axis=1) / count
    sizes /= means[:, None] + 1e-12

    gap = min(node.gap, 1e9)
    of_node = node.depth, count, min(gap / (means[0] + means[1] + 1e-9), 1e3)
    for row, way in enumerate(DIRECTIONS, 21):
        features[row] = np.log1p([variable.getNBranchingsCurrentRun(way) for variable in variables])
    features[23] = node.snapshot.probes[node.columns] > 0
    features[24:] = [[math.log1p(max(value, 0))] for value in of_node]
    return features.astype("f4").T


def _among_candidates(node: Candidates, cost: Floats) -> tuple[Ints, Floats]:
    """Each one's rows, and how it shares them with the others, which must move when it does."""
    by_column = node.snapshot.first_rows.by_column
    upper = node.snapshot.first_rows.upper
    first = by_column.indptr[node.columns]
    lengths = by_column.indptr[node.columns + 1] - first
    starts = lengths.cumsum() - lengths
    owners = np.arange(len(first)).repeat(lengths)
    entries = np.arange(len(owners)) + (first - starts)[owners]
    rows = by_column.indices.take(entries).astype(np.intp)
    coefficients = by_column.data.take(entries)

    weight = abs(coefficients) * node.fractions[owners]
    height = len(upper)
    share = weight / np.bincount(rows, weight, height)[rows]
    activity = np.bincount(rows, coefficients * node.values[owners], height)
    filled = 1.0 * (abs(activity - upper) < 1e-6)  # by fractional values alone
    sharers = np.maximum(np.bincount(rows, minlength=height), 1.0)
    cost_share = filled * np.bincount(rows, cost[owners] * share, height)
    others = sharers - 1
    of_any_row = [others, np.ones(height), 1 / sharers]
    of_filled_rows = [filled, filled, filled, cost_share, cost_share, filled * others]

    terms = np.zeros((len(rows) + 1, 9))  # one more, for a last candidate that is in no row
    np.array(of_any_row + of_filled_rows).T.copy().take(rows, 0, terms[:-1], "clip")
    terms[:-1, 1::3] *= share[:, None]
    sums = np.add.reduceat(terms, starts).T * (lengths > 0)
    sums[5] -= sums[4]
    return lengths, sums
