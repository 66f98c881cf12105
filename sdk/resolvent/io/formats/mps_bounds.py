"""The BOUNDS section of an MPS file."""

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.io.formats.mps_section import UNKNOWN, Section
from resolvent.io.formats.parsed import Parsed

_KINDS = ["LO", "UP", "FX", "LI", "UI", "SC", "SI", "MI", "PL", "FR", "BV"]
_CODES = {case(kind): code for code, kind in enumerate(_KINDS) for case in (str.upper, str.lower)}


def apply_bounds(parsed: Parsed, body: str) -> None:
    """Give the columns the bounds and types of the section's first set."""
    section = Section("BOUNDS", body, [2, 3, 4])
    starts, kinds, columns, values = _first_set(section, parsed.names)

    def assign(bounds: Floats, kinds_with_it: str, missing: float) -> None:
        given = _among(kinds, kinds_with_it)
        wanted = np.where(np.isnan(values), missing, values)[given]
        bounds[columns[given]] = wanted
        section.refuse(starts[given][bounds[columns[given]] != wanted], "contradicts another line")

    parsed.upper[parsed.integer] = 1  # between integer markers, while given no bound at all
    parsed.upper[columns] = np.inf
    assign(parsed.upper, "UP UI FX SC SI PL FR", np.inf)
    parsed.lower[parsed.upper < 0] = -np.inf  # unless it is given, as in CPLEX and Gurobi
    assign(parsed.lower, "LO LI FX MI FR", -np.inf)
    parsed.integer[columns[_among(kinds, "LI UI SI BV")]] = True
    parsed.semi[columns[_among(kinds, "SC SI")]] = True
    parsed.make_binary(columns[_among(kinds, "BV")])


def _among(kinds: Ints, wanted: str) -> Bools:
    return np.array([kind in wanted.split() for kind in _KINDS])[kinds]


def _first_set(section: Section, names: list[str]) -> tuple[Ints, Ints, Ints, Floats]:
    """Each line's place, kind, column, and value or NaN. A line may leave out its set's name."""
    starts = section.starts
    numbers = dict(zip(names, range(len(names)), strict=True))
    kinds = section.numbers(starts, _CODES, 'begins with "{}", which is no kind of bound')
    has_value = ~_among(kinds, "MI PL FR BV")
    section.refuse(starts[has_value & (section.lengths == 2)], "must end in a number")
    has_set = section.lengths == 4
    unsure = (section.lengths == 3) & ~has_value  # "BV set x", or "BV x 1"
    has_set[unsure] = section.look_up(starts[unsure] + 2, numbers) != UNKNOWN
    used = section.in_first_set(starts + 1, has_set)
    places = (starts + 1 + has_set)[used]
    columns = section.numbers(places, numbers, 'names "{}", which is not in COLUMNS')
    values = np.full(len(places), np.nan)
    values[has_value[used]] = section.values(places[has_value[used]] + 1)
    return starts[used], kinds[used], columns, values
