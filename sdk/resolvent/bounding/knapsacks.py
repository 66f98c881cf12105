"""Lagrangian decomposition of a multidimensional knapsack (Guignard and Kim 1987).

Each row packs its own copy of the items, and the multipliers share out each item's profit.
"""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, eye_array, kron, vstack

from resolvent.arrays import Bools, Floats, Ints
from resolvent.bounding.lagrangian import MultiplierGraph
from resolvent.io.to_highs import to_highs
from resolvent.problem import Problem
from resolvent.verdict import TOLERANCE

_MOST_ROWS = 30
_MOST_ITEMS = 1000
_MOST_CELLS = 5e6  # of one row's table; finer weights are rounded down, which only relaxes


class Knapsacks:
    """The `Lagrangian` of a knapsack with several rows: one multiplier for each row and item."""

    name: ClassVar[str] = "knapsacks"

    def __init__(self, problem: Problem, weights: Floats, capacities: Floats) -> None:
        self._problem = problem
        self._weights = weights
        self._capacities = capacities
        self.columns: Ints = np.arange(problem.shape[1])
        self.size = weights.size
        self._profits = -problem.cost
        self._unit = (float(abs(problem.cost).mean()) or 1.0) / len(weights)
        finest = _MOST_CELLS / len(self.columns) / capacities
        scale = np.where((weights % 1 == 0).all(axis=1), np.minimum(finest, 1.0), finest)
        self._rooms = (capacities * scale * (1 + TOLERANCE)).astype(int)
        self._sizes = np.minimum(weights * scale[:, None], self._rooms[:, None] + 1).astype(int)

    @classmethod
    def recognise(cls, problem: Problem) -> Self | None:
        """The relaxation, if all variables are binary and every row caps a sum of weights."""
        rows, items = problem.shape
        is_binary = problem.integer & (problem.lower >= 0) & (problem.upper <= 1)
        if not (2 <= rows <= _MOST_ROWS and 1 <= items <= _MOST_ITEMS and is_binary.all()):
            return None
        is_flipped = np.isinf(problem.row_upper)
        weights = problem.matrix.toarray() * np.where(is_flipped, -1, 1)[:, None]
        capacities = np.where(is_flipped, -problem.row_lower, problem.row_upper)
        is_packing = (
            (weights >= 0).all() and (capacities > 0).all() and np.isfinite(capacities).all()
        )
        return cls(problem, weights, capacities) if is_packing else None

    def _shares(self, multipliers: Floats) -> Floats:
        """(rows, items): whatever the multipliers, each item's add up to its profit."""
        shifts = self._unit * multipliers.reshape(self._weights.shape)
        return self._profits / len(shifts) + shifts - shifts.mean(axis=0)

    def evaluate(self, multipliers: Floats) -> tuple[float, Floats]:
        """The bound at these multipliers, and its subgradient."""
        shares = self._shares(multipliers)
        packed = np.array(list(map(_pack, shares, self._sizes, self._rooms)))
        subgradient = self._unit * (packed.mean(axis=0) - packed)
        return self._problem.offset - float(shares[packed].sum()), subgradient.ravel()

    def forced(self, multipliers: Floats) -> Floats:
        """(2, items): the bound if that item is left out, and if it is packed."""
        best = map(_best_without_and_with, self._shares(multipliers), self._sizes, self._rooms)
        return self._problem.offset - np.sum(list(best), axis=0)

    def guess(self, multipliers: Floats, effort: int) -> tuple[float, Bools]:
        """A good packing and its objective.

        It is greedy by profit for each unit of priced weight, with noise in all tries but one.
        """
        merit = self._profits / (self._prices @ self._weights + 1e-12)
        noise = np.random.default_rng(0).normal(0, 0.04, (1 + 10 * effort, len(merit)))
        noise[0] = 0
        orders = np.argsort(-merit * (1 + noise))
        tries = np.arange(len(noise))
        taken = np.zeros(noise.shape, bool)
        left = np.tile(self._capacities, (len(noise), 1))
        for items in orders.T:
            after = left - self._weights.T[items]
            fits = (after >= 0).all(axis=1) & (merit[items] > 0)
            taken[tries, items] = fits
            left[fits] = after[fits]
        best = taken[np.argmax(taken @ self._profits)]
        return self._problem.objective(best), best

    @cached_property
    def _prices(self) -> Floats:
        highs = to_highs(self._problem, relax=True)
        highs.resetThreadScheduler(True)
        highs.run()
        return np.resize(np.abs(highs.getSolution().row_dual), len(self._weights))

    def plain_start(self) -> Floats:
        """Multipliers from the LP's duals.

        Each row pays its LP price for an item's weight, which gives at least the LP's bound.
        """
        return (self._prices[:, None] * self._weights).ravel() / self._unit

    def graph(self) -> MultiplierGraph:
        """The network's input: each multiplier is tied to its knapsack row and to its item."""
        rows, items = self._weights.shape
        paid = self.plain_start().reshape(self._weights.shape)
        surplus = self._profits / (self._unit * rows) - paid.mean(axis=0)
        relative = self._weights / (self._weights.mean(axis=1, keepdims=True) + 1e-12)
        price = paid.mean(axis=1)
        tightness = self._capacities / (self._weights.sum(axis=1) + 1e-12)
        of_pairs = np.broadcast_arrays(
            relative, paid, price[:, None], tightness[:, None], 10 * surplus, np.tanh(50 * surplus)
        )
        of_rows = np.r_[np.c_[np.ones(rows), price], np.c_[np.zeros(items), 10 * surplus]]
        in_row = kron(eye_array(rows), np.full((1, items), 1 / items))
        of_item = kron(np.full((1, rows), 1 / rows), eye_array(items))
        return MultiplierGraph(
            np.arcsinh(np.stack(of_pairs, axis=-1).reshape(self.size, -1)),
            np.arcsinh(of_rows),
            csr_array(vstack([in_row, of_item])),
        )


