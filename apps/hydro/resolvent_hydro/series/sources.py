"""Series from files or from pandas and xarray objects; and prices in particular."""

import os
import re
import warnings
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.storage import PathLike, plain_name
from resolvent_hydro.series.labelled import KEPT, Labelled, as_table, read_netcdf
from resolvent_hydro.series.marks import (
    Marks,
    as_starts,
    check_starts,
    check_starts_in,
    note_for_zone,
    unclear_marks,
)
from resolvent_hydro.series.options import FileOptions, check_options, chosen, naming
from resolvent_hydro.series.tables import read_table
from resolvent_hydro.times import iso, localized
from resolvent_hydro.truncation import ADVICE
from resolvent_hydro.valley.fields import check_timezone

Series: TypeAlias = PathLike | Labelled

_OWN_HEADER = re.compile(r"power .+/.+ \(MW\)|value in .+ \(EUR/hm3\)", re.DOTALL)
_IN_EUR_PER_MWH = {"eur/mwh": 1.0, "eur/kwh": 1e3, "ct/kwh": 10.0}
_CURRENCIES = "DKK|NOK|SEK|PLN|CZK|HUF|RON|BGN|CHF|GBP|USD|CAD|AUD|NZD|BRL"
_OTHER_PRICE_UNIT = re.compile(
    rf"(?<![A-Z])(?:{_CURRENCIES})(?![a-zA-Z])|(?i:kwh|[$£]|(?<![a-z])(?:{_CURRENCIES})[ _/]+mwh)"
)


def read_prices(
    path: PathLike,
    column: str | None = None,
    timezone: str | None = None,
    unit: str | None = None,
    **options: Unpack[FileOptions],
) -> xr.DataArray:
    """Prices in EUR/MWh over `time`, which marks the start of each interval.

    Times without an offset are in `timezone`. Without it, they stay naive, for the valley to place.
    """
    table = price_table(path, column, timezone, unit, options)
    values, attrs = published(table)
    coords = {"time": table.index.rename("time")}
    return xr.DataArray(values[:, 0], coords, "time", "price", {"units": "EUR/MWh"} | attrs)


def price_table(
    source: Series,
    column: str | None = None,
    timezone: str | None = None,
    unit: str | None = None,
    options: FileOptions | None = None,
) -> pd.DataFrame:
    """One column, in EUR/MWh."""
    table = series_table(source, "prices", column, timezone, options)
    if table.shape[1] > 1:
        raise InputError(f"prices: choose one of {list(table.columns)} with `column`")
    if unit is not None:
        if (factor := _IN_EUR_PER_MWH.get(unit.casefold().replace("€", "eur"))) is None:
            raise InputError(f"prices: `unit` must be EUR/MWh, EUR/kWh or ct/kWh, not {unit!r}")
        return table * factor
    labels = [text for texts in table.attrs.get("labels", {}).values() for text in texts]
    for text in filter(_OTHER_PRICE_UNIT.search, [table.columns[0], *labels]):
        raise InputError(
            f"prices must be in EUR/MWh, but the file says {text!r}; choose another `column`, "
            "or say how to take it with `unit`"
        )
    return table


def series_table(
    source: Series,
    role: str,
    column: str | None = None,
    timezone: str | None = None,
    options: FileOptions | None = None,
) -> pd.DataFrame:
    """Oldest first, by the starts of its intervals, and on instants if their zone is known.

    A number that seems cut off is infinite, and is refused only by a horizon that needs it.
    """
    check_options(options := options or {})
    zone = check_timezone(timezone) if timezone else None
    is_file = isinstance(source, str | os.PathLike)
    try:
        if is_file and Path(plain_name(source)).suffix.lower() not in (".nc", ".nc4"):
            table = read_table(source, column, zone is not None, options)
        else:
            data = read_netcdf(source) if is_file else source
            table = _labelled_table(data, column, zone is not None, options)
        zone = table.attrs.pop("zone", None) or zone
        table = _on_starts(table, options.get("marks"), zone, is_file and not _is_own(table))
    except InputError as error:
        raise naming(source if is_file else role, error) from None
    table.attrs |= {key: str(value) for key, value in options.items() if key in KEPT and value}
    if is_file and np.isinf(table.to_numpy()).any():
        table.attrs["cut_off"] = str(source)
    return in_zone(table, zone, role) if zone else table


