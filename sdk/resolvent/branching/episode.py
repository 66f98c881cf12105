"""One branch-and-bound run as an episode of the BBMDP (Strang 2026, chapter 5)."""

from dataclasses import dataclass, field
from typing import Any

import pyscipopt
from pyscipopt import SCIP_EVENTTYPE

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.rules import Attaching, Brancher


@dataclass
class TreeNode:
    """One node of a recorded tree."""

    parent: int | None
    depth: int
    visit: int | None = None  # its place in the order of visits; None if pruned before any
    children: tuple[int, ...] = ()
    action: int | None = None  # the favourite candidate, if the brancher was asked here
    observation: Any = None
    size: int = 0  # the visited nodes of its subtree, itself included


@dataclass
class Episode:
    """The tree by SCIP's node numbers, parents first. It is empty if presolve sufficed."""

    nodes: dict[int, TreeNode] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """The number of nodes that the solver visited."""
        return next(iter(self.nodes.values())).size if self.nodes else 0

    def count_subtrees(self) -> None:
        """Set each node's `size`, once the solve is over."""
        for node in reversed(self.nodes.values()):
            node.size = (node.visit is not None) + sum(self.nodes[k].size for k in node.children)


class Recorder(pyscipopt.Eventhdlr):
    """Stands in for a brancher, and follows the tree whichever rule branches."""

    def __init__(self, brancher: Brancher | None, observe: Any, depth_first: bool) -> None:
        self.episode = Episode()
        self._brancher = brancher
        self._observe = observe
        self._depth_first = depth_first
        self._visits = 0

    def attach(self, model: Any) -> None:
        """Have SCIP report its nodes here, and keep to one tree."""
        model.setParam("presolving/maxrestarts", 0)  # a restart would begin another tree
        if self._depth_first:
            model.setParam("nodeselection/dfs/stdpriority", 10**8)
        model.includeEventhdlr(self, "recorder", "follows the tree")
        if isinstance(self._brancher, Attaching):
            self._brancher.attach(model)

    def score(self, node: Node) -> Floats | None:
        """Ask the brancher, and record its choice and the node's observation."""
        scores = self._brancher.score(node) if self._brancher else None
        entry = self.episode.nodes[node.model.getCurrentNode().getNumber()]
        entry.action = None if scores is None else int(scores.argmax())
        entry.observation = self._observe(node) if self._observe else None
        return scores

    def eventinit(self) -> None:
        """Subscribe to the events that shape the tree. SCIP calls this."""
        self.model.catchEvent(SCIP_EVENTTYPE.NODEFOCUSED, self)
        self.model.catchEvent(SCIP_EVENTTYPE.NODEBRANCHED, self)

    def eventexec(self, event: Any) -> None:
        """Record a visit or a branching. SCIP calls this."""
        number = event.getNode().getNumber()
        nodes = self.episode.nodes
        entry = nodes.setdefault(number, TreeNode(None, 0))
        if event.getType() == SCIP_EVENTTYPE.NODEFOCUSED:
            entry.visit = self._visits
            self._visits += 1
        else:
            entry.children = tuple(child.getNumber() for child in self.model.getChildren())
            nodes |= {child: TreeNode(number, entry.depth + 1) for child in entry.children}
