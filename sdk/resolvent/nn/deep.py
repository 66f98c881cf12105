"""A graph network of several rounds, for answers that depend on more than a column's neighbours."""

from resolvent.nn.batch import Batch
from resolvent.nn.graph import HalfConvolution, Network, Tensor, nn, perceptron


class Round(nn.Module):
    """Columns speak to rows, and rows answer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_rows, self.to_columns = (HalfConvolution(width, nn.Identity()) for _ in range(2))

    def forward(self, columns: Tensor, rows: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        to_rows, to_columns = batch.edges
        rows = rows + self.to_rows(columns, rows, to_rows, to_columns)
        return columns + self.to_columns(rows, columns, to_columns, to_rows), rows


class DeepNetwork(Network):
    """Gives (columns, outputs), all zero until it is trained."""

    def __init__(self, columns: int, rows: int, outputs: int, width: int, rounds: int) -> None:
        super().__init__()
        self.embed_columns, self.embed_rows = nn.Linear(columns, width), nn.Linear(rows, width)
        self.rounds = nn.ModuleList(Round(width) for _ in range(rounds))
        self.trunk, self.heads = perceptron(width, width), nn.Linear(width, outputs, bias=False)
        nn.init.zeros_(self.heads.weight)

    def forward(self, batch: Batch) -> Tensor:
        columns, rows = self.embed_columns(batch.columns), self.embed_rows(batch.rows)
        for step in self.rounds:
            columns, rows = step(columns, rows, batch)
        return self.heads(self.trunk(columns))
