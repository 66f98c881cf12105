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
_LEAST_PRODUCT = 1e-12


class State(NamedTuple):
    values: Floats  # the variables that are not fixed, then the activities of the inequalities
    duals: Floats
    slacks: Floats  # one for each finite bound; positive even while the bound is broken
    prices: Floats  # the bounds' duals, positive too

    @property
    def mean_product(self) -> float:
        return float(self.slacks @ self.prices) / max(len(self.slacks), 1)

    def moved(self, direction: "State", primal: float, dual: float) -> "State":
        lengths = (primal, dual, primal, dual)
        return State(*(a + k * b for a, k, b in zip(self, lengths, direction, strict=True)))


class InteriorPoint:
    """Minimises `cost @ v` with `matrix @ v = sides` and `bounds @ v - slacks = floors`."""

    def __init__(self, scaled: Scaled) -> None:
        lp, self._scaled = scaled.problem, scaled
        m, (lower, upper) = lp.shape[0], limits(lp)
        self._moving = np.flatnonzero(lower < upper)
        self._fixed = np.where(lower < upper, 0.0, lower)
        with_activities = hstack([lp.matrix, -eye_array(m)], format="csr")
        self._matrix, self._sides = with_activities[:, self._moving], -with_activities @ self._fixed
        self._cost = np.concatenate([lp.cost, np.zeros(m)])[self._moving]
        floors = np.array([lower, -upper])[:, self._moving]
        is_upper, self._bounded = np.nonzero(np.isfinite(floors))
        self._floors, count = floors[np.isfinite(floors)], len(is_upper)
        self._bounds = csr_array(
            (1.0 - 2.0 * is_upper, self._bounded, np.arange(count + 1)), (count, len(self._cost))
        )
        self._matrix_t, self._bounds_t = self._matrix.T, self._bounds.T
        self._system = NewtonSystem(self._matrix)

    def iterate(self, state: State) -> Iterate:
        """In the original problem's units."""
        values = self._fixed.copy()
        values[self._moving] = state.values
        return self._scaled.outward(Iterate(values[: self._scaled.problem.shape[1]], state.duals))

    def cold_start(self) -> State:
        """Mehrotra's: the least-squares solutions of the rows, shifted well inside the bounds."""
        shares = np.bincount(self._bounded, minlength=len(self._cost))
        solve = self._system.factorise(np.ones(len(self._cost)))
        near = np.clip(0.0, *limits(self._scaled.problem))[self._moving]
        values = solve(-near, self._sides)[0]
        slopes, duals = solve(self._cost, np.zeros_like(self._sides))
        prices = self._bounds @ -slopes / shares[self._bounded]
        return shifted(State(values, duals, self._bounds @ values - self._floors, prices))

    def warm_start(self, start: Iterate) -> State:
        """Each slack and its price move just far enough inside to be centred.

        Their products match the start's error: any smaller, and the first steps would be blocked.
        """
        point, duals = self._scaled.inward(start)
        values = np.concatenate([point, self._scaled.problem.matrix @ point])[self._moving]
        slacks = self._bounds @ values - self._floors
        prices = np.maximum(self._bounds @ (self._cost - self._matrix_t @ duals), 0.0)
        product = max(_CENTRING * self._scaled.error(start), _LEAST_PRODUCT)
        differences = slacks - prices  # these stay as they are
        larger = (abs(differences) + np.sqrt(differences**2 + 4 * product)) / 2
        slacks = np.where(differences > 0, larger, product / larger)
        return State(values, duals, slacks, product / slacks)

    def corrected(self, state: State) -> Iterate:
        """One whole Newton step, which lands on the rows but may cross bounds."""
        direction = self._direction(state, self._factorise(state), 0.0)
        return self.iterate(state.moved(direction, 1.0, 1.0))

    def step(self, state: State, damping: float = 1.0) -> State:
        solve, product = self._factorise(state), state.mean_product
        affine = self._direction(state, solve, 0.0)
        reached = state.moved(affine, *_lengths(state, affine)).mean_product
        target = product * (reached / product) ** 3 if product else 0.0
        direction = self._direction(state, solve, target - affine.slacks * affine.prices)
        primal, dual = _lengths(state, direction, _TO_BOUNDARY)
        return state.moved(direction, damping * primal, damping * dual)

    def _factorise(self, state: State) -> Solve:
        weights = np.bincount(self._bounded, state.prices / state.slacks, len(self._cost))
        return self._system.factorise(weights.astype(float))

    def _direction(self, state: State, solve: Solve, products: Floats | float) -> State:
        """Newton's, towards feasibility and these products of slacks and prices."""
        values, duals, slacks, prices = state
        inside = self._bounds @ values - self._floors
        pull = (products + prices * (slacks - inside)) / slacks
        slopes = self._cost - self._matrix_t @ duals - self._bounds_t @ pull
        d_values, d_duals = solve(slopes, self._sides - self._matrix @ values)
        d_slacks = self._bounds @ d_values + inside - slacks
        return State(d_values, d_duals, d_slacks, (products - prices * d_slacks) / slacks - prices)


def shifted(state: State) -> State:
    """All slacks raised alike until they are positive and balanced, and so all prices."""
    slacks, prices = (v + max(-1.5 * v.min(initial=0.0), 1e-2) for v in state[2:])
    half = 0.5 * slacks @ prices
    if half:
        slacks, prices = slacks + half / prices.sum(), prices + half / slacks.sum()
    return state._replace(slacks=slacks, prices=prices)


def _lengths(state: State, direction: State, share: float = 1.0) -> tuple[float, float]:
    """The primal and dual steps, up to one, that go this share of the way to the boundary."""
    primal = share / (-direction.slacks / state.slacks).max(initial=share)
    return primal, share / (-direction.prices / state.prices).max(initial=share)
