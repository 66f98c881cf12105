"""PlanB&B's loss: the model is unrolled along the branchings that were really made (equation 7.2).

Beside policy, value, branchability and consistency, it has a term for the children's dual bounds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit, softmax

from resolvent.arrays import Floats, Ints
from resolvent.branching.observation import Observation
from resolvent.methods.planbb.network import Child, PlanNetwork
from resolvent.nn import histogram
from resolvent.nn.agent import Latent, inputs_of
from resolvent.nn.batch import Batch
from resolvent.nn.graph import Tensor, nn, torch
from resolvent.training.rollouts import UNKNOWN, Rollout, Step, depth_first

_PROBES = 2  # of a step's, in one update
_SHARES = (0.001, 0.95)  # what a branchable child's share of the gap is clipped to
_IMAGINED = 0.25  # the weight of an imagined node's policy and value, against the real one's


class Trajectory(NamedTuple):
    """A training example: a few successive branchings under one node of a rollout."""

    rollout: Rollout
    places: list[int]  # the branchings to unroll, in order
    sizes: dict[int, float]  # the rollout's value targets

    @property
    def step(self) -> Step:
        """Its first branching."""
        return self.rollout[self.places[0]]


def trajectories(rollout: Rollout, unroll: int, steps: int) -> list[Trajectory]:
    """A rollout's examples, each `unroll` branchings long.

    A value target is `steps` real branchings, plus the actor's estimates of what is left.
    """
    sizes = {
        place: len(horizon.branched) + sum(rollout[k].estimate for k, _ in horizon.open)
        for place in range(len(rollout))
        if (horizon := depth_first(rollout, place, steps))
    }
    ahead = (depth_first(rollout, place, unroll) for place in sizes)
    return [Trajectory(rollout, [k for k, _ in path.branched], sizes) for path in ahead if path]


class _Node(NamedTuple):
    """A node of an imagined subtree, and what is known of the real one."""

    observation: Observation  # the root's
    step: Step | None = None  # if it was branched on in the rollout
    size: float | None = None
    column: int = 0  # where its latent begins, among all the latents so far
    row: int = 0
    number: int = 0


class _Move(NamedTuple):
    """A branching to imagine, and what it really gave."""

    parent: _Node
    action: int
    shares: Sequence[float]  # down and up: of the gap that the child closes; 1 if it is pruned
    owner: int | None = None  # the trajectory, unless it is a probe
    children: tuple[int, ...] = (UNKNOWN, UNKNOWN)


_Known = dict[tuple[int | None, int], _Node]  # by trajectory and place in its rollout


def unrolled_loss(
    network: PlanNetwork, examples: Sequence[Trajectory], rng: np.random.Generator
) -> Tensor:
    """The mean loss over the examples: at each one's real node, and at those imagined under it."""
    device = network.device
    inputs = inputs_of([example.step.observation for example in examples], device)
    latents = network.represent(inputs)
    roots = [_Node(e.step.observation, e.step, e.sizes[e.places[0]]) for e in examples]
    roots = _placed(roots, 0, 0, 0)
    loss = _prediction_loss(network, latents, inputs.batch, roots, inputs.candidates)
    known: _Known = {(k, e.places[0]): roots[k] for k, e in enumerate(examples)}

    for depth in range(max(len(example.places) for example in examples)):
        moves = [move for k, e in enumerate(examples) if (move := _played(e, k, depth, known))]
        played = len(moves)
        moves += [move for root in roots for move in _probed(root, rng)] if not depth else []
        if not moves:
            break
        batch = Batch.of([move.parent.observation for move in moves], device)
        parents = _gathered(latents, [move.parent for move in moves], batch)
        actions = batch.put(batch.starts[:-1] + [move.action for move in moves])
        for side, child in enumerate(network.branch(parents, actions, batch)):
            shares = np.array([move.shares[side] for move in moves])
            latent = child.gained(batch.put(shares.clip(*_SHARES)))
            nodes = [_child(move, side, examples) for move in moves]
            nodes = _placed(nodes, *map(len, latents[:3]))
            imagined = _prediction_loss(network, latent, batch, nodes, None)
            if not depth:  # deeper ones would each cost a pass, for a term that matters little
                imagined = imagined + _consistency_loss(network, latent, batch, nodes)
            loss = loss + _dynamics_loss(child, shares, batch) + _IMAGINED * imagined
            latents = _extended(latents, latent, nodes[:played])
            for move, node in zip(moves[:played], nodes, strict=False):
                known[move.owner, move.children[side]] = node
    return loss / len(examples)


def _played(example: Trajectory, owner: int, depth: int, known: _Known) -> _Move | None:
    """The next real branching, if there is one and the root's observation holds its column."""
    if depth >= len(example.places) or (owner, example.places[depth]) not in known:
        return None
    rollout = example.rollout
    parent = known[owner, example.places[depth]]
    step = rollout[example.places[depth]]
    root = parent.observation
    (action,) = np.nonzero(root.places == step.observation.places[step.action])
    if not action.size:
        return None
    gap = max(root.objective + root.gap - step.observation.objective, 1e-9)

    def share(child: int) -> float:
        gain = rollout[child].observation.objective - step.observation.objective
        return min(gain / gap, _SHARES[1])

    shares = [share(child) if child >= 0 else 1.0 for child in step.children]
    return _Move(parent, int(action[0]), shares, owner, step.children)


