"""`primal`: learn which integers a good solution changes, and tune the ladder to that."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.heuristics.graph import WHOLE
from resolvent.heuristics.ladder import Ladder
from resolvent.lp.start import LPStart
from resolvent.methods.primal.conditioner import LearnedConditioner
from resolvent.methods.primal.features import describe
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.training.classifier import fit_classifier
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext
from resolvent.training.labels import USUAL_LADDER, careful_solution, label_all
from resolvent.training.tuning import tune

_EASY_EXAMPLES = 200  # for each LP solution: whole values that stay, which are nearly all of them
_HARD_EXAMPLES = 2000
_LABEL_SHARE = 0.4
_FIT_SHARE = 0.5

# What the search tries besides `USUAL_LADDER`'s own values, from which it starts.
_ALTERNATIVES: dict[str, tuple[Any, ...]] = {
    "cut_rounds": (2, 4),
    "easy_share": (0.0, 0.02, 0.08, 1.0),
    "free_share": (0.03, 0.1, 0.2, 0.4),
    "confidence": (0.8, 0.97),
    "spacing": (2,),
    "tolerance": (0.02, 0.05, 0.2),
    "reach": (1000.0,),
    "searches": (0, 2),
    "dives": (2,),
    "windows": (8,),
}
_CHOICES = {name: (getattr(USUAL_LADDER, name), *others) for name, others in _ALTERNATIVES.items()}
_FIRST_TRIES: tuple[dict[str, Any], ...] = (
    {"easy_share": 1.0},
    {"dives": 2, "windows": 8, "easy_share": 0.0},  # where wide dives are slow and end far off
    {"cut_rounds": 2, "easy_share": 0.08},
    {"free_share": 0.2, "reach": 1000.0, "searches": 2},
)


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with a learned conditioner, and the ladder that is fastest with it."""
    began = time.time()
    seconds = deadline - time.time()
    key = ("labels", base.lp_start is None)
    labeller = partial(_Labeller, start=base.lp_start)
    examples = label_all(context, key, labeller, began + _LABEL_SHARE * seconds)
    features = np.concatenate([example["features"] for example in examples])
    labels = np.concatenate([example["labels"] for example in examples])
    network = fit_classifier(
        features,
        labels,
        context.solve_options.seed,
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


@dataclass(frozen=True)
class _Labeller:
    """Describes the LP solution before and after cuts, and marks what the best point changes."""

    seconds: float  # for one model
    start: LPStart | None  # it decides which of the tied LP solutions the network will meet

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        record = solve_options.record(problem, min(self.seconds, solve_options.seconds(deadline)))
        vertices = careful_solution(record, solve_options, self.start)
        if record.point is None:
            return None if record.must_stop() else {}

        standard = record.problem
        integers = np.flatnonzero(standard.integer & (standard.lower < standard.upper))
        if not integers.size:
            return {}
        rng = np.random.default_rng([solve_options.seed, int(problem.fingerprint, 16)])
        features = []
        labels = []
        for vertex in vertices:
            shuffled = rng.permutation(integers)
            is_easy = abs(vertex.point - record.point)[shuffled] <= WHOLE
            columns = np.r_[shuffled[is_easy][:_EASY_EXAMPLES], shuffled[~is_easy][:_HARD_EXAMPLES]]
            features.append(describe(vertex, columns))
            labels.append(record.point[columns] != vertex.point[columns].round())
        return {"features": np.concatenate(features), "labels": np.concatenate(labels)}
