"""`imitation`: a graph network that learns strong branching's choice."""

import time
from collections.abc import Sequence
from dataclasses import replace

from resolvent.branching.effort import Branching
from resolvent.branching.imitator import Imitator
from resolvent.learning.descent import Learner, descend, seeded
from resolvent.learning.lessons import (
    FIT_SHARE,
    RATE,
    SAMPLE_SHARE,
    SIZES,
    Example,
    Lessons,
    encode,
)
from resolvent.learning.ranker import DEPTHS, tune_effort
from resolvent.learning.workshop import Workshop
from resolvent.networks.graph import GraphNetwork, Tensor
from resolvent.policy.policy import Policy


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    began, seconds = time.time(), deadline - time.time()
    lessons = Lessons.collect(workshop, base, began + SAMPLE_SHARE * seconds)
    with seeded(workshop.terms.seed):
        network, until = GraphNetwork(*SIZES.tolist()), began + FIT_SHARE * seconds
        steps, key = lessons.most_steps, (base.fingerprint, SIZES.tolist())
        weights = descend(
            Learner(network, workshop, "imitation", key, until, rate=RATE, most_steps=steps),
            lambda: _loss(network, lessons.draw()),
            "cross-entropy",
            lambda: float(_loss(network, lessons.held)),
        )
    learned = replace(base, brancher=Imitator(SIZES, weights), branching=Branching())
    return tune_effort(workshop, learned, DEPTHS, deadline)


def _loss(network: GraphNetwork, examples: Sequence[Example]) -> Tensor:
    candidates, mask, labels, _ = encode(network, examples)
    logits = network.head(candidates)[..., 0].masked_fill(~mask, -1e4).log_softmax(-1)
    return -(labels * logits).sum(-1).mean()
