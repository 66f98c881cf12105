"""The two models that PlanB&B can search: its learned dynamics, and SCIP's probing LPs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from resolvent.branching.gumbel import Prediction
from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.branching.probing import Branch, probe_path
from resolvent.methods.planbb.network import Child, PlanNetwork
from resolvent.nn.agent import Latent, by_observation, inputs_of
from resolvent.nn.batch import Batch
from resolvent.nn.graph import torch
from resolvent.nn.histogram import mean_log


def predictions(network: PlanNetwork, observations: Sequence[Observation]) -> list[Prediction]:
    """The policy and value at real nodes, whose actions are their candidates.

    Each one's state is the latent of them all.
    """
    inputs = inputs_of(observations)
    latent = network.represent(inputs)
    sizes = mean_log(network.size(latent, inputs.batch)).exp2().tolist()
    logits = by_observation(network.scores(latent.columns[inputs.candidates]), observations)
    return [Prediction(latent, *pair) for pair in zip(logits, sizes, strict=True)]


class LearnedModel:
    """Imagines children. Each has the graph of the real node, and any column is an action."""

    def __init__(self, network: PlanNetwork, observation: Observation) -> None:
        self._network = network
        self._observation = observation
        self._batches: dict[int, Batch] = {}  # by the number of copies of the graph

    def __call__(self, moves: Sequence[tuple[Latent, int]]) -> list[tuple[Prediction, ...]]:
        """Both children of each (state, action)."""
        states, actions = zip(*moves, strict=True)
        if len(moves) not in self._batches:
            self._batches[len(moves)] = Batch.of([self._observation] * len(moves))
        batch = self._batches[len(moves)]
        parents = Latent(*(torch.cat(parts) for parts in zip(*states, strict=True)))
        children = self._network.branch(parents, batch.put(batch.starts[:-1] + actions), batch)
        return list(zip(*(self._predictions(child, batch) for child in children), strict=True))

    def _predictions(self, child: Child, batch: Batch) -> list[Prediction]:
        latent = child.gained(child.gain.sigmoid())
        states = map(Latent, *(part.tensor_split(batch.graph_count) for part in latent))
        logits = (
            self._network.scores(latent.columns).view(batch.graph_count, -1).numpy().astype(float)
        )
        sizes = mean_log(self._network.size(latent, batch)).exp2().tolist()
        return list(map(Prediction, states, logits, sizes, child.branchability.sigmoid().tolist()))


class ProbedNode(NamedTuple):
    """A node below the real one, with the branches that lead to it."""

    path: tuple[Branch, ...]
    node: Node  # its LP is gone, and only its candidates are left
    observation: Observation


class ExactModel:
    """Solves the children's real LPs, for the network to assess. It needs `probing_mode`."""

    def __init__(self, network: PlanNetwork) -> None:
        self._network = network

    def __call__(self, moves: Sequence[tuple[ProbedNode, int]]) -> list[list[Prediction]]:
        """The children of each (state, action) that would be branched on."""
        pairs = [[c for is_up in (False, True) if (c := _child(*move, is_up))] for move in moves]
        observations = [state.observation for pair in pairs for state in pair]
        predicted = iter(predictions(self._network, observations) if observations else ())
        return [[next(predicted)._replace(state=state) for state in pair] for pair in pairs]


def _child(parent: ProbedNode, action: int, is_up: bool) -> ProbedNode | None:
    """None if it is pruned, or has no fractional variable."""
    above = parent.node
    path = (*parent.path, Branch(above.variables[action], above.values[action], is_up))
    bound = probe_path(above.model, path)
    if bound is None:
        return parent  # as if the branching had done nothing
    if bound == math.inf:
        return None
    node = Node(above.model, above.snapshot, above.rng, above.options)
    return ProbedNode(path, node, observe_node(node)) if len(node.values) else None
