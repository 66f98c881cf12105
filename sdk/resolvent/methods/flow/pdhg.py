"""What a flow's network sees of an LP: where a few primal-dual gradient steps lead from a state.

A state is one vector, in scaled units: every value, then every dual.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag

from resolvent.arrays import Floats, with_entries
from resolvent.problem import Problem

MOVES = 5
FEATURES = 19
_SHORTEST = 1e-9


class RunFeatures(NamedTuple):
    """What one run of PDHG says about each variable and row."""

    features: Floats  # (nodes, FEATURES); the first MOVES are moves, in units of `sizes`
    sizes: Floats  # (nodes,): the length of the run's move in each node's LP


class PDHG:
    """Short runs of the primal-dual hybrid gradient method, on several scaled LPs side by side.

    The nodes are the variables of all, then the rows of all.
    """

    def __init__(self, problems: Sequence[Problem], length: int) -> None:
        def joined(name: str) -> Floats:
            return np.concatenate([getattr(problem, name) for problem in problems])

        shapes = np.array([problem.shape for problem in problems])
        self._length = length
        self.matrix = block_diag([problem.matrix for problem in problems], format="csr")
        self._transpose = self.matrix.T.tocsr()
        self._cost = joined("cost")
        self.columns = len(self._cost)
        self._counts = shapes.sum(axis=1)
        self._owners = np.tile(np.arange(len(problems)), 2).repeat(shapes.T[::-1].ravel())
        self._box = joined("lower"), joined("upper")
        # A dual is zero while its trial value lies between these.
        self._dead_zone = -joined("row_upper"), -joined("row_lower")
        self._lower = np.concatenate([self._box[0], self._dead_zone[0]])
        self._upper = np.concatenate([self._box[1], self._dead_zone[1]])
        self._static = self._static_features()

    def run(self, state: Floats) -> Floats:
        """The state at which a run from `state` ends."""
        features, sizes = self.features(state)
        return state + features[:, 0] * sizes

    def features(self, state: Floats) -> RunFeatures:
        """Run from `state`, and describe each node's moves.

        The steps are reflected Halpern steps, with a step size of one.
        """
        marks = [(self._length - 1) // part for part in (1, 2, 4)] + [0]
        kept = {}
        current = state
        for k in range(self._length):
            reached, trial = self._step(current)
            if k in marks:
                kept[k] = reached, trial
            move = reached - current
            current = state + (k + 1) / (k + 2) * (reached + move - state)
        moves = [kept[k][0] - state for k in marks]
        mean_square = np.bincount(self._owners, moves[0] ** 2) / self._counts
        sizes = np.sqrt(mean_square + _SHORTEST**2)[self._owners]
        # How far each trial value is from the two points at which its projection bends.
        trials = np.array([np.concatenate(kept[k][1]) for k in (0, marks[0])])
        margins = *(trials - self._lower), *(self._upper - trials)
        features = np.array([*moves, move * self._length / 4, *margins, state], "f4")
        features[:-1] /= sizes
        features[MOVES:] = np.arcsinh(features[MOVES:].clip(-1e4, 1e4)) / 2
        stacked = np.vstack([features, np.log10(sizes) / 2 + 1, self._static], dtype="f4")
        return RunFeatures(stacked.T, sizes)

    def _step(self, state: Floats) -> tuple[Floats, tuple[Floats, Floats]]:
        """The next state, and the same before its projections."""
        point = state[: self.columns]
        duals = state[self.columns :]
        primal_trial = point - self._cost + self._transpose @ duals
        new_point = np.minimum(np.maximum(primal_trial, self._box[0]), self._box[1])
        dual_trial = duals - self.matrix @ (2 * new_point - point)
        low, high = self._dead_zone
        new_duals = dual_trial - np.minimum(np.maximum(dual_trial, low), high)
        return np.concatenate([new_point, new_duals]), (primal_trial, dual_trial)

    def _static_features(self) -> Floats:
        """Cost, bounds, and the count, mean and spread of each node's coefficients."""
        moments = []
        for matrix in (self._transpose, self.matrix):
            ones = np.ones(matrix.shape[1])
            moments.append([with_entries(matrix, matrix.data**k) @ ones for k in range(3)])
        count, total, squares = np.concatenate(moments, axis=1)
        mean = total / np.maximum(count, 1)
        spread = np.sqrt(np.maximum(squares / np.maximum(count, 1) - mean**2, 0))
        limits = np.array([self._lower, self._upper])
        cost = np.concatenate([self._cost, np.zeros(self.matrix.shape[0])])
        known = np.arcsinh([cost, *np.where(np.isinf(limits), 0.0, limits)])
        return np.array([*known, *np.isinf(limits), np.log1p(count) / 2, mean, spread], "f4")
