"""The brancher that `dqn` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

from resolvent.methods.dqn.network import QNetwork
from resolvent.nn.agent import Agent


@dataclass(frozen=True, eq=False, repr=False)
class QAgent(Agent):
    """Branches on the candidate with the best Q-value."""

    kind: ClassVar[type] = QNetwork
