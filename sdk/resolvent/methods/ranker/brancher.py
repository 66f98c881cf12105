"""The brancher that `ranker` trains."""

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.nn.dense import DenseNetwork


class Ranker(DenseNetwork):
    """A tiny network on the candidates' cheap features."""

    def score(self, node: Node) -> Floats:
        """The log-odds that each candidate is the best."""
        return self.evaluate(node.features)
