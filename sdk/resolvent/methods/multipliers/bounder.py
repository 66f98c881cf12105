"""The bounder that `multipliers` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

from resolvent.arrays import Floats
from resolvent.bounding.lagrangian import Lagrangian, StepSchedule
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import StoredNetwork, inference

CORRECTION = 0.3  # of the plain start, for each unit of the network's output


@dataclass(frozen=True, eq=False, repr=False)
class LearnedMultipliers(StoredNetwork):
    """A bounder whose network corrects a relaxation's plain multipliers."""

    kind: ClassVar[type] = DeepNetwork
    relaxation: str  # the name of the one that it was trained for
    steps: int
    pace: Floats  # the fields of a `StepSchedule`

    def start(self, relaxation: Lagrangian) -> tuple[Floats, StepSchedule] | None:
        """The corrected multipliers and the tuned schedule. None for another kind of relaxation."""
        if relaxation.name != self.relaxation:
            return None
        with inference():
            corrections = self.network(Batch.of([relaxation.graph()]))[:, 0].numpy()
        return relaxation.plain_start() + CORRECTION * corrections, StepSchedule(*self.pace)
