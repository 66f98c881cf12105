"""The brancher that `imitation` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.nn.graph import StoredNetwork, inference
from resolvent.nn.scoring import GraphNetwork, node_inputs


@dataclass(frozen=True, eq=False, repr=False)
class Imitator(StoredNetwork):
    """A graph network that has learned strong branching's choice."""

    kind: ClassVar[type] = GraphNetwork

    def score(self, node: Node) -> Floats:
        """The logit that each candidate is strong branching's choice."""
        inputs = node_inputs(node)
        with inference():
            return self.network(*inputs).numpy()
