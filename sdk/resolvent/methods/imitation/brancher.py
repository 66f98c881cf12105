"""The branchers that `imitation` and `generative` train. They need the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.methods.generative.network import ScoreDiffusion
from resolvent.nn.graph import Edges, GraphNetwork, StoredNetwork, Tensor, inference, torch

_SAMPLES = 8
_CAUTION, _STABILISER = 1.0, 1e-3  # the paper's lambda and delta
_LEAST_SCORE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Imitator(StoredNetwork):
    kind: ClassVar[type] = GraphNetwork

    def score(self, node: Node) -> Floats:
        inputs = _inputs(node)
        with inference():
            return self.network(*inputs).numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Generator(StoredNetwork):
    kind: ClassVar[type] = ScoreDiffusion

    def score(self, node: Node) -> Floats:
        inputs, network = _inputs(node), self.network
        noise = torch.from_numpy(node.rng.standard_normal((_SAMPLES, len(node.values)), "f4"))
        with inference():
            samples = network.sample(network.context(network.encode(*inputs)[None]), noise)
        return confident_scores(samples.numpy())


def confident_scores(samples: Floats) -> Floats:
    """The logarithm of each mean, discounted where samples disagree (equations 21 and 22)."""
    mean = samples.sum(axis=0) / len(samples)  # between two LPs, `mean` and `var` start slowly
    doubt = ((samples - mean) ** 2).sum(axis=0) / (len(samples) * (mean**2 + _STABILISER))
    return np.log(np.maximum(mean, _LEAST_SCORE)) - _CAUTION * doubt


def _inputs(node: Node) -> tuple[Tensor, Tensor, Edges, Tensor, Tensor]:
    graph, memo = node.graph, node.snapshot.memo
    if memo.get("matrix") is not graph.matrix:
        memo |= {"matrix": graph.matrix, "edges": Edges.of(graph.matrix)}
    arrays = (graph.columns, graph.rows, node.columns, node.features)
    columns, rows, chosen, extras = map(torch.from_numpy, arrays)
    return columns, rows, memo["edges"], chosen, extras
