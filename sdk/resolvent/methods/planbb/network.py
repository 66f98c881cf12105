"""PlanB&B's networks: representation, prediction, and dynamics for each child (section 7.1.3)."""

from collections.abc import Callable
from typing import NamedTuple

from resolvent.nn.agent import AgentNetwork, Latent, head
from resolvent.nn.batch import Batch
from resolvent.nn.deep import Round
from resolvent.nn.graph import Tensor, nn, torch

_PROJECTION = 16
_FAINT_GAIN = 0.1  # of a usual one


class Child(NamedTuple):
    """One imagined child of each node in a batch."""

    latent: Latent  # with the gap and the size of its parent, until `gained` is applied
    branchability: Tensor  # (graphs,): the logit that it will be branched on
    gain: Tensor  # (graphs,): if so, the logit of the share of the gap that its bound closes
    shrink: Callable[[Tensor], Tensor]  # from its gain, in usual gains, to its size's fall in bins

    def gained(self, share: Tensor) -> Latent:
        """The child's latent once its bound has closed this share of the gap."""
        _, _, gap, shrinkage = self.latent
        return self.latent._replace(
            gap=gap * (1 - share[:, None]),
            shrinkage=shrinkage + self.shrink(share[:, None] * gap[:, 1:]),
        )


class _Transition(nn.Module):
    """Imagines one of the two children, with its branchability and its dual bound."""

    def __init__(self, width: int, head_width: int) -> None:
        super().__init__()
        self.embed_action = head(width, width, width)
        self.round = Round(width)
        self.output = nn.Linear(width, width)
        self.head = head(3 * width + 2, 2 * head_width, 2)
        self.shrink = head(width + 3, head_width, 1)

    def forward(self, parent: Latent, actions: Tensor, batch: Batch) -> Child:
        marked = parent.columns.index_add(0, actions, self.embed_action(parent.columns[actions]))
        columns, rows = self.round(marked, parent.rows, batch)
        log_gap = parent.log_gap
        summary = [columns[actions], parent.columns[actions], batch.mean(columns), log_gap]
        branchability, gain = self.head(torch.cat(summary, dim=1)).unbind(1)
        change = self.output(columns - parent.columns) / 4
        child = parent._replace(columns=parent.columns + change, rows=(parent.rows + rows) / 2)

        def shrink(gained: Tensor) -> Tensor:
            """Far from the incumbent the gap hardly changes, and the gain must tell directly."""
            usual = (_FAINT_GAIN + gained).log()
            return usual + self.shrink(torch.cat([columns[actions], usual, log_gap], dim=1))

        # The head gives the logarithm of the gain in usual gains, and this makes it a share.
        return Child(child, branchability, gain - 2 * log_gap[:, 1], shrink)


class PlanNetwork(AgentNetwork):
    """An agent's network, with learned dynamics and the two heads of the consistency loss.

    `width` is that of the latents, and `head_width` that of the dynamics' heads.
    """

    def __init__(self, columns: int, rows: int, features: int, width: int, head_width: int) -> None:
        super().__init__(columns, rows, features, width)
        self.down = _Transition(width, head_width)
        self.up = _Transition(width, head_width)
        self.projector = nn.Linear(width, _PROJECTION)
        self.predictor = nn.Sequential(nn.ReLU(), nn.Linear(_PROJECTION, _PROJECTION))

    def branch(self, parent: Latent, actions: Tensor, batch: Batch) -> tuple[Child, Child]:
        """Imagine the children, down and up, of branching on one column of each node."""
        return self.down(parent, actions, batch), self.up(parent, actions, batch)
