"""Good solutions of the training models, which conditioners learn from."""

import time
from collections.abc import Callable

from resolvent.checkpoints import Arrays
from resolvent.engine.proof import prove
from resolvent.engine.record import Record
from resolvent.engine.solver import Solver
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.root import RootHeuristics
from resolvent.lp.relaxation import LPSolution
from resolvent.lp.root import solve_root
from resolvent.lp.start import LPStart
from resolvent.solvers import get_backend
from resolvent.training.context import NothingToLearnError, SolveOptions, Task, TrainingContext

# Optima are far from unique, so a stock solver's are noisy labels. A careful dive ends near the LP
# solution and settles every tie the same way.
_CAREFUL = Ladder(cut_rounds=0, free_share=0.3, tolerance=0.003, spacing=1, reach=1000.0)
_CUT_ROUNDS = 2
_FEWEST_LABELLED = 12  # models for which the time must suffice

USUAL_LADDER = Ladder(cut_rounds=1, easy_share=0.04, free_share=0.06, spacing=1, tolerance=0.1)
"""The effort that suits a conditioner trained on these labels, before any tuning."""


def label_all(
    context: TrainingContext, key: object, labeller: Callable[[float], Task], deadline: float
) -> list[Arrays]:
    """The labels of each MILP to fit that gives any by the deadline, in the models' order.

    `labeller` gets the seconds for one model, so that a hard one cannot take them all.
    """
    problems = [problem for problem in context.fit if not problem.is_lp]
    if not problems:
        raise NothingToLearnError("the models have no integer variables")
    seconds_each = (deadline - time.time()) * context.workers / min(len(problems), _FEWEST_LABELLED)
    labelled = context.run("labelling", key, labeller(seconds_each), problems, deadline)
    examples = [arrays for _, arrays in sorted(labelled, key=lambda pair: pair[0]) if arrays]
    if not examples:
        raise NothingToLearnError("no model gave a solution within the budget")
    return examples


def careful_solution(
    record: Record, solve_options: SolveOptions, start: LPStart | None
) -> list[LPSolution]:
    """Solve the record's problem, and return the LP's solutions before and after cuts.

    The best point stays in the record.
    """
    lp, root = solve_root(record, start)
    if root is None:
        return []
    solver = Solver(get_backend(solve_options.solver), record, 1, solve_options.seed, {}, {})
    heuristics = RootHeuristics(_CAREFUL, NearestInteger(), solver, lp, root)
    vertices = [root]
    for _ in range(_CUT_ROUNDS):
        heuristics.cut(1)
        if heuristics.vertex is not vertices[-1]:
            vertices.append(heuristics.vertex)
    remaining = heuristics.run()
    if not record.is_over():
        prove(solver, remaining)
    return vertices
