"""Gumbel search (Danihelka et al. 2022) over imagined depth-first subtrees (Strang 2026, 7.1.4).

It is a pure function of a model, which says what the children of a branching look like.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from resolvent.arrays import Floats

VALUE_SCALE = 0.1  # the c_scale of Gumbel search: how far values may outweigh the prior
_VISIT_SHIFT = 50.0  # its c_visit
_BRANCHABLE = 0.5


class Prediction(NamedTuple):
    """What a model expects of a node."""

    state: Any  # the model's own
    logits: Floats  # (actions,): its policy there
    size: float  # the branchings in its subtree, if it is branched on
    branchability: float = 1.0  # the probability that it is


Model = Callable[[Sequence[tuple[Any, int]]], Sequence[Sequence[Prediction]]]
"""From several (state, action), all at once, to the children of each. Pruned ones may be absent."""


class Plan(NamedTuple):
    """The result of a search."""

    action: int
    logits: Floats  # (actions,): the improved policy
    size: float  # of the subtree after `action`
    visits: dict[int, int]


@dataclass
class _Tree:
    """An imagined subtree. The last of its open nodes is the one to branch on."""

    open: tuple[Prediction, ...]  # each one's branchability includes its ancestors'
    settled: float  # branchings made, and those expected under nodes that are unlikely to be open
    successors: dict[int, "_Tree"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0  # of the estimates that were backed up through here

    @property
    def estimate(self) -> float:
        """The branchings made so far, plus those expected under the open nodes."""
        return self.settled + sum(node.branchability * node.size for node in self.open)

    def after(self, children: Sequence[Prediction]) -> "_Tree":
        """The subtree once its next node has these children."""
        parent = self.open[-1]
        settled = self.settled
        opened = []
        for child in sorted(children, key=lambda child: child.size):  # the larger is visited first
            probability = parent.branchability * child.branchability
            if child.branchability > _BRANCHABLE:
                opened.append(child._replace(branchability=probability))
            else:
                settled += probability * child.size
        return _Tree((*self.open[:-1], *opened), settled + parent.branchability)

    @property
    def size(self) -> float:
        """The mean of the estimates that were backed up through here."""
        return self.total / self.visits

    def improved_logits(
        self, value_scale: float = VALUE_SCALE, sizes: Floats | None = None
    ) -> Floats:
        """The prior plus the completed Q-values: an untried action is as good as the mean one."""
        logits = self.open[-1].logits
        if not self.successors:
            return logits
        tried = list(self.successors)
        trees = self.successors.values()
        sizes = np.array([tree.size for tree in trees]) if sizes is None else sizes[tried]
        q_values = (sizes.max() - sizes) / max(np.ptp(sizes), 1e-9)
        completed = np.full(len(logits), softmax(logits[tried]) @ q_values)
        completed[tried] = q_values
        most_visits = max(tree.visits for tree in trees)
        return logits + (_VISIT_SHIFT + most_visits) * value_scale * completed

    def neglected_action(self) -> int:
        """The one whose share of the visits is furthest below the improved policy."""
        shortfall = softmax(self.improved_logits())
        for action, tree in self.successors.items():
            shortfall[action] -= tree.visits / self.visits
        return int(shortfall.argmax())


def search(
    root: Prediction,
    model: Model,
    simulations: int,
    *,
    noise: Floats | float = 0.0,
    width: int = 10,
    value_scale: float = VALUE_SCALE,
) -> Plan:
    """Spend the simulations on the `width` best of logits plus `noise`, by sequential halving.

    Gumbel noise makes that a sample without replacement; none makes the search deterministic.
    """
    tree = _Tree((root,), 0.0)
    alive = np.argsort(-(root.logits + noise), kind="stable")[: max(1, min(width, simulations))]
    phases = math.ceil(math.log2(len(alive)))
    left = simulations
    sizes = np.full(len(root.logits), root.size)
    for phases_left in range(phases, 0, -1):
        visits_each = max(1, left // (phases_left * len(alive))) if left >= len(alive) else 0
        for _ in range(visits_each):
            _simulate(tree, alive.tolist(), model)
            left -= len(alive)
        # A model's bias grows with depth. Survivors keep their level against those they beat.
        deeper = np.array([tree.successors[action].size for action in alive])
        sizes[alive] = deeper * sizes[alive].mean() / deeper.mean()
        scores = tree.improved_logits(value_scale, sizes) + noise
        ranks = np.argsort(-scores[alive], kind="stable")
        alive = alive[ranks[: math.ceil(len(alive) / 2)]]
    action = int(alive[0])
    visits = {action: successor.visits for action, successor in tree.successors.items()}
    size = tree.successors[action].size if visits else root.size
    return Plan(action, tree.improved_logits(value_scale, sizes), size, visits)


def _simulate(root: _Tree, actions: list[int], model: Model) -> None:
    """One simulation under each action. Their paths are disjoint, so the model is called once."""
    paths = []
    frontier = []
    for action in actions:
        path = [root]
        while action in path[-1].successors:
            path.append(path[-1].successors[action])
            if not path[-1].open:
                break
            action = path[-1].neglected_action()
        else:
            frontier.append((path, action))
        paths.append(path)
    moves = [(path[-1].open[-1].state, action) for path, action in frontier]
    for (path, action), children in zip(frontier, model(moves) if moves else (), strict=True):
        path[-1].successors[action] = path[-1].after(children)
        path.append(path[-1].successors[action])
    for path in paths:
        estimate = path[-1].estimate
        for tree in path:
            tree.visits += 1
            tree.total += estimate
