"""A first look at how close the ladder comes on these models."""

import math

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.engine.solver import Solver
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.root import RootHeuristics
from resolvent.lp.root import solve_root
from resolvent.problem import Problem
from resolvent.solvers import get_backend
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext

_SCOUTS = 4
_WIDE_GAP = 0.02
_WIDE_GAPS = 10


def check_within_reach(context: TrainingContext, deadline: float) -> None:
    """Raise NothingToLearnError if the ladder leaves a wide gap on each of a few models.

    Where the ladder leaves a wide gap, the time goes to the tree and so should the budget.
    """
    scouts = [problem for problem in context.fit[:_SCOUTS] if not problem.is_lp]
    scouted = context.run("scouting", "gap", _gap_left, scouts, deadline)
    gaps = [float(result["gap"]) for _, result in scouted]
    wide = max(_WIDE_GAP, _WIDE_GAPS * context.solve_options.gap)
    if gaps and min(gaps) > wide:
        raise NothingToLearnError(f"the ladder leaves gaps of over {wide:.0%}")


def _gap_left(problem: Problem, solve_options: SolveOptions, deadline: float) -> Arrays | None:
    record = solve_options.record(problem, solve_options.seconds(deadline))
    lp, root = solve_root(record, None)
    if root is not None:
        solver = Solver(get_backend(solve_options.solver), record, 1, solve_options.seed, {}, {})
        RootHeuristics(Ladder(), NearestInteger(), solver, lp, root).run()
    if record.must_stop():
        return None
    gap = record.result(solve_options.solver).gap
    return {"gap": np.array(math.inf if gap is None else gap)}
