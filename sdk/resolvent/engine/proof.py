"""The solver's proof, held to our own check.

Solvers let a row be off in proportion to its coefficients, and an integer by a millionth, so their
best point may be no point at all. Their bound still holds then. We repair the point, ask again
with tight tolerances, and at last branch on the integer that is to blame, until no branch can hold
a better point than the best that has passed the check.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats
from resolvent.engine.certified import has_endless_ray, settle_lp, take_lp_solution
from resolvent.engine.solver import Solver
from resolvent.presolve import tightening
from resolvent.presolve.implied import propagated
from resolvent.presolve.rescaling import Rescaled
from resolvent.problem import Problem
from resolvent.result import Status, StopReason
from resolvent.solvers.protocol import End, Outcome

_LIMITS = {End.TIME_LIMIT: StopReason.TIME_LIMIT, End.OTHER_LIMIT: StopReason.SOLVER_LIMIT}
_LAZY_ATTEMPTS = 3
_MOST_BRANCHES = 20_000
_MOST_FAILURES = 50  # runs that gave neither a point nor a verdict
_AUDIT_NODES = 500
_AUDIT_BRANCHES = 100
_AUDIT_SECONDS = 2.0
_AUDIT_SHARE = 0.1  # of the time that the proof took, if that is more


def prove(solver: Solver, problem: Problem) -> None:
    """Solve the whole problem, which may carry valid cuts, from the best point so far."""
    record = solver.record
    if np.any(problem.lower > problem.upper) or np.any(problem.row_lower > problem.row_upper):
        bound = math.inf
    elif not problem.cost.size:  # solvers disagree about a model without variables
        bound = problem.offset if record.offer(np.zeros(0)) else math.inf
    else:
        bound = _Tree(solver).search(problem)
        if record.is_badly_scaled and not problem.is_lp and not record.is_over():
            bound = _audited(solver, bound)
    if bound < math.inf or record.point is not None:
        record.prove(min(bound, record.objective))
    else:
        record.verdict = Status.INFEASIBLE


def prove_lazily(solver: Solver, problem: Problem, is_held: Bools) -> None:
    """Solve without the rows that are held back, and again with those that its points break.

    A bound without some rows holds with them, and each point is checked against all.
    """
    record = solver.record
    for _ in range(_LAZY_ATTEMPTS):
        relaxed = problem.with_only_rows(np.flatnonzero(~is_held))
        is_broken = np.zeros(len(is_held), bool)
        outcome = _Tree(solver, is_broken=is_broken).ask(relaxed, Rescaled(relaxed), is_first=True)
        if outcome.end not in (End.SOLVED, *_LIMITS):
            return
        if outcome.point is not None:
            record.offer(outcome.point)
        record.prove(outcome.bound)
        record.observed.need(np.flatnonzero(is_broken))
        if outcome.end in _LIMITS and not record.is_over():
            record.stop_reason = _LIMITS[outcome.end]
        if record.is_over() or not np.any(is_broken & is_held):
            return
        is_held = is_held & ~is_broken


def _audited(solver: Solver, bound: float) -> float:
    """A solver can also lose a feasible point. Look for one in other units, without presolve."""
    record = solver.record
    before = solver.record.objective
    deadline = record.seconds + max(_AUDIT_SECONDS, _AUDIT_SHARE * record.seconds)
    _Tree(solver, is_audit=True, is_brief=True, deadline=deadline).search(record.problem)
    if record.objective >= min(bound, before) - record.resolution:
        return bound
    return _Tree(solver, is_audit=True).search(record.problem)


class _Branch(NamedTuple):
    lower: Floats
    upper: Floats
    bound: float


@dataclass
class _Tree:
    """Branch and bound, in which each branch is a run of the solver. Most trees are one run."""

    solver: Solver
    is_audit: bool = False
    is_brief: bool = False
    deadline: float = math.inf  # in the record's seconds
    is_broken: Bools | None = None  # where to mark the rows that the solver's points break
    _failures: int = 0

    def search(self, problem: Problem) -> float:
        """A lower bound on the problem, which is infinite if it is infeasible."""
        record = self.solver.record
        first = -math.inf if self.is_audit else self._first_run(problem)
        waiting = [_Branch(record.problem.lower, record.problem.upper, first)]
        lowest = math.inf  # of the branches that are done
        for _ in range(_AUDIT_BRANCHES if self.is_brief else _MOST_BRANCHES):
            if not waiting or self._must_end() or self._failures > _MOST_FAILURES:
                break
            bound, children = self._visit(waiting.pop())
            waiting += children
            lowest = lowest if children else min(lowest, bound)
        return min([lowest, *(branch.bound for branch in waiting)])

    def _first_run(self, problem: Problem) -> float:
        """With the solver's usual tolerances and, unless it is badly scaled, the model as it is."""
        record = self.solver.record
        if not record.is_badly_scaled:
            return self._run(problem, Rescaled(problem), is_first=True)[0]
        if problem.is_lp:
            return self._run(problem, Rescaled.of(problem), is_first=True)[0]
        if (narrowed := self._narrowed(problem.lower, problem.upper)) is None:
            return record.objective
        return self._run(*narrowed, is_first=True)[0]

    def _visit(self, branch: _Branch) -> tuple[float, list[_Branch]]:
        """The branch's bound, and its children unless that settles it."""
        record = self.solver.record
        if self._settles(branch.bound):
            return branch.bound, []
        if (narrowed := self._narrowed(branch.lower, branch.upper)) is None:
            return record.objective, []
        problem, rescaled = narrowed
        is_open = problem.integer & (problem.lower < problem.upper)
        if not is_open.any():
            bound = max(branch.bound, self._hold_integers(problem, problem.lower))
            if np.isinf(bound) and bound < 0:
                self._settle_unbounded(problem)
            return bound, []
        bound, point = self._run(problem, rescaled)
        bound = max(bound, branch.bound)
        if self._settles(bound):
            return bound, []
        if point is None:
            self._failures += 1
            point = np.clip(0.0, problem.lower, problem.upper)
        column = self._to_blame(point, is_open)
        value = float(np.clip(point[column].round(), problem.lower[column], problem.upper[column]))
        children = []
        for low, high in ((value + 1, math.inf), (-math.inf, value - 1), (value, value)):
            lower = problem.lower.copy()
            upper = problem.upper.copy()
            lower[column] = max(low, lower[column])
            upper[column] = min(high, upper[column])
            if lower[column] <= upper[column]:
                children.append(_Branch(lower, upper, bound))
        return bound, children

    def _must_end(self) -> bool:
        return self.solver.record.is_over() or self.solver.record.seconds > self.deadline

    def _settles(self, bound: float) -> bool:
        return bound == math.inf or self.solver.record.closes(bound)

    def _narrowed(self, lower: Floats, upper: Floats) -> tuple[Problem, Rescaled] | None:
        """What the rows and the best point leave of a branch, and the same for the solver.

        None if no point in it is as good as the best.
        """
        record = self.solver.record
        problem = replace(record.problem, lower=lower, upper=upper)
        tolerances = record.check.tolerances
        if problem.is_lp:  # which is solved for its duals too
            return problem, Rescaled(problem)
        ceiling = np.array([record.objective - problem.offset])
        as_good = problem.with_rows(csr_array(problem.cost[None]), -np.full(1, np.inf), ceiling)
        margin = record.absolute_gap + 1e-15 * abs(problem.offset)
        if (reach := propagated(as_good, np.r_[tolerances, margin])) is None:
            return None
        lower, upper = np.where(problem.integer, reach, [lower, upper])
        problem = replace(problem, lower=lower, upper=upper)
        tight = tightening.without_idle_rows(tightening.without_fixed_terms(problem))
        tight = tightening.with_whole_sides(tight, tolerances)
        if np.any(tight.row_lower > tight.row_upper):
            return None
        tight = tightening.with_small_big_ms(tight, *reach)
        return problem, Rescaled.of(tight, fully=self.is_audit)

    def _run(
        self, problem: Problem, rescaled: Rescaled, is_first: bool = False
    ) -> tuple[float, Floats | None]:
        """The solver's bound on a branch, as far as it can be believed, and its last point."""
        solver = self.solver
        record = self.solver.record
        outcome = self.ask(problem, rescaled, is_first)
        point = None if outcome.point is None else outcome.point * rescaled.units
        bound = outcome.bound / rescaled.cost_factor
        if outcome.end is End.INFEASIBLE:
            bound = -math.inf if problem.is_lp and record.is_badly_scaled else math.inf
        elif outcome.end is End.UNBOUNDED_IF_FEASIBLE:
            return self._settle_unbounded(problem), None
        elif point is not None and outcome.duals is not None:
            duals = rescaled.original_duals(outcome.duals)
            bound = take_lp_solution(solver, problem, point, duals)
        elif point is not None and not (record.offer(point) or problem.is_lp):
            self._hold_integers(problem, point)
        if self._holds_best_point(problem) and record.refutes(bound):
            bound = -math.inf
        if self.is_brief and outcome.end in _LIMITS and not self._settles(bound):
            self.deadline = -math.inf  # its nodes are spent
        is_own_limit = self.is_brief or self._settles(bound) or record.is_over()
        if outcome.end in _LIMITS and not (is_own_limit or solver.is_concurrent):
            record.stop_reason = _LIMITS[outcome.end]
        return bound, point

    def ask(self, problem: Problem, rescaled: Rescaled, is_first: bool) -> Outcome:
        """One run of the solver, whose points go to the record."""
        solver = self.solver
        record = self.solver.record
        latest = -math.inf

        def on_point(point: Floats) -> None:
            point = point * rescaled.units
            if not record.offer(point) and self.is_broken is not None:
                violations = record.check.violations(record.check.rounded(point))
                self.is_broken[np.flatnonzero(violations)] = True

        def on_bound(bound: float) -> None:
            nonlocal latest
            latest = bound / rescaled.cost_factor
            if is_first:
                record.preview(latest)

        def should_stop() -> bool:
            knows_of_points = is_first and not solver.is_concurrent
            return self._must_end() or (not knows_of_points and record.closes(latest))

        best = record.point if self._holds_best_point(problem) else None
        known = solver.pseudocosts if is_first else None
        outcome = solver.run(
            rescaled.problem,
            rescaled.cost_factor,
            gap=record.gap if is_first else record.gap / 2,
            start=None if best is None else best / rescaled.units,
            pseudocosts=None if known is None else known * rescaled.cost_factor,
            node_limit=_AUDIT_NODES if self.is_brief else None,
            strict=not is_first,
            presolve=not self.is_audit,
            attach=None if self.is_audit else solver.attach,
            on_point=on_point,
            on_bound=on_bound,
            should_stop=should_stop,
        )
        if outcome.pseudocosts is not None:
            costs, branchings = np.split(outcome.pseudocosts, [2])
            record.observed.pseudocosts = np.vstack([costs / rescaled.cost_factor, branchings])
        return outcome

    def _holds_best_point(self, problem: Problem) -> bool:
        best = self.solver.record.point
        return best is not None and bool(np.all((problem.lower <= best) & (best <= problem.upper)))

    def _hold_integers(self, problem: Problem, point: Floats) -> float:
        """Solve for the other variables, and return a bound on what these integers can give."""
        record = self.solver.record
        whole = record.check.rounded(point)
        lower, upper = np.where(problem.integer, whole, [problem.lower, problem.upper])
        if np.array_equal(lower, upper):
            return record.problem.objective(whole) if record.offer(whole) else math.inf
        held = replace(record.problem, lower=lower, upper=upper, integer=np.zeros(len(lower), bool))
        return settle_lp(self.solver, held)

    def _to_blame(self, point: Floats, is_open: np.ndarray) -> int:
        """The integer whose rounding does most to the broken rows, or else to the objective."""
        record = self.solver.record
        problem = record.problem
        whole = record.check.rounded(point)
        sizes = abs(problem.matrix)
        violations = record.check.violations(whole)
        weights = (violations > 0) @ sizes * is_open
        if not weights.any():
            weights = abs(problem.cost) + sizes.sum(axis=0)
        return int(np.argmax(np.where(is_open, weights * (abs(point - whole) + 1e-12), -1.0)))

    def _settle_unbounded(self, problem: Problem) -> float:
        """With a ray, any point makes the problem unbounded. Without any, it is infeasible."""
        solver = self.solver
        record = self.solver.record
        if record.point is None and problem.cost.any():
            costless = replace(problem, cost=np.zeros_like(problem.cost), offset=0.0)
            search = replace(solver, record=record.for_feasibility(costless), attach=None)
            prove(search, costless)
            if search.record.verdict is Status.INFEASIBLE:
                return math.inf
            if search.record.point is not None:
                record.offer(search.record.point)
        if record.point is not None and has_endless_ray(solver, record.problem):
            record.verdict = Status.UNBOUNDED
        return -math.inf
