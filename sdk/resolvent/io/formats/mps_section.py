"""The lines of an MPS section as arrays of words, which are far quicker to read than lines."""

import math
from collections.abc import Iterator, Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from resolvent.arrays import Bools, Floats, Ints
from resolvent.errors import InputError

Words = NDArray[np.object_]
PIECE = 2**17  # characters, whose words fit in a processor's cache
UNKNOWN = -(2**31)  # in place of a name's number
_LINE_END = "\x7f"  # a word that no file has


def pieces(body: str) -> Iterator[str]:
    """A long section, cut between lines."""
    start = 0
    while (end := body.find("\n", start + PIECE)) >= 0:
        yield body[start:end]
        start = end
    yield body[start:]


class Section:
    """A section's words, with the place of each line's first word and the number that it has."""

    def __init__(self, title: str, body: str, lengths: list[int]) -> None:
        words = f"\n{body}\n".replace("\n", f" {_LINE_END} ").split()
        self.title = title
        self.words = np.fromiter(words, object, len(words))
        ends = np.flatnonzero(self.words == _LINE_END)
        is_filled = np.diff(ends) > 1
        self.starts = ends[:-1][is_filled] + 1
        self.lengths = ends[1:][is_filled] - self.starts
        is_allowed = np.equal.outer(lengths, self.lengths).any(axis=0)
        allowed = " or ".join(map(str, lengths))
        self.refuse(self.starts[~is_allowed], f"must have {allowed} fields")

    def refuse(self, places: Ints, cause: str) -> None:
        """Refuse the line of the first of these words, if any. `{}` in `cause` is that word."""
        for place in places:
            line = self.starts.searchsorted(place, "right") - 1
            words = self.words[self.starts[line] :][: self.lengths[line]]
            cause = cause.format(self.words[place][:40])
            raise InputError(f'"{" ".join(words)[:100]}" in {self.title} {cause}')

    def pairs(self) -> tuple[Ints, Ints]:
        """The line and place of each pair `row value`. A line has one or two, after any name."""
        lines = np.repeat(np.arange(len(self.starts)), self.lengths // 2)
        is_second = np.diff(lines, prepend=-1) == 0
        return lines, (self.starts + self.lengths % 2)[lines] + 2 * is_second

    def in_first_set(self, places: Ints, is_named: Bools) -> Bools:
        """Which lines are of the first set. A line that names none continues the set above it."""
        sets = self.words[places[is_named]]
        return np.r_[True, sets == sets[:1]][np.cumsum(is_named)]

    def look_up(self, places: Ints, known: Mapping[str, int]) -> Ints:
        """The numbers that these words have in `known`, or UNKNOWN."""
        found = map(known.get, self.words[places].tolist(), repeat(UNKNOWN))
        return np.fromiter(found, np.int64, len(places))

    def numbers(self, places: Ints, known: Mapping[str, int], cause: str) -> Ints:
        """The numbers that these words have in `known`. Any other word is refused."""
        numbers = self.look_up(places, known)
        self.refuse(places[numbers == UNKNOWN], cause)
        return numbers

    def values(self, places: Ints) -> Floats:
        """These words as numbers."""
        words = self.words[places]
        try:
            values = words.astype(float)
        except ValueError:
            values = np.array(list(map(_value, words)))
        if "_" in "".join(words.tolist()):  # Python alone reads 7_5 as 75
            values[["_" in word for word in words]] = np.nan
        self.refuse(places[np.isnan(values)], 'has "{}" in place of a number')
        return values


def _value(word: str) -> float:
    try:
        return float(word.lower().replace("d", "e"))  # as Fortran writes an exponent
    except ValueError:
        return math.nan
