"""The ROWS, COLUMNS, RHS and RANGES sections of an MPS file, each read as a whole for speed."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from resolvent.arrays import Bools, Floats, Ints
from resolvent.errors import InputError
from resolvent.modeling.formats.parsed import Parsed, unsupported

Words = NDArray[np.object_]
_LINE_END = "\x7f"  # a word that no file has
_WEIGHTED_OBJECTIVE = re.compile(r"\s*N +\S+( +[-+.\de]+){4}")  # as Gurobi writes one of several
_MARKER = -1  # in place of a row's number


def read_matrix(sections: Mapping[str, str], objective: str | None) -> Parsed:
    """The model without its bounds. The objective is the first row of type N, unless named."""
    kinds, row_names = _read_rows(sections["ROWS"])
    numbers = dict(zip(row_names.tolist(), range(len(kinds)), strict=True))
    if len(numbers) < len(kinds):
        twice = next(name for row, name in enumerate(row_names) if numbers[name] != row)
        raise InputError(f"two rows are named {twice}")
    free = np.flatnonzero(kinds == "N")
    goal = free[:1] if objective is None else free[row_names[free] == objective]
    if objective is not None and not goal.size:
        raise InputError(f"OBJNAME must name a row of type N, not '{objective}'")
    names, integer, matrix = _read_columns(sections["COLUMNS"], numbers)
    rhs = np.nan_to_num(_read_vector("RHS", sections, numbers), posinf=np.inf, neginf=-np.inf)
    lower, upper = _row_bounds(kinds, rhs, _read_vector("RANGES", sections, numbers))
    constraints = kinds != "N"
    by_rows = matrix.tocsr()
    return Parsed(
        cost=by_rows[goal].sum(axis=0),
        matrix=by_rows[constraints],
        row_lower=lower[constraints],
        row_upper=upper[constraints],
        lower=np.zeros(len(names)),
        upper=np.full(len(names), np.inf),
        integer=integer,
        semi=np.zeros(len(names), bool),
        offset=0.0 - rhs[goal].sum(),
        maximize=False,
        names=names.tolist(),
        row_names=row_names[constraints].tolist(),
    )


def number(word: str) -> float:
    """The word's value, or NaN. Fortran writes D for E."""
    try:
        return float(word.lower().replace("d", "e"))
    except ValueError:
        return math.nan


def bad_line(title: str, words: Iterable[str], cause: str) -> InputError:
    """The refusal of a line, which it quotes."""
    return InputError(f'"{" ".join(words)[:100]}" in {title} {cause}')


