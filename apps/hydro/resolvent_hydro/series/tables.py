"""A CSV or Excel file as a table of numbers over time."""

import re

import numpy as np
import pandas as pd

from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.series.cells import read_grid
from resolvent_hydro.series.dates import CLOCK
from resolvent_hydro.series.frames import find_frame
from resolvent_hydro.series.numbers import is_number, parse_numbers
from resolvent_hydro.series.options import FileOptions, chosen
from resolvent_hydro.truncation import ADVICE

_IS_PRICE = re.compile(r"mwh|pri[cx]|preis", re.IGNORECASE)


def read_table(
    path: PathLike, column: str | None, has_zone: bool, options: FileOptions
) -> pd.DataFrame:
    """One column for each series; a unit that the file states follows the name in brackets.

    `attrs` holds the zone that the header names, what the file says its times mark, those times
    as written, the text around the numbers, and the headers of the columns that hold none.
    A number that seems cut off is infinite.
    """
    grid = read_grid(path, options.get("sheet"))
    frame = find_frame(grid, options, has_zone)
    texts = frame.texts
    distinct = {name: set(cells.tolist()) for name, cells in texts.items()}
    numeric = [name for name in texts if any(map(is_number, distinct[name]))]
    key = _key_column(texts, numeric, frame.times)
    wanted = [name for name in numeric if name != key]
    if column is not None and not (key and len(wanted) == 1):
        spoken = [name for name in texts if name != key and not CLOCK.match(texts[name].iloc[0])]
        candidates = wanted if any(column.casefold() in n.casefold() for n in wanted) else spoken
        wanted = [chosen(candidates, column, "column")]
        column = None
    elif not any(map(_IS_PRICE.search, wanted)):  # a price column without numbers still counts
        wanted += [name for name in texts if _IS_PRICE.search(name) and len(distinct[name]) < 3]
    if not wanted:
        raise InputError("there is no column of numbers")
    if key in frame.cut:
        raise InputError(f"its last row {ADVICE}")
    is_cut = np.outer(texts.index == texts.index.max(), [name in frame.cut for name in wanted])
    whole = texts[wanted].mask(is_cut, "") if frame.cut else texts[wanted]
    table = parse_numbers(whole, frame.time_texts, grid.separator, options)
    table = table.mask(is_cut, np.inf).set_axis(frame.times)
    if key:
        table = _widened(table, texts[key], is_named=key.casefold() == "reservoir")
    if column is not None:
        table = table[[chosen(list(table.columns), column, "column")]]
    labels = {
        name.casefold(): sorted(cells - {""})[:20]
        for name, cells in distinct.items()
        if name.casefold() in ("unit", "units", "currency")
    }
    table.attrs = {"zone": frame.zone, "notes": frame.notes, "labels": labels}
    table.attrs |= {"marks": frame.marks, "clock": frame.clock}
    table.attrs["unread"] = [name for name in texts if name not in numeric]
    return table


def _key_column(texts: pd.DataFrame, numeric: list[str], times: pd.DatetimeIndex) -> str | None:
    """The column that tells apart the series of a file with a row for each time and series."""
    for name in texts:
        if name.casefold() == "reservoir":
            return str(name)
    repeats = len(times) / times.nunique()
    words = [name for name in texts if name not in numeric and repeats > 1.5]
    keys = [name for name in words if 1 < texts[name].nunique() <= 2 * repeats]
    return keys[0] if len(keys) == 1 else None


def _widened(table: pd.DataFrame, labels: pd.Series, is_named: bool) -> pd.DataFrame:
    """One row for each time and series becomes one column for each series."""
    if is_named and table.shape[1] != 1:
        raise InputError(f"choose one of {list(table.columns)} with `column`")
    if (labels == "").any():
        raise InputError(f"row {(labels == '').idxmax()} has no {labels.name}")
    keys = labels.groupby(labels.str.casefold()).transform("first").to_numpy()
    repeat = table.groupby([table.index, keys]).cumcount()  # the hour that comes twice
    wide = table.set_axis([repeat, table.index, keys]).unstack().sort_index(level=[1, 0])
    names = []
    for header, label in wide.columns:
        unit = re.search(r"[(\[].*", header)
        is_plain = table.shape[1] == 1 and not _IS_PRICE.search(header)
        names.append(f"{label} {(unit[0] if unit else '') if is_plain else header}".strip())
    return wide.droplevel(0).set_axis(names, axis=1)
