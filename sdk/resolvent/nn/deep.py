"""A graph network of several rounds, for answers that depend on more than a column's neighbours."""

from resolvent.nn.batch import Batch
from resolvent.nn.graph import HalfConvolution, Network, Tensor, nn, perceptron


class Round(nn.Module):
    """One round of messages: from columns to rows, and back."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_rows = HalfConvolution(width, nn.Identity())
        self.to_columns = HalfConvolution(width, nn.Identity())

    def forward(self, columns: Tensor, rows: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """The new states of the columns and the rows."""
        to_rows, to_columns = batch.edges
        rows = rows + self.to_rows(columns, rows, to_rows, to_columns)
        return columns + self.to_columns(rows, columns, to_columns, to_rows), rows


class DeepNetwork(Network):
    """Several rounds of messages, and linear heads that give zero until they are trained."""

    def __init__(self, columns: int, rows: int, outputs: int, width: int, rounds: int) -> None:
        super().__init__()
        self.embed_columns = nn.Linear(columns, width)
        self.embed_rows = nn.Linear(rows, width)
        self.rounds = nn.ModuleList(Round(width) for _ in range(rounds))
        self.trunk = perceptron(width, width)
        self.heads = nn.Linear(width, outputs, bias=False)
        nn.init.zeros_(self.heads.weight)

    def forward(self, batch: Batch) -> Tensor:
        """The outputs for each column, as (columns, outputs)."""
        columns = self.embed_columns(batch.columns)
        rows = self.embed_rows(batch.rows)
        for step in self.rounds:
            columns, rows = step(columns, rows, batch)
        return self.heads(self.trunk(columns))
