"""The LP start that `basis` trains where most models share a shape: each status is predicted.

A regression on the right-hand sides and bounds says how much each variable is used on the whole.
A network then sets that against the costs in its neighbourhood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints, with_entries
from resolvent.lp.start import AT_UPPER, BASIC, WarmStart, limits, ranked_basis
from resolvent.methods.basis.votes import StoredBases
from resolvent.nn.dense import DenseNetwork
from resolvent.problem import Problem

_HOPS = 3
_BLOCK = 1024  # statuses at a time; more fall out of the processor's cache


@dataclass(frozen=True, eq=False, repr=False)
class PredictedBases(StoredBases, DenseNetwork):
    """The first shape's statuses come from the network, and the other shapes' from the vote."""

    sides: Ints  # the bounds that vary, as places in `finite_limits`
    factors: Floats  # (sides + 1, factors): from those bounds and a constant to a few factors
    effects: Floats  # (factors + 1, priced + doubtful): from those and a constant to expectations
    priced: Ints  # the variables that have a cost
    doubtful: Ints  # the variables and rows whose status often varies
    traits: Floats  # (doubtful, traits): what never changes about them

    def predict(self, problem: Problem) -> WarmStart | None:
        """The basis in which the statuses with the best scores are basic."""
        if problem.shape != tuple(self.shapes[0]):
            return super().predict(problem)
        voted = self.statuses[: sum(problem.shape)]
        expected = expectations(finite_limits(problem)[self.sides], self.factors, self.effects)
        features = status_features(problem, self.priced, self.doubtful, expected, self.traits)
        merit = np.where(voted == BASIC, np.inf, -np.inf)
        for first in range(0, len(features), _BLOCK):
            block = slice(first, first + _BLOCK)
            merit[self.doubtful[block]] = self.evaluate(features[block])
        at_upper = voted == AT_UPPER
        at_upper[self.doubtful] = self.traits[:, 1] > 0.5
        return WarmStart(ranked_basis(merit, at_upper, problem.shape[0]))


def finite_limits(problem: Problem) -> Floats:
    """The lower and then the upper bounds of variables and rows, with zero for a missing one."""
    both = np.concatenate(limits(problem))
    return np.where(np.isinf(both), 0.0, both)


def expectations(sides: Floats, factors: Floats, effects: Floats) -> Floats:
    """The regression's output for these bounds: see `status_features`."""
    return (sides @ factors[:-1] + factors[-1]).astype("f4") @ effects[:-1] + effects[-1]


def status_features(
    problem: Problem, priced: Ints, doubtful: Ints, expected: Floats, traits: Floats
) -> Floats:
    """The network's input, with one row for each doubtful status.

    `expected` holds each priced variable's use, then each doubtful status's chance of basic.
    """
    n = problem.shape[1]
    use, chance = np.split(expected, [len(priced)])
    costs = problem.cost[priced]
    signals = np.zeros((n, 4), "f4")
    # Ranks, since the optimal basis does not change with the scale of the costs.
    rank = np.searchsorted(np.sort(costs), costs) / max(len(costs), 1) - 0.5
    signals[priced] = np.transpose([rank, use, np.sign(costs), np.ones(len(costs))])
    signs = with_entries(problem.matrix, np.sign(problem.matrix.data, dtype="f4"))
    sizes = abs(signs)
    contrast = signals[:, 0]
    features = []
    sizes_t = sizes.T
    signs_t = signs.T
    to_rows = _shares(sizes)
    to_columns = _shares(sizes_t)
    for hop in range(1, _HOPS + 1):
        of_rows = to_rows * (sizes @ signals)
        row_contrast = to_rows[:, 0] * (signs @ contrast)
        *near, weight = np.concatenate([signals, of_rows]).take(doubtful, axis=0).T
        weight = np.maximum(weight, 1e-3)
        features += [signal / weight for signal in near]
        features.append(np.concatenate([contrast, row_contrast])[doubtful])
        if hop < _HOPS:
            signals = to_columns * (sizes_t @ of_rows)
            contrast = to_columns[:, 0] * (signs_t @ row_contrast)
    overall = np.full(len(chance), use.mean() if use.size else 0.0)
    return np.array([*features, chance, overall, *traits.T], "f4").T


def _shares(pattern: csr_array) -> Floats:
    """One over each row's count of entries, which turns a sum into a mean."""
    return 1 / np.maximum(pattern @ np.ones((pattern.shape[1], 1), "f4"), 1)
