"""`imitation`: a graph network that learns strong branching's choice."""

from collections.abc import Sequence

from resolvent.methods.imitation.brancher import Imitator
from resolvent.nn.graph import Tensor
from resolvent.nn.scoring import GraphNetwork
from resolvent.policy.policy import Policy
from resolvent.training.context import TrainingContext
from resolvent.training.dataset import RATE, SIZES, Dataset, Example, encode, imitate
from resolvent.training.descent import Learner, descend


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Train a graph network on strong branching, and return `base` with it as the brancher."""

    def learn(dataset: Dataset, until: float) -> Imitator:
        network = GraphNetwork(*SIZES.tolist())
        steps = dataset.most_steps
        key = (base.fingerprint, SIZES.tolist())
        weights = descend(
            Learner(network, context, "imitation", key, until, rate=RATE, most_steps=steps),
            lambda: _loss(network, dataset.draw()),
            "cross-entropy",
            lambda: float(_loss(network, dataset.held)),
        )
        return Imitator(SIZES, weights)

    return imitate(context, base, deadline, learn)


def _loss(network: GraphNetwork, examples: Sequence[Example]) -> Tensor:
    candidates, mask, labels, _ = encode(network, examples)
    logits = network.head(candidates)[..., 0].masked_fill(~mask, -1e4).log_softmax(-1)
    return -(labels * logits).sum(-1).mean()
