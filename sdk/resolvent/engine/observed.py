"""What one solve notices that may help the next."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from resolvent.arrays import Floats, Ints


@dataclass
class Observed:
    """All is in the order of the standard form, and None where no stage came to see it."""

    integers: Floats | None = None  # the best point, with NaN for continuous variables
    pseudocosts: Floats | None = None  # (3, variables): down, up, and how often each was branched
    basis: Ints | None = None  # of the root: a status for each variable, then each row
    multipliers: Floats | None = None  # for each row; NaN unless it couples blocks
    needed_rows: Ints = field(default_factory=lambda: np.zeros(0, int))

    def need(self, rows: Ints) -> None:
        """Note that these rows had a dual or were broken, and so must not be held back."""
        self.needed_rows = np.union1d(self.needed_rows, rows)

    @property
    def seen(self) -> dict[str, np.ndarray]:
        """The fields that are not None."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def with_rest_from(self, other: Self) -> Self:
        """This, and what only another run on the same problem saw."""
        both = type(self)(**(other.seen | self.seen))
        both.need(other.needed_rows)
        return both
