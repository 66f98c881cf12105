"""One problem's way up the ladder: cut, predict, fix, dive, widen. It stops once the gap closes."""

import math
from dataclasses import replace

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.engine.solver import Solver
from resolvent.heuristics.conditioner import Conditioner, Guess, NearestInteger
from resolvent.heuristics.dive import Dive
from resolvent.heuristics.graph import WHOLE, Graph
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.lns import search_neighbourhoods
from resolvent.heuristics.restriction import Restriction
from resolvent.lp.cuts import gomory_cuts
from resolvent.lp.relaxation import LPSolution, Relaxation
from resolvent.problem import Problem
from resolvent.verdict import USUAL_GAP

_MOST_CUTS = 500
_ROUNDS_BETWEEN_RUNGS = 3
_WIDENING = 2.5
_NEARLY_CLOSED = 1.6  # gaps
_FAR_OFF = 2.0  # reaches; a dive that falls this far shows that the ladder cannot help
_SEARCH_NODES = 300
_QUICK = 2.0  # seconds


class RootHeuristics:
    """Cuts, dives and neighbourhood searches at the root, with the effort that a `Ladder` sets.

    Points and bounds go to the solver's record, which alone decides when it is over.
    """

    def __init__(
        self,
        ladder: Ladder,
        conditioner: Conditioner,
        solver: Solver,
        lp: Relaxation,
        root: LPSolution,
    ) -> None:
        self._ladder = ladder
        self._conditioner = conditioner
        self._solver = solver
        self._record = solver.record
        self._lp = lp
        self.vertex = root
        self._graph = Graph(root.problem)
        self._integers = np.flatnonzero(root.problem.integer)
        relative_gap = max(self._record.gap, USUAL_GAP)
        self._gap = relative_gap * abs(root.objective) + self._record.absolute_gap
        self._losses = np.zeros(len(root.point))
        self._has_lp_failed = False  # after cuts, so that its basis is no longer the vertex's
        self._is_hopeless = False

    def run(self) -> Problem:
        """Take each rung in turn, and return the problem that is left for the solver."""
        ladder = self._ladder
        record = self._record
        stuck, _ = self._graph.round_freely(self.vertex.point)
        is_easy = 0 < len(stuck) <= ladder.easy_share * len(self._integers)
        if not is_easy:
            self.cut(ladder.cut_rounds)
        for rung in range(ladder.dives):
            if record.is_over() or self._has_lp_failed or not self._is_within(self._reach(rung)):
                break
            self._dive(rung)
            if self._is_hopeless:
                return record.problem
            if self._is_late():
                break
            if not rung or self._is_within(ladder.reach):
                self.cut(_ROUNDS_BETWEEN_RUNGS)
        if ladder.windows and not record.is_over() and record.point is not None:
            uncertainty = self._uncertainty_in(record.point)
            with record.stage("windows"):
                search_neighbourhoods(ladder, self._solver, self._graph, uncertainty)
        for rung in range(ladder.searches):
            if not record.is_over() and self._is_within(ladder.reach):
                self._search(ladder.free_share * _WIDENING**rung)
                self.cut(_ROUNDS_BETWEEN_RUNGS if self._is_within(_NEARLY_CLOSED) else 0)
        # Cuts that leave a wide gap would only slow the solver's LPs down.
        is_close = not record.is_over() and self._is_within(ladder.reach)
        return self._with_binding_cuts() if is_close else record.problem

    def _reach(self, rung: int) -> float:
        """How many gaps from the bound the best point may be, for this dive to be worth making."""
        if rung < 2:
            return math.inf
        return self._ladder.reach if rung == 2 else _NEARLY_CLOSED

    def _is_late(self) -> bool:
        """Whether half of the time limit has gone. The solver keeps the rest."""
        return self._record.seconds > self._record.seconds_left()

    def _is_within(self, gaps: float) -> bool:
        """Whether the best point is at most this many gaps from the bound."""
        return self._record.objective - self._record.bound <= gaps * self._gap

    def cut(self, rounds: int) -> None:
        """Tighten the relaxation, and with it the bound and `vertex`."""
        lp = self._lp
        record = self._record
        for _ in range(0 if record.is_badly_scaled else rounds):  # round-off could bend a cut
            if record.is_over() or self._has_lp_failed or self._is_late():
                return
            with record.stage("cuts"):
                point = self.vertex.point
                sources, rounded = self._graph.round_freely(point)
                if not sources.size:
                    record.offer(rounded)
                    return
                most_fractional_first = np.argsort(abs(point[sources] % 1 - 0.5))
                sources = sources[most_fractional_first[:_MOST_CUTS]]
                cuts, lower = gomory_cuts(lp.problem, point, lp.basic_variables(), sources)
                if not lower.size:
                    return
                lp.add_cuts(cuts, lower)
                if (vertex := lp.solve()) is None:
                    self._has_lp_failed = True
                    return
                self.vertex = vertex
                record.prove(vertex.bound)

    def _dive(self, rung: int) -> None:
        """Fix the surest guesses, and dive on the rest.

        Each rung frees more integers than the last, and takes more care.
        """
        ladder = self._ladder
        record = self._record
        vertex = self.vertex
        share = ladder.free_share * _WIDENING ** min(rung, 2)
        care = {"spacing": ladder.spacing + min(rung, 2), "tolerance": ladder.tolerance / 2**rung}
        ladder = ladder.model_copy(update=care)
        guess = self._predict()
        overrules = abs(guess.values - vertex.point) > WHOLE
        # A dive that falls out of reach is given up, unless starting again takes long, or the
        # windows need a point however poor. The second may fall further than the first.
        is_quick = record.seconds < min(_QUICK, record.seconds_left() / 10)
        may_give_up = is_quick and not (rung and ladder.windows)
        far_off = record.bound + _FAR_OFF * ladder.reach * self._gap
        out_of_reach = far_off if rung else record.bound + ladder.reach * self._gap
        ceiling = min(record.objective, out_of_reach if may_give_up else math.inf)
        with record.stage("dive"):
            basis = self._lp.statuses(vertex)
            # Fixings that agree with the LP solution always leave it feasible; bolder ones may not.
            for is_bold in (False,) if rung else (True, False):
                uncertainty = 1.0 - guess.confidence + (0.0 if is_bold else overrules)
                fixed = self._surest(uncertainty, share) & (guess.confidence >= ladder.confidence)
                fixed &= is_bold | ~overrules
                restriction = Restriction.build(vertex, basis, guess, fixed, record)
                if restriction is None:
                    continue
                reduction = restriction.reduction
                if not reduction.columns.size:
                    record.offer(reduction.fixed)
                    return
                start = restriction.lp.solve()
                if start is not None and start.objective < ceiling:
                    break
            else:
                return
            dive = Dive(restriction, ladder, ladder.tolerance * self._gap)
            dive.run(start, lambda point: record.offer(reduction.expand(point)), ceiling)
            self._losses[reduction.columns] += dive.losses
            has_no_use = may_give_up and not ladder.windows and record.point is None
            self._is_hopeless = has_no_use and dive.reached >= far_off

    def _search(self, share: float) -> None:
        """Let the solver change the best point where it is uncertain, or was costly."""
        record = self._record
        if (best := record.point) is None:
            return
        uncertainty = self._uncertainty_in(best)
        with record.stage("search"):
            costly = np.flatnonzero(self._losses > self._ladder.tolerance * self._gap)
            nearness = 0.5 ** self._graph.distances(costly, 8)
            fixed = self._surest(uncertainty + nearness, share)
            problem = self._with_binding_cuts()
            lower, upper = np.where(fixed, best, [problem.lower, problem.upper])
            lean = replace(self._solver, settings=self._solver.backend.lean)
            lean.explore(problem, lower, upper, _SEARCH_NODES, seconds=record.seconds)

    def _uncertainty_in(self, point: Floats) -> Floats:
        """For each variable, the conditioner's chance that this point has it wrong."""
        guess = self._predict()
        return np.where(guess.values == point, 1.0 - guess.confidence, guess.confidence)

    def _surest(self, uncertainty: Floats, free_share: float) -> Bools:
        """All integers but the share that is most uncertain."""
        order = self._integers[np.argsort(-uncertainty[self._integers], kind="stable")]
        surest = np.zeros(len(uncertainty), bool)
        surest[order[math.ceil(free_share * len(order)) :]] = True
        return surest

    def _with_binding_cuts(self) -> Problem:
        """The original problem, with the cuts that have a dual at `vertex`."""
        original = self.vertex.problem
        tightened = self.vertex.tightened
        binding = original.shape[0] + np.flatnonzero(self.vertex.duals[original.shape[0] :])
        cuts = tightened.with_only_rows(binding)
        return original.with_rows(cuts.matrix, cuts.row_lower, cuts.row_upper)

    def _predict(self) -> Guess:
        """A guess for every variable, whole and in bounds. A failing conditioner is replaced."""
        vertex = self.vertex
        integers = self._integers
        with self._record.stage("predict"):
            try:
                guess = _checked(self._conditioner.predict(vertex, integers), integers)
            except Exception as error:
                self._record.drop("conditioner", error)
                self._conditioner = NearestInteger()
                guess = self._conditioner.predict(vertex, integers)
        values = vertex.point.copy()
        confidence = np.zeros(len(vertex.point))
        values[integers] = guess.values.round()
        confidence[integers] = guess.confidence
        return Guess(np.clip(values, vertex.problem.lower, vertex.problem.upper), confidence)


def _checked(guess: Guess, columns: Ints) -> Guess:
    numbers = np.array([guess.values, guess.confidence], float)
    if numbers.shape != (2, len(columns)) or not np.isfinite(numbers).all():
        raise ValueError("a guess needs one finite value and confidence for each column")
    return Guess(*numbers)
