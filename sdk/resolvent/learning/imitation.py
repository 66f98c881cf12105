"""`imitation`: a graph network that learns strong branching's choice."""

from collections.abc import Sequence

from resolvent.branching.imitator import Imitator
from resolvent.learning.descent import Learner, descend
from resolvent.learning.lessons import RATE, SIZES, Example, Lessons, encode, teach
from resolvent.learning.workshop import Workshop
from resolvent.networks.graph import GraphNetwork, Tensor
from resolvent.policy.policy import Policy


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    def learn(lessons: Lessons, until: float) -> Imitator:
        network = GraphNetwork(*SIZES.tolist())
        steps, key = lessons.most_steps, (base.fingerprint, SIZES.tolist())
        weights = descend(
            Learner(network, workshop, "imitation", key, until, rate=RATE, most_steps=steps),
            lambda: _loss(network, lessons.draw()),
            "cross-entropy",
            lambda: float(_loss(network, lessons.held)),
        )
        return Imitator(SIZES, weights)

    return teach(workshop, base, deadline, learn)


def _loss(network: GraphNetwork, examples: Sequence[Example]) -> Tensor:
    candidates, mask, labels, _ = encode(network, examples)
    logits = network.head(candidates)[..., 0].masked_fill(~mask, -1e4).log_softmax(-1)
    return -(labels * logits).sum(-1).mean()
