"""The networks of DQN-BBMDP and PlanB&B (Strang 2026, chapters 5 and 7).

Sizes are the log2 of the number of branchings in a node's subtree, as histograms.
"""

from collections.abc import Callable
from typing import NamedTuple

from resolvent.nn import histogram
from resolvent.nn.batch import Batch
from resolvent.nn.deep import Round
from resolvent.nn.graph import Network, Tensor, nn, perceptron, torch

_PROJECTION = 16
_FAINT_GAIN = 0.1  # of a usual one
_SPREAD = 1.2  # of a size, in bins, until the network knows better


class Inputs(NamedTuple):
    batch: Batch
    chosen: Tensor  # the candidates' places among the batch's columns
    extras: Tensor  # (candidates, features)
    room: Tensor  # (graphs, 2): what the bound must rise by, in two units


class Latent(NamedTuple):
    columns: Tensor
    rows: Tensor
    room: Tensor
    shrinkage: Tensor  # (graphs, 1): of an imagined node's size, in bins


class Child(NamedTuple):
    latent: Latent  # with the room and the size of its parent, until `gained` is applied
    branchability: Tensor  # (graphs,): the logit that it will be branched on
    gain: Tensor  # (graphs,): if so, the logit of the share of the room that its bound closes
    shrink: Callable[[Tensor], Tensor | float]  # from its gain, in usual gains

    def gained(self, share: Tensor) -> Latent:
        _, _, room, shrinkage = self.latent
        return self.latent._replace(
            room=room * (1 - share[:, None]),
            shrinkage=shrinkage + self.shrink(share[:, None] * room[:, 1:]),
        )


class _Agent(Network):
    """A representation of the node, a score for each column, and the size of the subtree."""

    def __init__(self, columns: int, rows: int, extras: int, width: int) -> None:
        super().__init__()
        self.embed_columns, self.embed_rows = nn.Linear(columns, width), nn.Linear(rows, width)
        self.embed_extras, self.round = perceptron(extras, width), Round(width)
        self.score_head = _head(width, width, 1)
        self.size_head = _head(width + 3, 2 * width, 1 + histogram.BINS)

    def represent(self, inputs: Inputs) -> Latent:
        batch, chosen, extras, room = inputs
        columns = self.embed_columns(batch.columns).index_add(0, chosen, self.embed_extras(extras))
        columns, rows = self.round(columns, self.embed_rows(batch.rows), batch)
        return Latent(columns, rows, room, torch.zeros_like(room[:, :1]))

    def scores(self, columns: Tensor) -> Tensor:
        return self.score_head(columns)[:, 0]

    def size(self, latent: Latent, batch: Batch) -> Tensor:
        """Around a mean that grows with the room, so that even an untrained search seeks gains."""
        gains_needed = torch.asinh(latent.room[:, 1:])
        measures = [(latent.room + 1e-6).log() / 2, gains_needed]
        output = self.size_head(torch.cat([batch.mean(latent.columns), *measures], dim=1))
        distance = histogram.centres(output) - gains_needed - output[:, :1] + latent.shrinkage
        return output[:, 1:] - (distance / _SPREAD) ** 2 / 2


class QNetwork(_Agent):
    """An action's histogram is the node's, tilted by the action's score: a duelling network."""

    def tilted(self, size: Tensor, scores: Tensor) -> Tensor:
        return size - scores[:, None] * histogram.centres(size)


class _Transition(nn.Module):
    """Imagines one of the two children, with its branchability and its dual bound."""

    def __init__(self, width: int, shrink_width: int) -> None:
        super().__init__()
        self.embed_action, self.round = _head(width, width, width), Round(width)
        self.output = nn.Linear(width, width)
        self.head = _head(3 * width + 2, 2 * width, 2)
        self.shrink = _head(width + 3, shrink_width, 1) if shrink_width else None

    def forward(self, parent: Latent, actions: Tensor, batch: Batch) -> Child:
        marked = parent.columns.index_add(0, actions, self.embed_action(parent.columns[actions]))
        columns, rows = self.round(marked, parent.rows, batch)
        room = (parent.room + 1e-6).log() / 2
        summary = [columns[actions], parent.columns[actions], batch.mean(columns), room]
        branchability, gain = self.head(torch.cat(summary, dim=1)).unbind(1)
        change = self.output(columns - parent.columns) / 4
        child = parent._replace(columns=parent.columns + change, rows=(parent.rows + rows) / 2)
        if (correction := self.shrink) is None:
            return Child(child, branchability, gain, lambda _: 0.0)

        def shrink(gained: Tensor) -> Tensor:
            """Far from the incumbent the room hardly changes, and the gain must tell directly."""
            usual = (_FAINT_GAIN + gained).log()
            return usual + correction(torch.cat([columns[actions], usual, room], dim=1))

        return Child(child, branchability, gain - 2 * room[:, 1], shrink)


class PlanNetwork(_Agent):
    def __init__(
        self, columns: int, rows: int, extras: int, width: int, shrink_width: int = 0
    ) -> None:
        super().__init__(columns, rows, extras, width)
        self.down, self.up = (_Transition(width, shrink_width) for _ in range(2))
        self.project = nn.Linear(width, _PROJECTION)
        self.anticipate = nn.Sequential(nn.ReLU(), nn.Linear(_PROJECTION, _PROJECTION))

    def branch(self, parent: Latent, actions: Tensor, batch: Batch) -> tuple[Child, Child]:
        return self.down(parent, actions, batch), self.up(parent, actions, batch)


def _head(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(perceptron(inputs, width), nn.Linear(width, outputs))
