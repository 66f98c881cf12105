"""Fitting the regression and the network that predict each status of a basis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.lp.start import AT_UPPER, BASIC
from resolvent.methods.basis.prediction import (
    PredictedBases,
    expectations,
    finite_limits,
    status_features,
)
from resolvent.methods.basis.votes import StoredBases
from resolvent.problem import Problem
from resolvent.training.classifier import fit_classifier

_RARE = 0.04  # a status that differs from the vote less often is left to the vote
_FOLDS = 8
_FACTORS = 12
_RIDGE = 1.0
_EXAMPLES = 150_000


class Solved(NamedTuple):
    """A model with the optimal basis and point of its relaxation."""

    problem: Problem  # in standard form
    statuses: Ints
    point: Floats


def fit_statuses(
    votes: StoredBases, solved: Sequence[Solved], seed: int, deadline: float
) -> PredictedBases | None:
    """Fit the regression and the network. None if no status varies.

    `solved` are of the first shape of `votes`, oldest first.
    """
    problems = [s.problem for s in solved]
    statuses = np.array([s.statuses for s in solved])
    basic = statuses == BASIC
    basic_share = basic.mean(axis=0)
    doubtful = np.flatnonzero(abs(basic_share - 0.5) < 0.5 - _RARE)
    if not doubtful.size:
        return None
    priced = np.flatnonzero(np.any([problem.cost != 0 for problem in problems], axis=0))
    bounds = np.array([*map(finite_limits, problems)])
    values = np.array([s.point for s in solved])
    varying = np.flatnonzero(np.ptp(bounds, axis=0))
    _, distinct = np.unique(bounds[:, varying], axis=1, return_index=True)
    sides = varying[distinct]
    values = values[:, priced]
    basic = basic[:, doubtful]
    use = (values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-9)
    inputs = bounds[:, sides]
    targets = np.hstack([use, basic], dtype="f4")
    traits = _traits(problems[0], statuses, doubtful)

    # The network learns how far to trust the regression on models that the regression has not seen.
    rng = np.random.default_rng(seed)
    features = []
    labels = []
    for fold in np.array_split(np.arange(len(solved)), _FOLDS):
        regression = _regress(np.delete(inputs, fold, 0), np.delete(targets, fold, 0), len(priced))
        for k in fold:
            expected = expectations(inputs[k], *regression)
            some = rng.permutation(len(doubtful))[: _EXAMPLES // len(solved) + 1]
            features.append(status_features(problems[k], priced, doubtful, expected, traits)[some])
            labels.append(basic[k, some])
    network = fit_classifier(np.vstack(features), np.concatenate(labels), seed, deadline)
    factors, effects = _regress(inputs, targets, len(priced))
    return PredictedBases(
        **vars(network),
        **vars(votes),
        sides=sides,
        factors=factors,
        effects=effects,
        priced=priced,
        doubtful=doubtful,
        traits=traits,
    )


def _regress(inputs: Floats, targets: Floats, priced: int) -> tuple[Floats, Floats]:
    """Ridge regression, cut down to its strongest factors so that it is quick to apply."""
    mean = inputs.mean(axis=0)
    spread = inputs.std(axis=0)
    spread[spread <= 1e-9 * abs(mean)] = np.inf
    standard = (inputs - mean) / spread
    usual = targets.mean(axis=0)
    centred = targets - usual
    gram = standard @ standard.T
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
    hat = gram @ inverse
    _, directions = np.linalg.eigh(hat @ (centred @ centred.T) @ hat)
    strongest = directions[:, -_FACTORS:]
    factors = standard.T @ inverse @ strongest / spread[:, None]
    effects = np.vstack([strongest.T @ centred, usual], dtype="f4")
    return np.vstack([factors, -mean @ factors]), effects


def _traits(problem: Problem, statuses: Ints, doubtful: Ints) -> Floats:
    """How often it is basic, and else at its upper bound; its kind, its entries and their size."""
    m, n = problem.shape
    sizes = abs(problem.matrix)
    seen = statuses[:, doubtful]
    counts = np.r_[np.bincount(sizes.indices, minlength=n), np.diff(sizes.indptr)]
    totals = np.r_[sizes.sum(axis=0), sizes.sum(axis=1)]
    at_upper = (seen == AT_UPPER).sum(axis=0) / (seen != BASIC).sum(axis=0)
    fixed = np.array([np.arange(n + m) >= n, counts, np.log1p(totals)])[:, doubtful]
    return np.array([(seen == BASIC).mean(axis=0), at_upper, *fixed], "f4").T
