"""Telling a text file that was cut off from one that only lacks its final line break."""

import re
from collections.abc import Sequence

ADVICE = "seems cut off; if it is whole, end it with a line break"

_RARE = 0.05
# How many values it takes to tell how the others are written.
_ENOUGH_WITH_PARTS = 2
_ENOUGH_PLAIN = 5
_HALF_WRITTEN = re.compile(r"\d[.,]$|^[+-]$|\d\d(?:[-T :]\d?|\+0?)$")


def seems_cut(last: str, others: Sequence[str]) -> bool:
    """Whether a number or time stops sooner than nearly all the others of its kind do."""
    if _HALF_WRITTEN.search(last) and not any(map(_HALF_WRITTEN.search, others)):
        return True
    enough = _ENOUGH_WITH_PARTS if all(map(has_parts, others)) else _ENOUGH_PLAIN
    as_short = sum(_extent(other) <= _extent(last) for other in others)
    return len(others) >= enough and as_short < _RARE * len(others)


def has_parts(text: str) -> bool:
    """Whether it is a number with decimals, or a time, and so shows where it should end."""
    return _extent(text)[0] > 1


def _extent(text: str) -> tuple[int, int]:
    """How many runs of digits it has, and the length of the last. A cut lowers the pair."""
    runs = re.findall(r"\d+", text)
    return len(runs), len(runs[-1]) if runs else 0