class _Section:
    """A section's words, with the place of each line's first word and the number that it has."""

    def __init__(self, title: str, body: str, lengths: list[int]) -> None:
        words = f"\n{body}\n".replace("\n", f" {_LINE_END} ").split()
        self.title = title
        self.words = np.fromiter(words, object, len(words))
        ends = np.flatnonzero(self.words == _LINE_END)
        is_filled = np.diff(ends) > 1
        self.starts = ends[:-1][is_filled] + 1
        self.lengths = ends[1:][is_filled] - self.starts
        allowed = " or ".join(map(str, lengths))
        self.refuse(self.starts[~np.isin(self.lengths, lengths)], f"must have {allowed} fields")

    def refuse(self, places: Ints, cause: str) -> None:
        """Refuse the line of the first of these words, if any. `{}` in `cause` is that word."""
        for place in places:
            line = self.starts.searchsorted(place, "right") - 1
            words = self.words[self.starts[line] :][: self.lengths[line]]
            raise bad_line(self.title, words, cause.format(self.words[place][:40]))

    def pairs(self) -> tuple[Ints, Ints]:
        """The line and place of each pair `row value`. A line has one or two, after any name."""
        lines = np.repeat(np.arange(len(self.starts)), self.lengths // 2)
        is_second = np.diff(lines, prepend=-1) == 0
        return lines, (self.starts + self.lengths % 2)[lines] + 2 * is_second

    def rows(self, places: Ints, numbers: Mapping[str, int]) -> Ints:
        """The numbers of the rows that these words name."""
        found = map(numbers.get, self.words[places].tolist(), repeat(len(numbers)))
        rows = np.fromiter(found, np.int64, len(places))
        self.refuse(places[rows == len(numbers)], 'names "{}", which is not in ROWS')
        return rows

    def values(self, places: Ints) -> Floats:
        """These words as numbers."""
        try:
            values = self.words[places].astype(float)
        except ValueError:
            values = np.array(list(map(number, self.words[places])))
        self.refuse(places[np.isnan(values)], 'has "{}" in place of a number')
        return values

    def refuse_repeats(self, places: Ints, keys: Ints) -> None:
        """Refuse a second value for the same entry."""
        order = np.argsort(keys, kind="stable")
        self.refuse(places[order[1:][np.diff(keys[order]) == 0]], 'gives "{}" a second value')


def _read_rows(body: str) -> tuple[NDArray[np.str_], Words]:
    if _WEIGHTED_OBJECTIVE.match(body):
        raise unsupported("several objectives")
    section = _Section("ROWS", body, [2])
    kinds = section.words[section.starts].astype("U2")
    is_known = np.isin(kinds, list("NLGE"))
    section.refuse(section.starts[~is_known], "must begin with N, L, G or E")
    return kinds, section.words[section.starts + 1]


def _read_columns(body: str, numbers: Mapping[str, int]) -> tuple[Words, Bools, csc_array]:
    """The columns' names, which lie between integer markers, and their entries in every row."""
    section = _Section("COLUMNS", body, [3, 5])
    lines, places = section.pairs()
    rows = section.rows(places, {"'MARKER'": _MARKER, **numbers})
    is_entry = rows != _MARKER
    markers = places[~is_entry] + 1
    opens = section.words[markers] == "'INTORG'"
    closes = section.words[markers] == "'INTEND'"
    section.refuse(markers[~(opens | closes)], "must end in 'INTORG' or 'INTEND'")
    if not is_entry.any():
        raise InputError("the model has no columns")
    places = places[is_entry]
    rows = rows[is_entry]
    owners = section.words[section.starts[lines[is_entry]]]
    is_first = np.r_[True, owners[1:] != owners[:-1]]
    section.refuse_repeats(places, np.cumsum(is_first) * len(numbers) + rows)
    starts = np.r_[np.flatnonzero(is_first), len(rows)]
    entries = section.values(places + 1), rows.astype(np.int32), starts.astype(np.int32)
    matrix = csc_array(entries, (len(numbers), len(starts) - 1))
    integer = np.r_[False, opens][markers.searchsorted(places[is_first])]  # by the last marker
    return owners[is_first], integer, matrix


def _read_vector(title: str, sections: Mapping[str, str], numbers: Mapping[str, int]) -> Floats:
    """Each row's value in the section's first set, or NaN. Other sets are alternatives to it."""
    section = _Section(title, sections.get(title, ""), [2, 3, 4, 5])
    lines, places = section.pairs()
    is_named = section.lengths % 2 == 1  # any other line continues the set above it
    sets = section.words[section.starts[is_named]]
    in_first_set = np.r_[True, sets == sets[:1]][np.cumsum(is_named)]
    places = places[in_first_set[lines]]
    rows = section.rows(places, numbers)
    section.refuse_repeats(places, rows)
    vector = np.full(len(numbers), np.nan)
    vector[rows] = section.values(places + 1)
    return vector


def _row_bounds(kinds: NDArray[np.str_], rhs: Floats, ranges: Floats) -> tuple[Floats, Floats]:
    """A range reaches down from an L row, up from a G row, and by its sign from an E row."""
    width = np.where(np.isnan(ranges), np.where(kinds == "E", 0, np.inf), abs(ranges))
    reaches_down = (kinds == "L") | ((kinds == "E") & (ranges < 0))
    finite = np.where(np.isinf(width), 0, rhs)  # infinity less infinity has no value
    return np.where(reaches_down, finite - width, rhs), np.where(reaches_down, rhs, finite + width)
