"""The BOUNDS section of an MPS file."""

import math

from resolvent.errors import InputError
from resolvent.modeling.formats.mps_matrix import bad_line, number
from resolvent.modeling.formats.parsed import Parsed

_LOWER = {"LO", "LI", "FX", "MI", "FR"}
_UPPER = {"UP", "UI", "FX", "PL", "FR", "SC", "SI"}
_INTEGER = {"LI", "UI", "SI", "BV"}
_SEMI = {"SC", "SI"}
_WITHOUT_VALUE = {"MI", "PL", "FR", "BV"}
_KINDS = _LOWER | _UPPER | _INTEGER


def apply_bounds(parsed: Parsed, section: str) -> None:
    """Give the columns the bounds and types of the section's first set."""
    lower: dict[int, float] = {}
    upper: dict[int, float] = {}
    binary = []
    parsed.upper[parsed.integer] = 1  # between integer markers, while given no bound at all
    for kind, column, value in _first_set(section, parsed.names):
        low = -math.inf if value is None else value
        high = math.inf if value is None else value
        if (kind in _LOWER and lower.setdefault(column, low) != low) or (
            kind in _UPPER and upper.setdefault(column, high) != high
        ):
            raise InputError(f"the {kind} bound of {parsed.names[column]} contradicts another")
        if kind in _INTEGER:
            parsed.integer[column] = True
        if kind in _SEMI:
            parsed.semi[column] = True
        if kind == "BV":
            binary.append(column)
    parsed.upper[list(lower)] = math.inf
    parsed.upper[list(upper)] = list(upper.values())
    parsed.lower[parsed.upper < 0] = -math.inf  # unless it is given, as in CPLEX and Gurobi
    parsed.lower[list(lower)] = list(lower.values())
    parsed.make_binary(binary)


def _first_set(section: str, names: list[str]) -> list[tuple[str, int, float | None]]:
    """The kind, column and value of each bound. A line may leave out the name of its set."""
    columns = dict(zip(names, range(len(names)), strict=True))
    bounds = []
    first = current = None
    for line in filter(None, map(str.split, section.split("\n"))):
        kind = line[0].upper()
        has_value = kind not in _WITHOUT_VALUE
        has_set = len(line) == 4 or (len(line) == 3 and not has_value and line[2] in columns)
        if has_set:
            current = line[1]
        first = first or current
        if kind not in _KINDS or not 2 + has_value <= len(line) <= 4:
            raise bad_line("BOUNDS", line, "must have a kind of bound, a set, a column and a value")
        if current != first:
            continue
        column = columns.get(line[1 + has_set])
        value = number(line[-1]) if has_value else None
        if column is None:
            raise bad_line("BOUNDS", line, "names no column of COLUMNS, or lacks its value")
        if value is not None and math.isnan(value):
            raise bad_line("BOUNDS", line, "must end in a number")
        bounds.append((kind, column, value))
    return bounds
