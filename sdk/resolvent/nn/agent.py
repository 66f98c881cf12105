"""What the reinforcement-learning agents share: a representation, a score head and a value head.

A value is the log2 of the number of branchings in a node's subtree, as a histogram.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.nn import histogram
from resolvent.nn.batch import Batch
from resolvent.nn.deep import Round
from resolvent.nn.graph import Network, StoredNetwork, Tensor, inference, nn, perceptron, torch

_SPREAD = 1.2  # of a size, in bins, until the network knows better


class Inputs(NamedTuple):
    """Several observations as tensors."""

    batch: Batch
    candidates: Tensor  # their places among the batch's columns
    features: Tensor  # (candidates, features)
    gap: Tensor  # (graphs, 2): what the bound must rise by, in usual costs and in usual gains


def inputs_of(observations: Sequence[Observation], device: torch.device | str = "cpu") -> Inputs:
    """Put observations side by side in one batch."""
    batch = Batch.of(observations, device)
    features = [seen.features for seen in observations]
    spans = zip(batch.starts.tolist(), features, strict=False)
    candidates = [np.arange(first, first + len(rows)) for first, rows in spans]
    return Inputs(
        batch,
        batch.put(np.concatenate(candidates)),
        batch.put(np.concatenate(features)),
        batch.put([seen.gap / seen.units for seen in observations]),
    )


def by_observation(scores: Tensor, observations: Sequence[Observation]) -> list[Floats]:
    """Split the scores of a batch's candidates into those of each observation."""
    ends = np.cumsum([len(seen.features) for seen in observations])
    return np.split(scores.cpu().numpy().astype(float), ends[:-1])


class Latent(NamedTuple):
    """The hidden state of each node in a batch."""

    columns: Tensor  # (columns, width)
    rows: Tensor  # (rows, width)
    gap: Tensor  # (graphs, 2)
    shrinkage: Tensor  # (graphs, 1): of an imagined node's size, in bins; zero for a real node

    @property
    def log_gap(self) -> Tensor:
        """Half the logarithm of the gap, which is the scale that the heads take it in."""
        return (self.gap + 1e-6).log() / 2


class AgentNetwork(Network):
    """A representation of the node, a score for each column, and the size of the subtree."""

    def __init__(self, columns: int, rows: int, features: int, width: int) -> None:
        super().__init__()
        self.embed_columns = nn.Linear(columns, width)
        self.embed_rows = nn.Linear(rows, width)
        self.embed_features = perceptron(features, width)
        self.round = Round(width)
        self.score_head = head(width, width, 1)
        self.size_head = head(width + 3, 2 * width, 1 + histogram.BINS)

    def represent(self, inputs: Inputs) -> Latent:
        """The hidden state of real nodes, after one round of messages."""
        batch, candidates, features, gap = inputs
        columns = self.embed_columns(batch.columns)
        columns = columns.index_add(0, candidates, self.embed_features(features))
        columns, rows = self.round(columns, self.embed_rows(batch.rows), batch)
        return Latent(columns, rows, gap, torch.zeros_like(gap[:, :1]))

    def scores(self, columns: Tensor) -> Tensor:
        """A score for branching on each of these latent columns."""
        return self.score_head(columns)[:, 0]

    def size(self, latent: Latent, batch: Batch) -> Tensor:
        """The logits of each subtree's size, as (graphs, bins).

        They centre on a mean that grows with the gap, so even an untrained search seeks gains.
        """
        gains_needed = torch.asinh(latent.gap[:, 1:])
        summary = [batch.mean(latent.columns), latent.log_gap, gains_needed]
        output = self.size_head(torch.cat(summary, dim=1))
        distance = histogram.centres(output) - gains_needed - output[:, :1] + latent.shrinkage
        return output[:, 1:] - (distance / _SPREAD) ** 2 / 2


@dataclass(frozen=True, eq=False, repr=False)
class Agent(StoredNetwork):
    """A brancher that follows the scores of a stored AgentNetwork."""

    @classmethod
    def sizes_for(cls, width: int) -> Ints:
        """The arguments of a new network with latents of this width."""
        return np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, width])

    def score(self, node: Node) -> Floats:
        """The network's score for each candidate."""
        return self.score_observation(observe_node(node))

    def score_observation(self, observation: Observation) -> Floats:
        """The network's score for each candidate of a node that was observed earlier."""
        with inference():
            columns = self.network.represent(inputs_of([observation])).columns
            return self.network.scores(columns[: len(observation.features)]).numpy().astype(float)


def head(inputs: int, width: int, outputs: int) -> nn.Module:
    """Two hidden layers of this width, and a linear output."""
    return nn.Sequential(perceptron(inputs, width), nn.Linear(width, outputs))