def _table(profits: Floats, sizes: Ints, room: int) -> Floats:
    """(items + 1, room + 1): the best profit from the first so many items, in so much room."""
    table = np.zeros((len(profits) + 1, room + 1))
    for before, after, profit, size in zip(table, table[1:], profits, sizes, strict=False):
        after[:size] = before[:size]
        if size <= room:
            np.maximum(before[size:], before[: room + 1 - size] + profit, out=after[size:])
    return table


def _pack(profits: Floats, sizes: Ints, room: int) -> Bools:
    """An optimal packing. The LP's bound first settles most items (Dembo and Hammer 1980)."""
    is_useful = (profits > 0) & (sizes <= room)
    if sizes[is_useful].sum() <= room:
        return is_useful
    rates = np.where(is_useful, profits / np.maximum(sizes, 1e-9), -1.0)
    order = np.argsort(-rates)[: is_useful.sum()]
    critical_item = order[np.searchsorted(sizes[order].cumsum(), room, "right")]
    rate = rates[critical_item]
    surplus = profits - rate * sizes
    greedy = 0.0
    left = room
    for profit, size in zip(profits[order].tolist(), sizes[order].tolist(), strict=True):
        if size <= left:
            greedy += profit
            left -= size
    lp_bound = rate * room + surplus[is_useful & (surplus > 0)].sum()
    slack = lp_bound * (1 + 1e-9) - greedy
    packed = is_useful & (surplus > slack)
    core = np.flatnonzero(is_useful & (abs(surplus) <= slack))
    left = room - sizes[packed].sum()
    table = _table(profits[core], sizes[core], left)
    for k in reversed(range(len(core))):
        if table[k + 1, left] > table[k, left]:
            packed[core[k]] = True
            left -= sizes[core[k]]
    return packed


def _best_without_and_with(profits: Floats, sizes: Ints, room: int) -> Floats:
    """(2, items): the best profit without each item, and with it."""
    earlier = _table(profits, sizes, room)
    later = _table(profits[::-1], sizes[::-1], room)[-2::-1]

    def others(item: int, left: int) -> float:
        if left < 0:
            return -np.inf
        return (earlier[item, : left + 1] + later[item, left::-1]).max()

    return np.array(
        [
            (others(item, room), profit + others(item, room - size))
            for item, (profit, size) in enumerate(zip(profits, sizes, strict=True))
        ]
    ).T