def _on_starts(
    table: pd.DataFrame, marks: Marks | None, zone: str | None, may_doubt: bool
) -> pd.DataFrame:
    """Time bounds settle what the times mark; then the user's word; then the file's."""
    stated = table.attrs.pop("marks", None)
    clock = table.attrs.pop("clock", None)
    if table.attrs.pop("is_bounded", False):
        return table
    if marks == "end":
        return table.set_axis(as_starts(table.index, zone))
    if marks or stated == "start" or not may_doubt:
        return table
    if stated == "end":
        raise unclear_marks("a header or a remark says so, or one of them is 24:00")
    times = table.index
    check_starts(times, times.tz_localize(None) if clock is None else clock)
    if times.tz is None and zone == "UTC":
        times = times.tz_localize(zone)
    if times.tz and (note := note_for_zone(times)):
        table.attrs["unmarked"] = note
    return table


def _labelled_table(
    data: Labelled, column: str | None, has_zone: bool, options: FileOptions
) -> pd.DataFrame:
    table = as_table(data, has_zone, options.get("marks") is not None)
    if not table.size:
        raise InputError("there is no column of numbers")
    table = table.iloc[::-1] if table.index[0] > table.index[-1] else table
    if column is not None:
        table = table[[chosen(list(table.columns), column, "column")]]
    if options.get("no_data") is not None:
        markers = pd.to_numeric(np.ravel(options["no_data"] or []), errors="coerce")
        table = table.mask(table.isin(markers))
    return table


def _is_own(table: pd.DataFrame) -> bool:
    """A saved plan, or a table of water values, may begin at any time of day."""
    return any(_OWN_HEADER.fullmatch(header) for header in table.columns)


def published(table: pd.DataFrame) -> tuple[Floats, dict[str, str]]:
    """The values and the `attrs` to hand to a user. A number that seems cut off becomes NaN."""
    if path := table.attrs.get("cut_off"):
        warnings.warn(f"{path} gives NaN in its last row, as it {ADVICE}", stacklevel=3)
    attrs = {key: value for key, value in table.attrs.items() if key in KEPT}
    return table.replace(np.inf, np.nan).to_numpy(), attrs


def in_zone(table: pd.DataFrame, timezone: str, role: str) -> pd.DataFrame:
    """The table on sorted instants. A repeated row is dropped, unless it says something else."""
    if note := table.attrs.get("unmarked"):
        check_starts_in(timezone, note, role)
    if (is_empty := np.isnan(table.to_numpy(float)).all(axis=1)).any():
        table = _without_padding(table, is_empty, timezone, role)
    table = table.set_axis(localized(table.index, timezone, role))
    if (np.diff(table.index.asi8) > 0).all():
        return table
    if table.index.is_unique:
        return table.sort_index()
    if keep := table.attrs.get("duplicates"):
        return table[~table.index.duplicated(keep)].sort_index()
    table = table[~table.reset_index(drop=True).assign(_=table.index).duplicated().to_numpy()]
    for time in table.index[table.index.duplicated()]:
        raise InputError(
            f"{role}: {iso(time)} appears twice, with different values; mend the file, or say "
            "which to keep with `duplicates`"
        )
    return table.sort_index()


def _without_padding(
    table: pd.DataFrame, is_empty: pd.Series, timezone: str, role: str
) -> pd.DataFrame:
    """Empty rows at the end, and for the hour that a clock change skips, say nothing."""
    if is_empty.all():
        raise InputError(f"{role}: {table.columns[0]!r} has no numbers; choose another `column`")
    is_padding = is_empty[::-1].cumprod()[::-1].astype(bool)
    if table.index.tz is None:
        is_skipped = table.index.tz_localize(timezone, ambiguous=is_empty, nonexistent="NaT").isna()
        is_padding = (is_padding & ~table.index.duplicated(keep=False)) | (is_empty & is_skipped)
    return table[~is_padding]
