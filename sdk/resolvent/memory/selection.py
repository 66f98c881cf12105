"""Which strategy to use, and which to try: a Bayesian linear model of the log of the time.

A run's log-time is the day's difficulty, plus an effect for each trait of its strategy, plus noise.
Runs on one model share the day's difficulty, which makes a trial far more telling than a change
between days. A run that was stopped counts with the time that it is expected to have needed, as in
Schmee and Hahn, *A simple method for regression analysis with censored data*, 1979.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import log_ndtr, ndtr

from resolvent.arrays import Bools, Floats
from resolvent.memory.ledger import Solve
from resolvent.memory.strategy import STOCK, Strategy
from resolvent.solvers import get_backend

# What each trait does to the log of the time, as a mean and a spread over families.
_SOLVER = (0.0, 0.45)
_ANY_PRESET = (-0.6, 0.45)
_PRESET_RANK = 0.08  # for each place down the solver's list
_PRESET_SPREAD = 0.5
_VARIATION = (0.05, 0.22)
_POINTS = (-0.2, 0.2)
_SEARCH = (-0.03, 0.2)
_NO_HEURISTICS = (-0.15, 0.25)
_PSEUDOCOSTS = (-0.1, 0.15)
_SWITCHES = {
    "lazy_rows": (-0.3, 0.35),
    "path_cuts": (-0.3, 0.5),
    "blocks": (-1.0, 1.6),
    "ladder": (-1.2, 1.0),  # which is only tried where the relaxation is tight
    "basis": (-0.3, 0.5),
}
_LADDER_BASIS = (0.0, 0.2)
_OWN_SPREAD = 0.12  # of a strategy, beyond its traits
_DAY_SPREAD = 0.8
_FAMILY_SPREAD = 5.0
_NOISE = 0.22
_EARLY_NOISE = 0.4  # more, at the first solve, when there is little experience to reuse
_UNPAIRED = 12  # of the solves without a trial, only the latest count
_IMPUTATIONS = 4


class Estimates:
    """The posterior over these strategies, given a family's solves."""

    def __init__(self, solves: Sequence[Solve], strategies: Sequence[Strategy]) -> None:
        latest = solves[-_UNPAIRED:]
        counted = [solve for solve in solves[:-_UNPAIRED] if len(solve.timings) > 1] + [*latest]
        runs = [(solve.number, timing) for solve in counted for timing in solve.timings]
        self.strategies = strategies
        weights, prior = _design([*strategies, *(timing.strategy for _, timing in runs)])
        asked, seen = np.split(weights, [len(strategies)])
        days = np.array([day for day, _ in runs])
        noise = _NOISE**2 + (_EARLY_NOISE / days) ** 2
        between_days = _DAY_SPREAD**2 * (days[:, None] == days) + _FAMILY_SPREAD**2
        precision = np.linalg.inv(seen @ seen.T + between_days + np.diag(noise))
        logs = (
            np.log([timing.seconds * timing.lag for _, timing in runs]) - prior[len(strategies) :]
        )
        is_stopped = np.array([not (t.finished or t.met_limit) for _, t in runs], bool)
        gain = seen.T @ precision
        self._asked = asked
        self._covariance = np.eye(asked.shape[1]) - gain @ seen
        imputed = _imputed(logs, is_stopped, precision)
        self.means: Floats = prior[: len(strategies)] + asked @ (gain @ imputed)

    def best(self) -> Strategy:
        """The one that is expected to be fastest."""
        return self.strategies[int(self.means.argmin())]

    def improvements(self, leader: Strategy) -> Floats:
        """The expected improvement of each over the leader, in the log of the time."""
        k = self.strategies.index(leader)
        apart = self._asked - self._asked[k]
        spread = np.sqrt(((apart @ self._covariance) * apart).sum(axis=1).clip(1e-12))
        z = (self.means[k] - self.means) / spread
        return spread * (z * ndtr(z) + np.exp(_log_density(z)))


def available(solves: Sequence[Solve], solvers: Sequence[str]) -> list[Solve]:
    """The solves with only those timings whose strategies can be run on these solvers."""
    every = {timing.strategy for solve in solves for timing in solve.timings}
    if barred := {strategy for strategy in every if not strategy.is_available(solvers)}:
        kept = (tuple(t for t in solve.timings if t.strategy not in barred) for solve in solves)
        solves = [s.model_copy(update={"timings": t}) for s, t in zip(solves, kept, strict=True)]
    return [solve for solve in solves if solve.timings]


def leader_of(solves: Sequence[Solve], solvers: Sequence[str]) -> Strategy:
    """Of the strategies that have finished a model, the one that is expected to be fastest."""
    timings = [timing for solve in solves for timing in solve.timings]
    proven = list(dict.fromkeys(timing.strategy for timing in timings if timing.finished))
    if len(proven) > 1:
        return Estimates(solves, proven).best()
    return proven[0] if proven else Strategy(solvers[0])


def _imputed(logs: Floats, is_stopped: Bools, precision: Floats) -> Floats:
    """Raise each stopped run to its mean above where it stopped, given all the others."""
    values = logs.copy()
    for k in np.tile(np.flatnonzero(is_stopped), _IMPUTATIONS):
        spread = precision[k, k] ** -0.5
        mean = values[k] - precision[k] @ values / precision[k, k]
        z = (logs[k] - mean) / spread
        values[k] = mean + spread * math.exp(_log_density(z) - log_ndtr(-z))
    return values


def _log_density(z: Floats) -> Floats:
    return -0.5 * (z**2 + math.log(2 * math.pi))


def _design(strategies: Sequence[Strategy]) -> tuple[Floats, Floats]:
    """(strategies, traits): each trait's spread where a strategy has it; and the prior means."""
    columns: dict[object, int] = {}
    entries = [
        (row, columns.setdefault(trait, len(columns)), mean, spread)
        for row, strategy in enumerate(strategies)
        for trait, (mean, spread) in _traits(strategy).items()
    ]
    rows, places, means, spreads = map(np.array, zip(*entries, strict=True))
    weights = np.zeros((len(strategies), len(columns)))
    weights[rows, places] = spreads
    return weights, np.bincount(rows, means).astype(float)


@lru_cache(maxsize=2048)
def _traits(strategy: Strategy) -> dict[object, tuple[float, float]]:
    solver = strategy.solver
    traits: dict[object, tuple[float, float]] = {strategy: (0.0, _OWN_SPREAD), solver: _SOLVER}
    if strategy.preset != STOCK:
        rank = list(get_backend(solver).presets).index(strategy.preset)
        traits[solver, "any preset"] = _ANY_PRESET
        traits[solver, strategy.preset] = (rank * _PRESET_RANK, _PRESET_SPREAD)
    traits |= {(solver, name): _VARIATION for name in strategy.variations}
    traits |= {name: effect for name, effect in _SWITCHES.items() if getattr(strategy, name)}
    if strategy.ladder and strategy.basis:
        traits["basis"] = _LADDER_BASIS
    if strategy.points != "off":
        traits["points"] = _POINTS
    if strategy.points == "search":
        traits["search"] = _SEARCH
    if not strategy.heuristics:
        traits[solver, "no heuristics"] = _NO_HEURISTICS
    if strategy.pseudocosts:
        traits["pseudocosts"] = _PSEUDOCOSTS
    return traits
