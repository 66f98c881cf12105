"""A replay memory of bounded size, sampled by priority (Schaul et al. 2016)."""

from collections import deque
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.storage import MEGABYTE
from resolvent.training.experience import Game

Example = TypeVar("Example")
_OVERHEAD_BYTES = 4000  # Python's, for one step and its example


class Replay(Generic[Example]):
    """Examples refer to their game, so the oldest game goes as a whole."""

    def __init__(self, megabytes: float, seed: int) -> None:
        self._limit, self._rng = megabytes * MEGABYTE, np.random.default_rng(seed)
        self._games: deque[tuple[int, int]] = deque()  # the examples and the bytes of each
        self.examples: list[Example] = []
        self.priorities: Floats = np.zeros(0)
        self.nbytes = self.added = 0

    def add(self, game: Game, examples: Sequence[Example], priorities: Sequence[float]) -> None:
        nbytes = sum(step.observation.nbytes + _OVERHEAD_BYTES for step in game)
        if not examples or nbytes > self._limit:
            return
        self._games.append((len(examples), nbytes))
        self.nbytes, self.added, dropped = self.nbytes + nbytes, self.added + len(examples), 0
        while self.nbytes > self._limit:
            count, freed = self._games.popleft()
            dropped, self.nbytes = dropped + count, self.nbytes - freed
        self.examples = [*self.examples[dropped:], *examples]
        self.priorities = np.concatenate([self.priorities[dropped:], priorities])

    def sample(self, count: int) -> tuple[Ints, list[Example]]:
        """The places hold until the next `add`."""
        sums = self.priorities.cumsum()
        places = np.searchsorted(sums, self._rng.random(count) * sums[-1])
        return places, [self.examples[k] for k in places]
