"""Mehrotra's predictor-corrector interior-point method, from any start and step by step."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from resolvent.arrays import Floats
from resolvent.lp.newton import NewtonSystem, Solve
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate, limits

_TO_BOUNDARY = 0.9995
_CENTRING = 0.3
_LEAST_COMPLEMENTARITY = 1e-12


class State(NamedTuple):
    """A primal-dual point of the scaled LP, or a direction from one."""

    values: Floats  # the variables that are not fixed, then the activities of the inequalities
    duals: Floats
    slacks: Floats  # one for each finite bound; positive even while the bound is broken
    bound_duals: Floats  # positive too

    @property
    def complementarity(self) -> float:
        """The mean product of a slack and its dual, usually written mu."""
        return float(self.slacks @ self.bound_duals) / max(len(self.slacks), 1)

    def moved(self, direction: "State", primal: float, dual: float) -> "State":
        """The state after a primal and a dual step of these lengths."""
        lengths = (primal, dual, primal, dual)
        return State(*(a + k * b for a, k, b in zip(self, lengths, direction, strict=True)))


class InteriorPoint:
    """Minimises `cost @ v` with `matrix @ v = sides` and `bounds @ v - slacks = floors`."""

    def __init__(self, scaled: Scaled) -> None:
        lp = scaled.problem
        self._scaled = scaled
        m = lp.shape[0]
        lower, upper = limits(lp)
        self._moving = np.flatnonzero(lower < upper)
        self._fixed = np.where(lower < upper, 0.0, lower)
        with_activities = hstack([lp.matrix, -eye_array(m)], format="csr")
        self._matrix = with_activities[:, self._moving]
        self._sides = -with_activities @ self._fixed
        self._cost = np.concatenate([lp.cost, np.zeros(m)])[self._moving]
        floors = np.array([lower, -upper])[:, self._moving]
        is_upper, self._bounded = np.nonzero(np.isfinite(floors))
        self._floors = floors[np.isfinite(floors)]
        count = len(is_upper)
        self._bounds = csr_array(
            (1.0 - 2.0 * is_upper, self._bounded, np.arange(count + 1)), (count, len(self._cost))
        )
        self._matrix_t = self._matrix.T
        self._bounds_t = self._bounds.T
        self._system = NewtonSystem(self._matrix)

    def iterate(self, state: State) -> Iterate:
        """The state's point and duals, in the original problem's units."""
        values = self._fixed.copy()
        values[self._moving] = state.values
        point = values[: self._scaled.problem.shape[1]]
        return self._scaled.to_original(Iterate(point, state.duals))

    def cold_start(self) -> State:
        """Mehrotra's start: least-squares solutions of the rows, shifted well inside the bounds."""
        shares = np.bincount(self._bounded, minlength=len(self._cost))
        solve = self._system.factorise(np.ones(len(self._cost)))
        near = np.clip(0.0, *limits(self._scaled.problem))[self._moving]
        values, _ = solve(-near, self._sides)
        slopes, duals = solve(self._cost, np.zeros_like(self._sides))
        bound_duals = self._bounds @ -slopes / shares[self._bounded]
        return shifted(State(values, duals, self._bounds @ values - self._floors, bound_duals))

    def warm_start(self, start: Iterate) -> State:
        """Each slack and its dual move just far enough inside to be centred.

        Their products match the start's error: any smaller, and the first steps would be blocked.
        """
        point, duals = self._scaled.to_scaled(start)
        values = np.concatenate([point, self._scaled.problem.matrix @ point])[self._moving]
        slacks = self._bounds @ values - self._floors
        bound_duals = np.maximum(self._bounds @ (self._cost - self._matrix_t @ duals), 0.0)
        mu = max(_CENTRING * self._scaled.error(start), _LEAST_COMPLEMENTARITY)
        differences = slacks - bound_duals  # these stay as they are
        larger = (abs(differences) + np.sqrt(differences**2 + 4 * mu)) / 2
        slacks = np.where(differences > 0, larger, mu / larger)
        return State(values, duals, slacks, mu / slacks)

    def corrected(self, state: State) -> Iterate:
        """One whole Newton step, which lands on the rows but may cross bounds."""
        direction = self._direction(state, self._factorise(state), 0.0)
        return self.iterate(state.moved(direction, 1.0, 1.0))

    def step(self, state: State, damping: float = 1.0) -> State:
        """One predictor-corrector iteration, of which the share `damping` is taken."""
        solve = self._factorise(state)
        mu = state.complementarity
        affine = self._direction(state, solve, 0.0)
        reached = state.moved(affine, *_lengths(state, affine)).complementarity
        target = mu * (reached / mu) ** 3 if mu else 0.0
        direction = self._direction(state, solve, target - affine.slacks * affine.bound_duals)
        primal, dual = _lengths(state, direction, _TO_BOUNDARY)
        return state.moved(direction, damping * primal, damping * dual)

    def _factorise(self, state: State) -> Solve:
        weights = np.bincount(self._bounded, state.bound_duals / state.slacks, len(self._cost))
        return self._system.factorise(weights.astype(float))

    def _direction(self, state: State, solve: Solve, products: Floats | float) -> State:
        """Newton's direction, towards feasibility and these products of slacks and their duals."""
        values, duals, slacks, bound_duals = state
        inside = self._bounds @ values - self._floors
        pull = (products + bound_duals * (slacks - inside)) / slacks
        slopes = self._cost - self._matrix_t @ duals - self._bounds_t @ pull
        d_values, d_duals = solve(slopes, self._sides - self._matrix @ values)
        d_slacks = self._bounds @ d_values + inside - slacks
        d_bound_duals = (products - bound_duals * d_slacks) / slacks - bound_duals
        return State(d_values, d_duals, d_slacks, d_bound_duals)


def shifted(state: State) -> State:
    """All slacks raised alike until they are positive and balanced, and so all bound duals."""
    slacks, bound_duals = (v + max(-1.5 * v.min(initial=0.0), 1e-2) for v in state[2:])
    half = 0.5 * slacks @ bound_duals
    if half:
        slack_shift = half / bound_duals.sum()
        dual_shift = half / slacks.sum()
        slacks = slacks + slack_shift
        bound_duals = bound_duals + dual_shift
    return state._replace(slacks=slacks, bound_duals=bound_duals)


def _lengths(state: State, direction: State, share: float = 1.0) -> tuple[float, float]:
    """The primal and dual steps, up to one, that go this share of the way to the boundary."""
    primal = share / (-direction.slacks / state.slacks).max(initial=share)
    return primal, share / (-direction.bound_duals / state.bound_duals).max(initial=share)
