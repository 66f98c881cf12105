"""`ranker` and `probing`: a tiny branching network, and how much LP work to spend beside it."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from resolvent.branching.effort import Branching
from resolvent.branching.rules import Ranker
from resolvent.learning.dense import fit_classifier
from resolvent.learning.samples import collect
from resolvent.learning.tuning import Choices, tune
from resolvent.learning.workshop import NothingToLearnError, Workshop
from resolvent.policy.allowed import CHOICES
from resolvent.policy.policy import Policy

_SAMPLE_SHARE, _FIT_SHARE = 0.45, 0.55

# A cheaper rule makes larger trees affordable, which changes what these are worth.
_JOINT_SETTINGS = ("heuristics/emphasis", "separating/emphasis", "conflict/enable", "lp/pricing")
DEPTHS: Choices = {"depth": (None, 4, 8, 16)}
_PROBING: Choices = {
    "probes": (4, 2, 8),
    "probe_depth": (3, 1, 6, 1000),
    "margin": (1.0, 0.5, 3.0),
    "reliability": (1000, 1, 2),
}


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    """From strong branching or, if the policy has another brancher, distilled from that."""
    return tune_effort(workshop, _with_ranker(workshop, base, deadline), DEPTHS, deadline)


def fit_probing(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    """Chosen by solving time: probes always save nodes, but often not the time that they cost."""
    ranked = base if base.brancher else _with_ranker(workshop, base, deadline)
    once_each = {"probe_depth": 1000, "reliability": 1, "margin": 3.0}
    probing = tune_effort(workshop, ranked, _PROBING, deadline, once_each)
    if probing is base:
        raise NothingToLearnError("no probes saved the time that they cost")
    return probing


def tune_effort(
    workshop: Workshop, base: Policy, efforts: Choices, deadline: float, *tries: dict[str, Any]
) -> Policy:
    """Search the brancher's effort together with the settings that it bears on."""
    allowed = CHOICES[workshop.terms.solver]
    present = {name: base.settings.get(name, allowed[name][0]) for name in _JOINT_SETTINGS}
    choices = {name: tuple(dict.fromkeys((present[name], *allowed[name]))) for name in present}

    def build(values: dict[str, Any]) -> Policy:
        settings = {**base.settings, **{name: values[name] for name in present}}
        return replace(
            base,
            settings={name: value for name, value in settings.items() if value != allowed[name][0]},
            branching=base.branching.model_copy(update={name: values[name] for name in efforts}),
        )

    try:
        return tune(workshop, base, {**efforts, **choices}, build, [{}, *tries], deadline)
    except NothingToLearnError:
        return base


def _with_ranker(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    began, seconds = time.time(), deadline - time.time()
    teacher = None if isinstance(base.brancher, Ranker) else base.brancher
    features, targets = [], []
    for model in collect(workshop, base, teacher, False, began + _SAMPLE_SHARE * seconds):
        for sample in model:
            scores, is_known = sample["scores"], np.isfinite(sample["scores"])
            features.append(sample["features"][is_known])
            targets.append(np.exp(scores[is_known] - scores.max()))
    network = fit_classifier(
        np.concatenate(features),
        np.concatenate(targets),
        workshop.terms.seed,
        began + _FIT_SHARE * seconds,
        workshop.plotter("ranker"),
    )
    return replace(base, brancher=Ranker(**vars(network)), branching=Branching())
