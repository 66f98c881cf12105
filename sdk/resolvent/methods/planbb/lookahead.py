"""The two models that PlanB&B can search: its learned dynamics, and SCIP's probing LPs."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from pyscipopt import SCIP_LPSOLSTAT

from resolvent.branching.node import PROBE_ITERATIONS, Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.methods.planbb.gumbel import Model, Outlook
from resolvent.nn.agents import Inputs, Latent, PlanNetwork
from resolvent.nn.batch import Batch
from resolvent.nn.graph import Tensor, torch
from resolvent.nn.histogram import mean_log


def inputs_of(observations: Sequence[Observation], device: torch.device | str = "cpu") -> Inputs:
    batch = Batch.of(observations, device)
    spans = zip(batch.starts.tolist(), observations, strict=False)
    return Inputs(
        batch,
        batch.put(
            np.concatenate(
                [np.arange(at, at + len(observation.extras)) for at, observation in spans]
            )
        ),
        batch.put(np.concatenate([observation.extras for observation in observations])),
        batch.put([observation.room / observation.units for observation in observations]),
    )


def outlooks(network: PlanNetwork, observations: Sequence[Observation]) -> list[Outlook]:
    """Of real nodes, whose actions are their candidates. Each state is the latent of them all."""
    inputs = inputs_of(observations)
    latent = network.represent(inputs)
    sizes = mean_log(network.size(latent, inputs.batch)).exp2().tolist()
    logits = network.scores(latent.columns[inputs.chosen]).numpy().astype(float)
    ends = np.cumsum([len(observation.extras) for observation in observations])[:-1]
    return [Outlook(latent, *pair) for pair in zip(np.split(logits, ends), sizes, strict=True)]


class Imagination:
    """Every imagined node has the graph of the real one, and any of its columns is an action."""

    def __init__(self, network: PlanNetwork, observation: Observation) -> None:
        self._network, self._observation = network, observation
        self._batches: dict[int, Batch] = {}

    def __call__(self, moves: Sequence[tuple[Latent, int]]) -> list[tuple[Outlook, ...]]:
        states, actions = zip(*moves, strict=True)
        if len(moves) not in self._batches:
            self._batches[len(moves)] = Batch.of([self._observation] * len(moves))
        batch = self._batches[len(moves)]
        parents = Latent(*(torch.cat(parts) for parts in zip(*states, strict=True)))
        children = self._network.branch(parents, batch.put(batch.starts[:-1] + actions), batch)
        sides = (
            self._outlooks(child.gained(child.gain.sigmoid()), child.branchability, batch)
            for child in children
        )
        return list(zip(*sides, strict=True))

    def _outlooks(self, latent: Latent, branchability: Tensor, batch: Batch) -> list[Outlook]:
        count = len(branchability)
        states = map(Latent, *(part.tensor_split(count) for part in latent))
        logits = self._network.scores(latent.columns).view(count, -1).numpy().astype(float)
        sizes = mean_log(self._network.size(latent, batch)).exp2()
        return list(map(Outlook, states, logits, sizes.tolist(), branchability.sigmoid().tolist()))


class Probed(NamedTuple):
    """A node below the real one, as the bounds that lead to it."""

    path: tuple[tuple[Any, float, bool], ...]  # variable, its value, and whether it goes up
    node: Node  # only its candidates are read
    observation: Observation


@contextmanager
def probing(network: PlanNetwork, real: Node) -> Iterator[Model]:
    """The true children: their LPs are solved, and the network judges what it then sees."""
    scip = real.model

    def child(parent: Probed, action: int, is_up: bool) -> Probed | None:
        path = (*parent.path, (parent.node.variables[action], parent.node.values[action], is_up))
        scip.backtrackProbing(0)
        scip.newProbingNode()
        for variable, value, goes_up in path:
            if goes_up:
                scip.chgVarLbProbing(variable, math.ceil(value))
            else:
                scip.chgVarUbProbing(variable, math.floor(value))
        has_failed, is_pruned = scip.solveProbingLP(PROBE_ITERATIONS)
        if is_pruned:
            return None
        if has_failed or scip.getLPSolstat() != SCIP_LPSOLSTAT.OPTIMAL:
            return parent  # as if the branching had done nothing
        node = Node(scip, real.snapshot, real.rng, real.effort)
        return Probed(path, node, observe_node(node)) if len(node.values) else None

    def model(moves: Sequence[tuple[Probed, int]]) -> list[list[Outlook]]:
        pairs = [[c for up in (False, True) if (c := child(*move, up))] for move in moves]
        observations = [state.observation for pair in pairs for state in pair]
        seen = iter(outlooks(network, observations) if observations else ())
        return [[next(seen)._replace(state=state) for state in pair] for pair in pairs]

    scip.startProbing()
    try:
        yield model
    finally:
        scip.endProbing()
