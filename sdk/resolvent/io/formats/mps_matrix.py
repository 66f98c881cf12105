"""The ROWS, COLUMNS, RHS and RANGES sections of an MPS file."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints
from resolvent.errors import InputError
from resolvent.io.formats.mps_section import Section, Words, pieces
from resolvent.io.formats.parsed import Parsed, unsupported

_WEIGHTED_OBJECTIVE = re.compile(r"\s*N +\S+( +[-+.\de]+){4}")  # as Gurobi writes one of several
_NO_SUCH_ROW = 'names "{}", which is not in ROWS'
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
    return Parsed(
        cost=matrix[goal].sum(axis=0),
        matrix=matrix[constraints],
        row_lower=lower[constraints],
        row_upper=upper[constraints],
        lower=np.zeros(len(names)),
        upper=np.full(len(names), np.inf),
        integer=integer,
        semi=np.zeros(len(names), bool),
        offset=0.0 - rhs[goal].sum(),
        maximize=False,
        names=names,
        row_names=row_names[constraints].tolist(),
    )


def _read_rows(body: str) -> tuple[NDArray[np.str_], Words]:
    if _WEIGHTED_OBJECTIVE.match(body):
        raise unsupported("several objectives")
    section = Section("ROWS", body, [2])
    kinds = section.words[section.starts].astype("U2")
    is_known = np.isin(kinds, list("NLGE"))
    section.refuse(section.starts[~is_known], "must begin with N, L, G or E")
    return kinds, section.words[section.starts + 1]


def _read_columns(body: str, numbers: Mapping[str, int]) -> tuple[list[str], Bools, csr_array]:
    """The columns' names, which lie between integer markers, and their entries in every row."""
    known = {"'MARKER'": _MARKER, **numbers}
    names: list[str] = []
    integer: list[bool] = []
    entries = []
    is_marked = False
    for piece in pieces(body):
        section = Section("COLUMNS", piece, [3, 5])
        lines, places = section.pairs()
        rows = section.numbers(places, known, _NO_SUCH_ROW)
        is_entry = rows != _MARKER
        markers = places[~is_entry] + 1
        marked = np.r_[is_marked, _opens(section, markers)]  # before any marker, and after each
        places = places[is_entry]
        owners = section.words[section.starts[lines[is_entry]]]
        is_first = owners != np.append(names[-1:] or [""], owners)[:-1]
        columns = len(names) - 1 + np.cumsum(is_first)
        entries.append((section.values(places + 1), rows[is_entry], columns))
        names += owners[is_first].tolist()
        integer += marked[markers.searchsorted(places[is_first])].tolist()
        is_marked = marked[-1]
    if not names:
        raise InputError("the model has no columns")
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    coordinates = rows.astype(np.int32), columns.astype(np.int32)
    matrix = csr_array((values, coordinates), (len(numbers), len(names)))
    if matrix.nnz < len(values):
        entry = _repeats(columns * len(numbers) + rows)[0]
        row = list(numbers)[rows[entry]]
        raise InputError(f'COLUMNS gives "{names[columns[entry]]}" a second value in "{row}"')
    return names, np.array(integer), matrix


def _opens(section: Section, markers: Ints) -> Bools:
    """Whether each marker begins a run of integer columns, or else ends one."""
    opens = section.words[markers] == "'INTORG'"
    closes = section.words[markers] == "'INTEND'"
    section.refuse(markers[~(opens | closes)], "must end in 'INTORG' or 'INTEND'")
    return opens


def _repeats(keys: Ints) -> Ints:
    """The places of the keys that have come before."""
    order = np.argsort(keys, kind="stable")
    return order[1:][np.diff(keys[order]) == 0]


def _read_vector(title: str, sections: Mapping[str, str], numbers: Mapping[str, int]) -> Floats:
    """Each row's value in the section's first set, or NaN. Other sets are alternatives to it."""
    section = Section(title, sections.get(title, ""), [2, 3, 4, 5])
    lines, places = section.pairs()
    in_first_set = section.in_first_set(section.starts, section.lengths % 2 == 1)
    places = places[in_first_set[lines]]
    rows = section.numbers(places, numbers, _NO_SUCH_ROW)
    section.refuse(places[_repeats(rows)], 'gives "{}" a second value')
    vector = np.full(len(numbers), np.nan)
    vector[rows] = section.values(places + 1)
    return vector


def _row_bounds(kinds: NDArray[np.str_], rhs: Floats, ranges: Floats) -> tuple[Floats, Floats]:
    """A range reaches down from an L row, up from a G row, and by its sign from an E row."""
    width = np.where(np.isnan(ranges), np.where(kinds == "E", 0, np.inf), abs(ranges))
    reaches_down = (kinds == "L") | ((kinds == "E") & (ranges < 0))
    finite = np.where(np.isinf(width), 0, rhs)  # infinity less infinity has no value
    return np.where(reaches_down, finite - width, rhs), np.where(reaches_down, rhs, finite + width)
