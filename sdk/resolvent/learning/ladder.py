"""`ladder`: nothing is learned here. It is what `primal` has to beat, if it beats the solver."""

import math
from dataclasses import replace

import numpy as np

from resolvent.backends import get_backend
from resolvent.checkpoints import Arrays
from resolvent.conditioning.climb import Climb
from resolvent.conditioning.conditioner import NearestInteger
from resolvent.conditioning.ladder import Ladder
from resolvent.learning.workshop import NothingToLearnError, Terms, Workshop
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.relaxation.root import solve_root
from resolvent.search.solver import Solver

_SCOUTS = 4
_WIDE_GAP, _WIDE_GAPS = 0.02, 10


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    if all(problem.is_lp for problem in workshop.fit):
        raise NothingToLearnError("the models have no integer variables")
    return replace(base, conditioner=NearestInteger())


def check_within_reach(workshop: Workshop, deadline: float) -> None:
    """Where the ladder leaves a wide gap, the time goes to the tree and so should the budget."""
    scouts = [problem for problem in workshop.fit[:_SCOUTS] if not problem.is_lp]
    scouted = workshop.run("scouting", "gap", _gap_left, scouts, deadline)
    gaps = [float(result["gap"]) for _, result in scouted]
    wide = max(_WIDE_GAP, _WIDE_GAPS * workshop.terms.gap)
    if gaps and min(gaps) > wide:
        raise NothingToLearnError(f"the ladder leaves gaps of over {wide:.0%}")


def _gap_left(problem: Problem, terms: Terms, deadline: float) -> Arrays | None:
    record = terms.record(problem, terms.seconds(deadline))
    lp, root = solve_root(record, None)
    if root is not None:
        solver = Solver(get_backend(terms.solver), record, 1, terms.seed, {}, {})
        Climb(Ladder(), NearestInteger(), solver, lp, root).run()
    if record.must_stop():
        return None
    gap = record.result(terms.solver).gap
    return {"gap": np.array(math.inf if gap is None else gap)}
