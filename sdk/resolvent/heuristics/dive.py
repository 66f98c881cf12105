"""From an LP solution to an integer one, by bounding many variables between hot re-solves."""

import math
from collections.abc import Callable

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.heuristics.conditioner import Guess, NearestInteger
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.restriction import Restriction
from resolvent.lp.relaxation import LPSolution

_MOST_SOLVES = 80  # or one for each integer that is stuck at the start, if those are more
_MANY_ROWS = 12_000
_INVOLVED = 1e-6  # of the largest weight
_UNMOVED = 0.05


class Dive:
    """A dive on a restricted LP.

    Each step takes the confident guesses, and one more variable from each region of the graph. A
    bound's reduced cost tells how much it alone has cost, so one more solve can reverse every poor
    choice of a step at once.
    """

    def __init__(self, restriction: Restriction, ladder: Ladder, tolerated_loss: float) -> None:
        self._restriction = restriction
        self._ladder = ladder
        self._tolerated = tolerated_loss
        self._lp = restriction.lp
        self._graph = restriction.graph
        self._lower = self._lp.problem.lower.copy()
        self._upper = self._lp.problem.upper.copy()
        self._solves = 0
        self.losses = np.zeros(len(self._lower))  # what bounding each variable has cost
        self.reached = -math.inf  # the objective of its latest LP

    def run(self, start: LPSolution, offer: Callable[[Floats], bool], ceiling: float) -> None:
        """Offer the point that the dive ends at. Give up above the objective `ceiling`."""
        vertex: LPSolution | None = start
        stuck, _ = self._graph.round_freely(start.point)
        most_solves = max(_MOST_SOLVES, len(stuck))
        while vertex is not None and vertex.objective < ceiling and self._solves < most_solves:
            point = vertex.point
            columns = self._graph.fractional(vertex.point)
            stuck, whole = self._graph.round_freely(point)
            if not stuck.size:
                if offer(whole):
                    return
                completed = self._solve_with_integers_fixed(whole)
                if (completed is not None and offer(completed.point)) or not columns.size:
                    return
            vertex = self._step(vertex, stuck if stuck.size else columns)
            self.reached = self.reached if vertex is None else vertex.objective

    def _solve_with_integers_fixed(self, point: Floats) -> LPSolution | None:
        """Solve for the continuous variables, after rounding broke a row, often by a hair."""
        integers = np.flatnonzero(self._lp.problem.integer)
        self._solves += 1
        self._lp.set_bounds(integers, point[integers].round(), point[integers].round())
        vertex = self._lp.solve(strict=True)
        self._lp.set_bounds(integers, self._lower[integers], self._upper[integers])
        return vertex

    def _step(self, vertex: LPSolution, columns: Ints) -> LPSolution | None:
        """Bound some of the fractional `columns` up or down, and solve again."""
        guess = self._guess(vertex, columns)
        order = np.argsort(-guess.confidence, kind="stable")
        is_up = (guess.values > vertex.point[columns])[order]
        columns = columns[order]
        chosen = guess.confidence[order] >= self._ladder.confidence
        if not chosen.all():
            chosen[~chosen] = self._graph.far_apart(columns[~chosen], self._ladder.spacing)
        columns = columns[chosen]
        is_up = is_up[chosen]
        after = self._try(vertex, columns, is_up)
        is_reversed = np.zeros(len(columns), bool)
        while after is None and len(columns) > 1 and not self._lp.is_stopped:
            conflict = self._conflict(columns)
            if len(conflict) == 1 and not is_reversed[conflict]:
                is_up[conflict] ^= True
                is_reversed[conflict] = True
            else:
                kept = np.delete(np.arange(len(columns)), conflict[len(conflict) // 2 :])
                self._lp.set_bounds(columns, self._lower[columns], self._upper[columns])
                columns = columns[kept]
                is_up = is_up[kept]
                is_reversed = is_reversed[kept]
            after = self._try(vertex, columns, is_up)
        if after is None:
            is_up = ~is_up
            after = self._try(vertex, columns, is_up)
        elif after.objective > vertex.objective + self._tolerated:
            after, is_up = self._reconsider(vertex, after, columns, is_up)
        self._lower[columns], self._upper[columns] = self._bounds(vertex, columns, is_up)
        self._lp.set_bounds(columns, self._lower[columns], self._upper[columns])
        if after is not None:
            self.losses[columns] = _losses(vertex, after, columns)
        return after

    def _conflict(self, columns: Ints) -> Ints:
        """The places of those to blame for an infeasible step, of which the later half must wait.

        Blaming all gives better points, but too slowly on a large LP. There its proof is asked.
        """
        if self._lp.problem.shape[0] < _MANY_ROWS:
            return np.arange(len(columns))
        weights = abs(self._lp.farkas_weights(columns))
        return np.flatnonzero(weights >= _INVOLVED * weights.max())

    def _guess(self, vertex: LPSolution, columns: Ints) -> Guess:
        """A guess for these variables.

        The conditioner's guess holds for as long as a variable stays where it saw it.
        """
        known = self._restriction.guess
        plain = NearestInteger().predict(vertex, columns)
        stays = abs(vertex.point - self._restriction.guessed_from)[columns] < _UNMOVED
        return Guess(
            np.where(stays, known.values[columns], plain.values),
            np.where(stays, known.confidence[columns], plain.confidence),
        )

    def _reconsider(
        self, before: LPSolution, first: LPSolution, columns: Ints, is_up: Bools
    ) -> tuple[LPSolution, Bools]:
        """Reverse the costly choices, and then only those that were cheaper reversed."""
        losses = _losses(before, first, columns)
        costly = losses >= min(self._tolerated, losses.max())
        second = self._try(before, columns, is_up ^ costly)
        tried = [(first, is_up), (second, is_up ^ costly)]
        if second is None:
            cheaper = losses == losses.max()
        else:
            cheaper = costly & (_losses(before, second, columns) < losses)
        if cheaper.any() and (cheaper != costly).any():
            tried.append((self._try(before, columns, is_up ^ cheaper), is_up ^ cheaper))
        best, choice = min(tried, key=lambda pair: pair[0].objective if pair[0] else math.inf)
        return best or first, choice

    def _try(self, vertex: LPSolution, columns: Ints, is_up: Bools) -> LPSolution | None:
        """Solve with each of `columns` bounded up or down from its value at `vertex`."""
        self._solves += 1
        self._lp.set_bounds(columns, *self._bounds(vertex, columns, is_up))
        return self._lp.solve()

    def _bounds(self, vertex: LPSolution, columns: Ints, is_up: Bools) -> tuple[Floats, Floats]:
        below = np.floor(vertex.point[columns])
        lower = np.where(is_up, below + 1, self._lower[columns])
        return lower, np.where(is_up, self._upper[columns], below)


def _losses(before: LPSolution, after: LPSolution, columns: Ints) -> Floats:
    """What moving each variable has added to the objective, going by its reduced cost."""
    return abs(after.reduced_costs[columns] * (after.point - before.point)[columns])
