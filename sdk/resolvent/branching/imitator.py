"""The brancher that `imitation` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.networks.graph import Edges, GraphNetwork, StoredNetwork, inference, torch


@dataclass(frozen=True, eq=False, repr=False)
class Imitator(StoredNetwork):
    kind: ClassVar[type] = GraphNetwork

    def score(self, node: Node) -> Floats:
        graph, memo = node.graph, node.snapshot.memo
        if memo.get("matrix") is not graph.matrix:
            memo |= {"matrix": graph.matrix, "edges": Edges.of(graph.matrix)}
        inputs = (graph.columns, graph.rows, node.columns, node.features)
        columns, rows, chosen, extras = map(torch.from_numpy, inputs)
        with inference():
            return self.network(columns, rows, memo["edges"], chosen, extras).numpy()
