"""The smaller LP that remains once the confident guesses are fixed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.engine.record import Record
from resolvent.heuristics.conditioner import Guess
from resolvent.heuristics.graph import WHOLE, Graph
from resolvent.lp.relaxation import LPSolution, Relaxation
from resolvent.lp.start import AT_LOWER, AT_UPPER, BASIC
from resolvent.presolve.reduction import Reduction, reduce_problem


@dataclass(frozen=True)
class Restriction:
    """A reduced problem to dive on.

    All arrays are over the variables that remain. Its LP bounds nothing but itself.
    """

    reduction: Reduction
    lp: Relaxation
    graph: Graph
    guess: Guess
    guessed_from: Floats

    @classmethod
    def build(
        cls, vertex: LPSolution, basis: Ints, guess: Guess, fixed: Bools, record: Record
    ) -> Self | None:
        """Fix the variables `fixed` at their guesses. None if that is plainly infeasible.

        `guess` and `fixed` cover every variable.
        """
        whole = vertex.tightened
        lower, upper = np.where(fixed, guess.values, [whole.lower, whole.upper])
        reduction = reduce_problem(whole, lower, upper)
        if reduction is None:
            return None
        columns = reduction.columns
        lp = Relaxation(reduction.problem, record)
        lp.start_from(_carried_over(basis, vertex, reduction))
        # Cuts are left out of the graph: they would join regions that hardly interact.
        uncut = np.flatnonzero(reduction.rows < vertex.problem.shape[0])
        return cls(
            reduction,
            lp,
            Graph(reduction.problem.with_only_rows(uncut)),
            Guess(guess.values[columns], guess.confidence[columns]),
            vertex.point[columns],
        )


def _carried_over(basis: Ints, vertex: LPSolution, reduction: Reduction) -> Ints:
    """The whole problem's basis. A variable that a removed row held now rests on a bound."""
    problem = reduction.problem
    point = vertex.point[reduction.columns]
    of_columns, of_rows = np.split(basis, [len(vertex.point)])
    above = point - problem.lower
    below = problem.upper - point
    reduced_costs = problem.cost - vertex.duals[reduction.rows] @ problem.matrix
    rests = (np.minimum(above, below) < WHOLE) & (abs(reduced_costs) > 1e-9)
    is_basic = (of_columns[reduction.columns] == BASIC) & ~rests
    statuses = np.where(is_basic, BASIC, np.where(below < above, AT_UPPER, AT_LOWER))
    return np.r_[statuses, of_rows[reduction.rows]]
