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

TRUST = 0.1  # how far values may outweigh the prior
_VISIT_SHIFT = 50.0
_BRANCHABLE = 0.5


class Outlook(NamedTuple):
    """What a model expects of a node."""

    state: Any  # the model's own
    logits: Floats  # (actions,): its policy there
    size: float  # the branchings in its subtree, if it is branched on
    chance: float = 1.0  # that it is


Model = Callable[[Sequence[tuple[Any, int]]], Sequence[Sequence[Outlook]]]
"""From several (state, action), all at once, to the children of each. Pruned ones may be absent."""


class Plan(NamedTuple):
    action: int
    logits: Floats  # (actions,): the improved policy
    size: float  # of the subtree after `action`
    visits: dict[int, int]


@dataclass
class _Tree:
    """An imagined subtree. The last of its open nodes is the one to branch on."""

    open: tuple[Outlook, ...]  # each one's chance includes those of its ancestors
    settled: float  # branchings made, and those expected under nodes that are unlikely to be open
    successors: dict[int, "_Tree"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0  # of the estimates that were backed up through here

    @property
    def estimate(self) -> float:
        return self.settled + sum(node.chance * node.size for node in self.open)

    def after(self, children: Sequence[Outlook]) -> "_Tree":
        parent, settled, opened = self.open[-1], self.settled, []
        for child in sorted(children, key=lambda child: child.size):  # the larger is visited first
            if child.chance > _BRANCHABLE:
                opened.append(child._replace(chance=parent.chance * child.chance))
            else:
                settled += parent.chance * child.chance * child.size
        return _Tree((*self.open[:-1], *opened), settled + parent.chance)

    @property
    def size(self) -> float:
        return self.total / self.visits

    def improved_logits(self, trust: float = TRUST, sizes: Floats | None = None) -> Floats:
        """The prior plus the completed Q-values: an untried action is as good as the mean one."""
        logits = self.open[-1].logits
        if not self.successors:
            return logits
        tried, trees = list(self.successors), self.successors.values()
        sizes = np.array([tree.size for tree in trees]) if sizes is None else sizes[tried]
        merits = (sizes.max() - sizes) / max(np.ptp(sizes), 1e-9)
        completed = np.full(len(logits), softmax(logits[tried]) @ merits)
        completed[tried] = merits
        return logits + (_VISIT_SHIFT + max(tree.visits for tree in trees)) * trust * completed

    def neglected_action(self) -> int:
        """The one whose share of the visits is furthest below the improved policy."""
        shortfall = softmax(self.improved_logits())
        for action, tree in self.successors.items():
            shortfall[action] -= tree.visits / self.visits
        return int(shortfall.argmax())


def search(
    root: Outlook,
    model: Model,
    simulations: int,
    *,
    noise: Floats | float = 0.0,
    width: int = 10,
    trust: float = TRUST,
) -> Plan:
    """Spend the simulations on the `width` best of logits plus `noise`, by sequential halving.

    Gumbel noise makes that a sample without replacement; none makes the search deterministic.
    """
    tree = _Tree((root,), 0.0)
    alive = np.argsort(-(root.logits + noise), kind="stable")[: max(1, min(width, simulations))]
    phases, left = math.ceil(math.log2(len(alive))), simulations
    sizes = np.full(len(root.logits), root.size)
    for phases_left in range(phases, 0, -1):
        for _ in range(max(1, left // (phases_left * len(alive))) if left >= len(alive) else 0):
            _simulate(tree, alive.tolist(), model)
            left -= len(alive)
        # A model's bias grows with depth. Survivors keep their level against those they beat.
        deeper = np.array([tree.successors[action].size for action in alive])
        sizes[alive] = deeper * sizes[alive].mean() / deeper.mean()
        ranks = np.argsort(-(tree.improved_logits(trust, sizes) + noise)[alive], kind="stable")
        alive = alive[ranks[: math.ceil(len(alive) / 2)]]
    action = int(alive[0])
    visits = {action: successor.visits for action, successor in tree.successors.items()}
    size = tree.successors[action].size if visits else root.size
    return Plan(action, tree.improved_logits(trust, sizes), size, visits)


def _simulate(root: _Tree, actions: list[int], model: Model) -> None:
    """One simulation under each action. Their paths are disjoint, so the model is called once."""
    paths, frontier = [], []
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
