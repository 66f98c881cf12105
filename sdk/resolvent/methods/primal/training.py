"""`primal`: learn which integers a good solution changes, and tune the ladder to that."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.engine.proof import prove
from resolvent.engine.record import Record
from resolvent.engine.solver import Solver
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.heuristics.graph import WHOLE
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.root import RootHeuristics
from resolvent.lp.relaxation import LPSolution
from resolvent.lp.root import solve_root
from resolvent.lp.start import LPStart
from resolvent.methods.primal.conditioner import LearnedConditioner
from resolvent.methods.primal.features import describe
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.solvers import get_backend
from resolvent.training.classifier import fit_classifier
from resolvent.training.context import NothingToLearnError, SolveOptions, Task, TrainingContext
from resolvent.training.tuning import tune

# Optima are far from unique, so a stock solver's are noisy labels. A careful dive ends near the LP
# solution and settles every tie the same way.
_CAREFUL = Ladder(cut_rounds=0, free_share=0.3, tolerance=0.003, spacing=1, reach=1000.0)
_CUT_ROUNDS = 2
_EASY_EXAMPLES = 200  # for each LP solution: whole values that stay, which are nearly all of them
_HARD_EXAMPLES = 2000
_LABEL_SHARE, _FIT_SHARE = 0.4, 0.5

_CHOICES: dict[str, tuple[Any, ...]] = {
    "cut_rounds": (1, 2, 4),
    "easy_share": (0.04, 0.0, 0.02, 0.08, 1.0),
    "free_share": (0.06, 0.03, 0.1, 0.2, 0.4),
    "confidence": (0.9, 0.8, 0.97),
    "spacing": (1, 2),
    "tolerance": (0.1, 0.02, 0.05, 0.2),
    "reach": (30.0, 1000.0),
    "searches": (1, 0, 2),
    "dives": (6, 2),
    "windows": (0, 8),
}
USUAL_LADDER = Ladder(**{name: options[0] for name, options in _CHOICES.items()})
_FIRST_TRIES: tuple[dict[str, Any], ...] = (
    {"easy_share": 1.0},
    {"dives": 2, "windows": 8, "easy_share": 0.0},  # where wide dives are slow and end far off
    {"cut_rounds": 2, "easy_share": 0.08},
    {"free_share": 0.2, "reach": 1000.0, "searches": 2},
)


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    began, seconds = time.time(), deadline - time.time()
    key, labeller = ("labels", base.lp_start is None), partial(_Labeller, start=base.lp_start)
    examples = label_all(context, key, labeller, began + _LABEL_SHARE * seconds)
    features, labels = (
        np.concatenate([e[key] for e in examples]) for key in ("features", "labels")
    )
    network = fit_classifier(
        features,
        labels,
        context.terms.seed,
        began + _FIT_SHARE * seconds,
        context.plotter("primal"),
    )
    learned = replace(base, conditioner=LearnedConditioner(**vars(network)))

    def with_ladder(values: dict[str, Any]) -> Policy:
        return replace(learned, ladder=Ladder(**values))

    usual = replace(learned, ladder=USUAL_LADDER)
    try:
        return tune(context, usual, _CHOICES, with_ladder, _FIRST_TRIES, deadline)
    except NothingToLearnError:
        return usual


def label_all(
    context: TrainingContext, key: object, labeller: Callable[[float], Task], deadline: float
) -> list[Arrays]:
    """`labeller` gets the seconds for one model, so that a hard one cannot take them all."""
    problems = [problem for problem in context.fit if not problem.is_lp]
    if not problems:
        raise NothingToLearnError("the models have no integer variables")
    patience = (deadline - time.time()) * context.workers / min(len(problems), 12)
    labelled = context.run("labelling", key, labeller(patience), problems, deadline)
    examples = [arrays for _, arrays in sorted(labelled, key=lambda pair: pair[0]) if arrays]
    if not examples:
        raise NothingToLearnError("no model gave a solution within the budget")
    return examples


def careful_solution(
    record: Record, terms: SolveOptions, start: LPStart | None
) -> list[LPSolution]:
    """Leave the best point in the record. Return the LP's solutions before and after cuts."""
    lp, root = solve_root(record, start)
    if root is None:
        return []
    solver = Solver(get_backend(terms.solver), record, 1, terms.seed, {}, {})
    heuristics, vertices = RootHeuristics(_CAREFUL, NearestInteger(), solver, lp, root), [root]
    for _ in range(_CUT_ROUNDS):
        heuristics.cut(1)
        vertices += [] if heuristics.vertex is vertices[-1] else [heuristics.vertex]
    remaining = heuristics.run()
    if not record.is_over():
        prove(solver, remaining)
    return vertices


@dataclass(frozen=True)
class _Labeller:
    """Describes the LP solution before and after cuts, and marks what the best point changes."""

    patience: float
    start: LPStart | None  # it decides which of the tied LP solutions the network will meet

    def __call__(self, problem: Problem, terms: SolveOptions, deadline: float) -> Arrays | None:
        record = terms.record(problem, min(self.patience, terms.seconds(deadline)))
        vertices = careful_solution(record, terms, self.start)
        if record.point is None:
            return None if record.must_stop() else {}

        standard = record.problem
        integers = np.flatnonzero(standard.integer & (standard.lower < standard.upper))
        if not integers.size:
            return {}
        rng, features, labels = (
            np.random.default_rng([terms.seed, int(problem.fingerprint, 16)]),
            [],
            [],
        )
        for vertex in vertices:
            shuffled = rng.permutation(integers)
            is_easy = abs(vertex.point - record.point)[shuffled] <= WHOLE
            columns = np.r_[shuffled[is_easy][:_EASY_EXAMPLES], shuffled[~is_easy][:_HARD_EXAMPLES]]
            features.append(describe(vertex, columns))
            labels.append(record.point[columns] != vertex.point[columns].round())
        return {"features": np.concatenate(features), "labels": np.concatenate(labels)}
