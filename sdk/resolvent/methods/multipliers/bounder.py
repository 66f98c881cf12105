"""The bounder that `multipliers` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

from resolvent.arrays import Floats
from resolvent.bounding.lagrangian import Lagrangian, Pace
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import StoredNetwork, inference

CORRECTION = 0.3  # of the plain start, for each unit of the network's output


@dataclass(frozen=True, eq=False, repr=False)
class LearnedMultipliers(StoredNetwork):
    kind: ClassVar[type] = DeepNetwork
    relaxation: str  # the name of the one that it was trained for
    steps: int
    pace: Floats

    def start(self, relaxation: Lagrangian) -> tuple[Floats, Pace] | None:
        if relaxation.name != self.relaxation:
            return None
        with inference():
            corrections = self.network(Batch.of([relaxation.graph()]))[:, 0].numpy()
        return relaxation.plain_start() + CORRECTION * corrections, Pace(*self.pace)
