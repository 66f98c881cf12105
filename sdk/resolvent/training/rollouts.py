"""What an actor brings back from one depth-first solve, and the targets that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass

from resolvent.arrays import Floats, Ints
from resolvent.branching.episode import Episode
from resolvent.branching.observation import Observation

# In place of a child.
CLOSED = -1  # it was not branched on
UNKNOWN = -2  # the episode ended first


@dataclass(eq=False)
class Step:
    """One branching."""

    observation: Observation
    action: int
    estimate: float = 1.0  # the actor's own, of `size`
    logits: Floats | None = None  # the policy to learn here
    probed: Ints | None = None  # other candidates, whose children's LPs were solved
    shares: Floats | None = None  # (2, probed): of the gap, which those children closed
    children: tuple[int, ...] = ()  # down and up, as places in the rollout
    order: tuple[int, ...] = ()  # the same, in the order of their visits
    size: int = 1  # the branchings seen in its subtree, itself included


Rollout = list[Step]  # in the order of the solve, so parents come first


def rollout_of(episode: Episode, is_whole: bool) -> Rollout:
    """The branchings of an episode whose observations are Steps, linked to their children."""
    nodes = episode.nodes
    visited = sorted((n.visit, number) for number, n in nodes.items() if n.visit is not None)
    branched = [k for _, k in visited if nodes[k].observation and len(nodes[k].children) == 2]
    places = {number: place for place, number in enumerate(branched)}

    # Only the last node's ancestors can have children that are still open.
    unfinished = set()
    last = None if is_whole or not visited else visited[-1][1]
    while last is not None:
        unfinished.add(last)
        last = nodes[last].parent

    def place(number: int) -> int:
        node = nodes[number]
        is_open = number in unfinished or (node.visit is None and node.parent in unfinished)
        return places.get(number, UNKNOWN if is_open or node.children else CLOSED)

    rollout: Rollout = [nodes[number].observation for number in branched]
    for number, step in zip(reversed(branched), reversed(rollout), strict=True):
        step.children = tuple(map(place, nodes[number].children))
        step.order = tuple(sorted(step.children, key=lambda k: len(rollout) if k < 0 else k))
        step.size = 1 + sum(rollout[k].size for k in step.children if k >= 0)
    return rollout


@dataclass(frozen=True)
class Horizon:
    """A few branchings under a node, and the nodes that they leave open. Each has its depth."""

    branched: list[tuple[int, int]]
    open: list[tuple[int, int]]


def depth_first(rollout: Rollout, start: int, steps: int) -> Horizon | None:
    """The BBMDP's horizon: the next `steps` branchings, or None if the rollout ended first."""
    branched: list[tuple[int, int]] = []
    stack = [(start, 0)]
    while stack and len(branched) < steps:
        branched.append(stack.pop())
        if UNKNOWN in rollout[branched[-1][0]].children:
            return None
        stack += reversed(list(_below(rollout, *branched[-1])))
    return Horizon(branched, stack)


def level_by_level(rollout: Rollout, start: int, steps: int) -> Horizon | None:
    """The TreeMDP's horizon: all branchings down `steps` levels, an order that no solve follows."""
    branched = []
    level = [(start, 0)]
    for _ in range(steps):
        if any(UNKNOWN in rollout[place].children for place, _ in level):
            return None
        branched += level
        level = [child for parent in level for child in _below(rollout, *parent)]
    return Horizon(branched, level)


def _below(rollout: Rollout, place: int, depth: int) -> Iterator[tuple[int, int]]:
    return ((child, depth + 1) for child in rollout[place].order if child >= 0)
