"""The root LP over the rows that are not held back, from the latest basis."""

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.engine.record import Record
from resolvent.lp.paths import Chains
from resolvent.lp.relaxation import LPSolution, Relaxation
from resolvent.lp.root import take_root
from resolvent.lp.start import AT_LOWER, AT_UPPER, BASIC
from resolvent.problem import Problem

_VIOLATED = 1e-7
_CUT_ROUNDS = 12
_NEARLY_TIGHT = 1e-3


def holdable_rows(problem: Problem) -> Bools:
    """The inequalities with a continuous variable. Rows of integers also serve to propagate."""
    return (problem.row_lower < problem.row_upper) & (abs(problem.matrix) @ ~problem.integer > 0)


class LazyRoot:
    """A relaxation that takes in each row that its solution breaks."""

    def __init__(self, record: Record, is_held: Bools, statuses: Floats) -> None:
        problem = record.problem
        self._record = record
        self.is_held = is_held.copy()
        self._cuts: Problem | None = None
        self._rows = np.flatnonzero(~is_held)  # of the problem, for each of the LP's; -1 for a cut
        kept = problem.with_only_rows(self._rows) if is_held.any() else problem
        self.lp = Relaxation(kept, record)
        of_columns, of_rows = np.split(statuses, [problem.shape[1]])
        if np.isfinite(of_columns).any():
            known = np.r_[
                np.nan_to_num(of_columns, nan=AT_LOWER),
                np.nan_to_num(of_rows[self._rows], nan=BASIC),
            ]
            self.lp.start_from(known.clip(AT_LOWER, AT_UPPER).astype(np.int8))

    @property
    def problem(self) -> Problem:
        """The record's problem, with the cuts and without the rows that are still held back."""
        kept = self._record.problem.with_only_rows(np.flatnonzero(~self.is_held))
        return self.with_tight_cuts(kept)

    def solve(self) -> LPSolution | None:
        """The optimum over all rows, or None if there is none or the solve must stop."""
        problem = self._record.problem
        while (vertex := self.lp.solve()) is not None and self.is_held.any():
            activity = problem.matrix @ vertex.point
            excess = np.maximum(problem.row_lower - activity, activity - problem.row_upper)
            broken = np.flatnonzero(self.is_held & (excess > _VIOLATED))
            if not broken.size:
                break
            self.lp.add_cuts(
                problem.matrix[broken], problem.row_lower[broken], problem.row_upper[broken]
            )
            self._rows = np.r_[self._rows, broken]
            self.is_held[broken] = False
        return vertex

    def open(self) -> LPSolution | None:
        """The first solve. The record gets its bound, its basis and an LP's optimum."""
        if (vertex := self.solve()) is None:
            return None
        take_root(self._record, vertex)
        m, n = self._record.problem.shape
        of_columns, of_rows = np.split(self.lp.statuses(vertex), [n])
        statuses = np.full(m, BASIC, np.int8)
        statuses[self._rows] = of_rows
        self._record.observed.basis = np.r_[of_columns, statuses]
        self.note_binding(vertex)
        return vertex

    def note_binding(self, vertex: LPSolution) -> None:
        """Note the rows that have a dual at the latest solution."""
        self._record.observed.need(self._rows[(vertex.duals != 0) & (self._rows >= 0)])

    def cut(self, chains: Chains, vertex: LPSolution) -> LPSolution | None:
        """The solution after rounds of path cuts."""
        for _ in range(_CUT_ROUNDS):
            cuts, lower = chains.separate(vertex.point)
            if not lower.size:
                break
            self.lp.add_cuts(cuts, lower)
            self._rows = np.r_[self._rows, np.full(len(lower), -1)]
            if (after := self.solve()) is None:
                return None
            vertex = after
        added = vertex.tightened.with_only_rows(np.flatnonzero(self._rows < 0))
        slack = added.matrix @ vertex.point - added.row_lower
        is_tight = slack <= _NEARLY_TIGHT * abs(added.row_lower)
        self._cuts = added.with_only_rows(np.flatnonzero(is_tight))
        return vertex

    def with_tight_cuts(self, problem: Problem) -> Problem:
        """The problem with the cuts that were tight after the last round."""
        cuts = self._cuts
        if cuts is None:
            return problem
        return problem.with_rows(cuts.matrix, cuts.row_lower, cuts.row_upper)

    def complete(self, columns: Ints, values: Floats) -> LPSolution | None:
        """Solve with these variables held at these values, and free them again."""
        whole = self.lp.problem
        self.lp.set_bounds(columns, values, values)
        vertex = self.solve()
        self.lp.set_bounds(columns, whole.lower[columns], whole.upper[columns])
        return vertex
