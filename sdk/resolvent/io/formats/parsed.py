"""What the readers of both formats share."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import sparray

from resolvent.arrays import Bools, Floats, Ints
from resolvent.errors import InputError

# Unicode's private characters stand in for those that a parser would trip on in a name.
_STAND_INS = {code: 0xE000 + code for code in range(128)}
_ORIGINALS = {stand_in: code for code, stand_in in _STAND_INS.items()}


@dataclass
class Parsed:
    """The arguments of `Problem.from_arrays`, while a reader completes them."""

    cost: Floats
    matrix: sparray
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    semi: Bools
    offset: float
    maximize: bool
    names: list[str]
    row_names: list[str]

    def make_binary(self, columns: Ints | list[int]) -> None:
        """Keep these columns within 0 and 1, and within any tighter bounds that they have."""
        self.lower[columns] = np.maximum(self.lower[columns], 0)
        self.upper[columns] = np.minimum(self.upper[columns], 1)

    def unmask_names(self) -> None:
        """Give the rows and columns the names that they have in the file."""
        self.names = list(map(unmasked, self.names))
        self.row_names = list(map(unmasked, self.row_names))


def masked(name: str) -> str:
    """The name in characters that mean nothing to a parser."""
    return name.translate(_STAND_INS)


def unmasked(text: str) -> str:
    """The text with its masked names restored."""
    return text if text.isascii() else text.translate(_ORIGINALS)


def unsupported(what: str) -> InputError:
    """The refusal of a part of a file that a Problem cannot hold."""
    return InputError(f"the model has {what}, which Resolvent does not support")
