"""The brancher that `generative` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.methods.generative.network import ScoreDiffusion
from resolvent.nn.graph import StoredNetwork, inference, torch
from resolvent.nn.scoring import node_inputs

_SAMPLES = 8
_CAUTION = 1.0  # the paper's lambda
_STABILISER = 1e-3  # the paper's delta
_LEAST_SCORE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Generator(StoredNetwork):
    """Samples several scores for each candidate, and prefers those that are steadily high."""

    kind: ClassVar[type] = ScoreDiffusion

    def score(self, node: Node) -> Floats:
        """The confident score of each candidate."""
        inputs = node_inputs(node)
        network = self.network
        noise = torch.from_numpy(node.rng.standard_normal((_SAMPLES, len(node.values)), "f4"))
        with inference():
            samples = network.sample(network.context(network.encode(*inputs)[None]), noise)
        return confident_scores(samples.numpy())


def confident_scores(samples: Floats) -> Floats:
    """The logarithm of each mean, discounted where samples disagree (equations 21 and 22)."""
    mean = samples.sum(axis=0) / len(samples)  # between two LPs, `mean` and `var` start slowly
    doubt = ((samples - mean) ** 2).sum(axis=0) / (len(samples) * (mean**2 + _STABILISER))
    return np.log(np.maximum(mean, _LEAST_SCORE)) - _CAUTION * doubt
