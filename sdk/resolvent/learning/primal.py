"""`primal`: learn which integers a good solution changes, and tune the ladder to that."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from resolvent.backends import get_backend
from resolvent.checkpoints import Arrays
from resolvent.conditioning.climb import Climb
from resolvent.conditioning.conditioner import NearestInteger
from resolvent.conditioning.features import describe
from resolvent.conditioning.graph import WHOLE
from resolvent.conditioning.ladder import Ladder
from resolvent.conditioning.learned import LearnedConditioner
from resolvent.learning.dense import fit_classifier
from resolvent.learning.tuning import tune
from resolvent.learning.workshop import NothingToLearnError, Task, Terms, Workshop
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.relaxation.lp import Vertex
from resolvent.relaxation.root import solve_root
from resolvent.relaxation.start import LPStart
from resolvent.search.proof import prove
from resolvent.search.record import Record
from resolvent.search.solver import Solver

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


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    began, seconds = time.time(), deadline - time.time()
    key, labeller = ("labels", base.lp_start is None), partial(_Labeller, start=base.lp_start)
    examples = label_all(workshop, key, labeller, began + _LABEL_SHARE * seconds)
    features, labels = (
        np.concatenate([e[key] for e in examples]) for key in ("features", "labels")
    )
    network = fit_classifier(
        features,
        labels,
        workshop.terms.seed,
        began + _FIT_SHARE * seconds,
        workshop.plotter("primal"),
    )
    learned = replace(base, conditioner=LearnedConditioner(**vars(network)))

    def with_ladder(values: dict[str, Any]) -> Policy:
        return replace(learned, ladder=Ladder(**values))

    usual = replace(learned, ladder=USUAL_LADDER)
    try:
        return tune(workshop, usual, _CHOICES, with_ladder, _FIRST_TRIES, deadline)
    except NothingToLearnError:
        return usual


def label_all(
    workshop: Workshop, key: object, labeller: Callable[[float], Task], deadline: float
) -> list[Arrays]:
    """`labeller` gets the seconds for one model, so that a hard one cannot take them all."""
    problems = [problem for problem in workshop.fit if not problem.is_lp]
    if not problems:
        raise NothingToLearnError("the models have no integer variables")
    patience = (deadline - time.time()) * workshop.workers / min(len(problems), 12)
    labelled = workshop.run("labelling", key, labeller(patience), problems, deadline)
    examples = [arrays for _, arrays in sorted(labelled, key=lambda pair: pair[0]) if arrays]
    if not examples:
        raise NothingToLearnError("no model gave a solution within the budget")
    return examples


def careful_solution(record: Record, terms: Terms, start: LPStart | None) -> list[Vertex]:
    """Leave the best point in the record. Return the LP's solutions before and after cuts."""
    lp, root = solve_root(record, start)
    if root is None:
        return []
    solver = Solver(get_backend(terms.solver), record, 1, terms.seed, {}, {})
    climb, vertices = Climb(_CAREFUL, NearestInteger(), solver, lp, root), [root]
    for _ in range(_CUT_ROUNDS):
        climb.cut(1)
        vertices += [] if climb.vertex is vertices[-1] else [climb.vertex]
    remaining = climb.run()
    if not record.is_over():
        prove(solver, remaining)
    return vertices


@dataclass(frozen=True)
class _Labeller:
    """Describes the LP solution before and after cuts, and marks what the best point changes."""

    patience: float
    start: LPStart | None  # it decides which of the tied LP solutions the network will meet

    def __call__(self, problem: Problem, terms: Terms, deadline: float) -> Arrays | None:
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