def _probed(root: _Node, rng: np.random.Generator) -> list[_Move]:
    """A few of the other branchings whose LPs were solved at the root."""
    step = root.step
    if step is None or step.probed is None or step.shares is None:
        return []
    drawn = rng.permutation(len(step.probed))[:_PROBES]
    return [_Move(root, int(step.probed[k]), step.shares[:, k].tolist()) for k in drawn]


def _child(move: _Move, side: int, examples: Sequence[Trajectory]) -> _Node:
    place = move.children[side]
    if move.owner is None or place < 0:
        return _Node(move.parent.observation)
    example = examples[move.owner]
    return _Node(move.parent.observation, example.rollout[place], example.sizes.get(place))


def _placed(nodes: list[_Node], column: int, row: int, number: int) -> list[_Node]:
    """The nodes, with the places that their latents take from these on."""
    placed = []
    for k, node in enumerate(nodes):
        placed.append(node._replace(column=column, row=row, number=number + k))
        column += len(node.observation.columns)
        row += len(node.observation.rows)
    return placed


def _gathered(latents: Latent, nodes: list[_Node], batch: Batch) -> Latent:
    """These nodes' latents, out of all so far."""
    places = (
        np.concatenate([node.column + np.arange(len(node.observation.columns)) for node in nodes]),
        np.concatenate([node.row + np.arange(len(node.observation.rows)) for node in nodes]),
        *2 * [np.array([node.number for node in nodes])],
    )
    parts = zip(latents, places, strict=True)
    return Latent(*(part.index_select(0, batch.put(at)) for part, at in parts))


def _extended(latents: Latent, batched: Latent, nodes: list[_Node]) -> Latent:
    """The latents so far, and then those of `nodes`, which are the first in `batched`."""
    columns = sum(len(node.observation.columns) for node in nodes)
    rows = sum(len(node.observation.rows) for node in nodes)
    parts = zip(latents, batched, (columns, rows, len(nodes), len(nodes)), strict=True)
    return Latent(*(torch.cat([old, new[:end]]) for old, new, end in parts))


def _matches(root: Observation, places: Ints) -> tuple[Ints, Ints]:
    """The columns that both hold: where they are in the root's observation, and among `places`."""
    _, in_root, among = np.intersect1d(root.places, places, True, return_indices=True)
    return in_root, among


def _dynamics_loss(child: Child, shares: Floats, batch: Batch) -> Tensor:
    """Branchability and dual bound, summed. A pruned child has no bound to learn."""
    is_open = batch.put(1.0 * (shares < 1 - 1e-6))
    gains = batch.put(logit(shares.clip(*_SHARES)))
    errors = nn.functional.huber_loss(child.gain, gains, reduction="none")
    cross_entropy = nn.functional.binary_cross_entropy_with_logits(
        child.branchability, is_open, reduction="sum"
    )
    return (cross_entropy + errors @ is_open) / 2


def _prediction_loss(
    network: PlanNetwork, latent: Latent, batch: Batch, nodes: list[_Node], legal: Tensor | None
) -> Tensor:
    """Value and policy, summed. An imagined node must learn for itself which actions are legal."""
    weights = batch.put([float(node.size is not None) for node in nodes])
    logs = batch.put([node.size or 1.0 for node in nodes]).log2()
    loss = histogram.cross_entropy(network.size(latent, batch), logs) @ weights

    targets = np.zeros(batch.starts[-1])
    has_target = np.zeros(batch.starts[-1], bool)
    for first, (observation, step, *_) in zip(batch.starts, nodes, strict=False):
        if step is not None and step.logits is not None:
            in_root, among = _matches(observation, step.observation.places[: len(step.logits)])
            targets[first + in_root] = softmax(step.logits)[among]
            has_target[first : first + len(observation.columns)] = True
    labelled = batch.put(has_target)
    columns = labelled.nonzero()[:, 0] if legal is None else legal[labelled[legal]]
    scores = network.scores(latent.columns.index_select(0, columns))
    return loss - batch.put(targets)[columns] @ batch.log_softmax(scores, columns)


def _consistency_loss(
    network: PlanNetwork, latent: Latent, batch: Batch, nodes: list[_Node]
) -> Tensor:
    """SimSiam: each imagined node should predict the representation of the real one."""
    pairs = [(k, node.step.observation) for k, node in enumerate(nodes) if node.step is not None]
    if not pairs:
        return latent.gap.new_zeros(())
    inputs = inputs_of([observation for _, observation in pairs], batch.columns.device)
    imagined = []
    real = []
    for first, (k, observation) in zip(inputs.batch.starts, pairs, strict=False):
        in_root, among = _matches(nodes[k].observation, observation.places)
        imagined.append(batch.starts[k] + in_root)
        real.append(first + among)
    ours = batch.put(np.concatenate(imagined))
    theirs = batch.put(np.concatenate(real))
    with torch.no_grad():
        projected = network.projector(network.represent(inputs).columns[theirs])
    predicted = network.predictor(network.projector(latent.columns.index_select(0, ours)))
    distance = 1 - nn.functional.cosine_similarity(predicted, projected)
    return distance.sum() * len(pairs) / max(len(distance), 1)
