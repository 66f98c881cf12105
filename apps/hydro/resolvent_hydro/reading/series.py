"""Series from files or from pandas and xarray objects; and prices in particular."""

import os
import re
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.reading.labelled import KEPT, as_table, read_netcdf
from resolvent_hydro.reading.options import FileOptions, check_options, chosen
from resolvent_hydro.reading.steps import as_starts
from resolvent_hydro.reading.tables import read_table
from resolvent_hydro.times import iso, localized
from resolvent_hydro.valley.fields import check_timezone

Series: TypeAlias = PathLike | xr.DataArray | xr.Dataset | pd.Series | pd.DataFrame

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
    coords, attrs = {"time": table.index.rename("time")}, {"units": "EUR/MWh"} | kept(table)
    return xr.DataArray(table.iloc[:, 0].to_numpy(), coords, "time", "price", attrs)


def price_table(
    source: Series,
    column: str | None = None,
    timezone: str | None = None,
    unit: str | None = None,
    options: FileOptions | None = None,
) -> pd.DataFrame:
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
    """Oldest first, and on instants if their zone is known."""
    check_options(options := options or {})
    zone = check_timezone(timezone) if timezone else None
    is_file = isinstance(source, str | os.PathLike)
    try:
        if is_file and Path(source).suffix.lower() not in (".nc", ".nc4"):
            table = read_table(source, column, zone is not None, options)
        else:
            table = read_netcdf(source, zone is not None) if is_file else as_table(source)
            if table.empty:
                raise InputError("there is no column of numbers")
            table = table.iloc[::-1] if table.index[0] > table.index[-1] else table
            if column is not None:
                table = table[[chosen(list(table.columns), column, "column")]]
            if options.get("marks") == "end":
                table = table.set_axis(as_starts(table.index))
            if options.get("no_data") is not None:
                markers = pd.to_numeric(np.ravel(options["no_data"] or []), errors="coerce")
                table = table.mask(table.isin(markers))
    except InputError as error:
        name = str(source) if is_file else role
        raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None
    table.attrs |= {key: str(value) for key, value in options.items() if key in KEPT and value}
    zone = table.attrs.pop("zone", None) or zone
    return in_zone(table, zone, role) if zone else table


def kept(table: pd.DataFrame) -> dict[str, str]:
    return {key: value for key, value in table.attrs.items() if key in KEPT}


def in_zone(table: pd.DataFrame, timezone: str, role: str) -> pd.DataFrame:
    """The table on sorted instants. A repeated row is dropped, unless it says something else."""
    if (is_empty := table.isna().to_numpy().all(axis=1)).any():
        table = _without_padding(table, is_empty, timezone, role)
    table = table.set_axis(localized(table.index, timezone, role))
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
