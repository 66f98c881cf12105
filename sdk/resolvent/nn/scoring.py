"""The graph network of Gasse et al. (2019), which scores a node's candidates from its whole LP."""

from resolvent.branching.node import Node
from resolvent.nn.graph import Edges, HalfConvolution, Network, Tensor, nn, perceptron, torch


class GraphNetwork(Network):
    """Columns send messages to rows, rows send them back, and a head scores the candidates."""

    def __init__(self, columns: int, rows: int, features: int, width: int) -> None:
        super().__init__()
        self.embed_columns = perceptron(columns, width)
        self.embed_rows = perceptron(rows, width)
        self.to_rows = HalfConvolution(width)
        self.to_columns = HalfConvolution(width)
        self.head = nn.Sequential(perceptron(width + features, 2 * width), nn.Linear(2 * width, 1))

    def forward(
        self, columns: Tensor, rows: Tensor, edges: Edges, candidates: Tensor, features: Tensor
    ) -> Tensor:
        """A score for each candidate."""
        return self.head(self.encode(columns, rows, edges, candidates, features))[:, 0]

    def encode(
        self, columns: Tensor, rows: Tensor, edges: Edges, candidates: Tensor, features: Tensor
    ) -> Tensor:
        """Each candidate's embedding beside its cheap features: (candidates, width + features)."""
        columns = self.embed_columns(columns)
        rows = self.to_rows(columns, self.embed_rows(rows), edges.to_rows, edges.to_columns)
        columns = self.to_columns(rows, columns, edges.to_columns, edges.to_rows, candidates)
        return torch.cat([columns, torch.asinh(features)], dim=1)


def node_inputs(node: Node) -> tuple[Tensor, Tensor, Edges, Tensor, Tensor]:
    """A GraphNetwork's arguments for one node. The edges are kept while the rows stay the same."""
    graph = node.graph
    memo = node.snapshot.memo
    if memo.get("matrix") is not graph.matrix:
        memo |= {"matrix": graph.matrix, "edges": Edges.of(graph.matrix)}
    arrays = (graph.columns, graph.rows, node.columns, node.features)
    columns, rows, candidates, features = map(torch.from_numpy, arrays)
    return columns, rows, memo["edges"], candidates, features
