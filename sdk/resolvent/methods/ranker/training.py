"""`ranker` and `probing`: a tiny branching network, and how much LP work to spend beside it."""

import time
from dataclasses import replace

import numpy as np

from resolvent.branching.options import Branching
from resolvent.methods.ranker.brancher import Ranker
from resolvent.policy.policy import Policy
from resolvent.training.branchers import DEPTHS, tune_branching
from resolvent.training.classifier import fit_classifier
from resolvent.training.context import NothingToLearnError, TrainingContext
from resolvent.training.samples import collect
from resolvent.training.tuning import Choices

_SAMPLE_SHARE = 0.45
_FIT_SHARE = 0.55

_PROBING: Choices = {
    "probes": (4, 2, 8),
    "probe_depth": (3, 1, 6, 1000),
    "margin": (1.0, 0.5, 3.0),
    "reliability": (1000, 1, 2),
}


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Fit a ranker to strong branching, or distil the policy's other brancher into one."""
    return tune_branching(context, _with_ranker(context, base, deadline), DEPTHS, deadline)


def fit_probing(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Add the probes that solve fastest. They always save nodes, but often not their own time."""
    ranked = base if base.brancher else _with_ranker(context, base, deadline)
    once_each = {"probe_depth": 1000, "reliability": 1, "margin": 3.0}
    probing = tune_branching(context, ranked, _PROBING, deadline, once_each)
    if probing is base:
        raise NothingToLearnError("no probes saved the time that they cost")
    return probing


def _with_ranker(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    began = time.time()
    seconds = deadline - time.time()
    teacher = None if isinstance(base.brancher, Ranker) else base.brancher
    features = []
    targets = []
    for model in collect(context, base, teacher, False, began + _SAMPLE_SHARE * seconds):
        for sample in model:
            scores = sample["scores"]
            is_known = np.isfinite(sample["scores"])
            features.append(sample["features"][is_known])
            targets.append(np.exp(scores[is_known] - scores.max()))
    network = fit_classifier(
        np.concatenate(features),
        np.concatenate(targets),
        context.solve_options.seed,
        began + _FIT_SHARE * seconds,
        context.plotter("ranker"),
    )
    return replace(base, brancher=Ranker(**vars(network)), branching=Branching())
