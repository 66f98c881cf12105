"""Inflows: their units, and which series feeds which reservoir."""

import math
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.series.options import FileOptions
from resolvent_hydro.series.sources import Series, in_zone, published, series_table
from resolvent_hydro.series.steps import mean_flows
from resolvent_hydro.valley import Valley

Gauges: TypeAlias = Mapping[str, Series | float]
Inflows: TypeAlias = Series | Gauges | list[Series | Gauges]
Source: TypeAlias = tuple[list[int], pd.DataFrame | float]  # the reservoirs' places, and flows

_CFS = 0.3048**3
_IN_M3S = {"m3/s": 1.0, "l/s": 1e-3, "cfs": _CFS, "ft3/s": _CFS, "m3/h": 1 / 3600}
_IN_M3S |= {"m3/d": 1 / 86400, "ml/d": 1e3 / 86400, "hm3/d": 1e6 / 86400, "cumecs": 1.0}
_BRACKETED = re.compile(r"(.*?)\s*[(\[](?:[^()\[\]]*[(\[])?(?:[ei]n )?([^()\[\]]*)[)\]]+")
_TRAILING = re.compile(
    r"(.*?)[ _,]+(?:[ei]n )?((?:h?m[3³]|ft3|m?l|mm)/\w+|cfs|cumecs|m3_?s|l_s)", re.IGNORECASE
)
_IS_RATE = re.compile(r"/|-1|⁻¹|cfs|cumecs|^(?:m3_?|l_)s$|^(?:mm|cm|m|ft|h?m[3³])$", re.IGNORECASE)
_MENTIONS_A_UNIT = re.compile(r"cubic f[eo]+t|\bcfs\b|ft3/s|\bl/s|lit(?:re|er)s? p|\bm[3³]/[hd]")


def read_inflows(
    path: PathLike,
    column: str | None = None,
    timezone: str | None = None,
    unit: str | None = None,
    **options: Unpack[FileOptions],
) -> xr.DataArray:
    """Local inflows in m3/s over `time` and `reservoir`. `unit` is for a file that states none."""
    table = inflow_table(path, column, timezone, unit, options)
    coords = {"time": table.index.rename("time"), "reservoir": list(table.columns)}
    values, attrs = published(table)
    return xr.DataArray(values, coords, tuple(coords), "inflow", {"units": "m3/s"} | attrs)


def inflow_table(
    source: Series,
    column: str | None = None,
    timezone: str | None = None,
    unit: str | None = None,
    options: FileOptions | None = None,
) -> pd.DataFrame:
    """A column for each series, in m3/s."""
    table = series_table(source, "inflows", column, timezone, options)
    labels = table.attrs.get("labels", {})
    in_rows = labels.get("unit") or labels.get("units") or [None]
    if len(in_rows) > 1:
        raise InputError(f"inflows: the rows have several units, {in_rows}; keep one")
    names = []
    factors = []
    unstated = []
    for header in table.columns:
        name, stated = _name_and_unit(header)
        stated = stated or in_rows[0]
        known = _IN_M3S.get(_plain(stated or ""))
        if known and unit and known != _factor(unit):
            raise InputError(f"inflows: `unit` is {unit}, but the file gives {name} in {stated}")
        names.append(name)
        factors.append(_factor(unit or stated or "m3/s"))
        unstated += [] if unit or stated else [name]
    if unstated and (hint := _MENTIONS_A_UNIT.search(table.attrs.get("notes", "").casefold())):
        raise InputError(
            f"inflows: {unstated[0]!r} states no unit, and the text above it has {hint[0]!r}; "
            "give `unit`"
        )
    attrs = table.attrs
    table = pd.DataFrame(table.to_numpy() * factors, table.index, names, copy=False)
    table.attrs = attrs
    if unstated and isinstance(source, str | os.PathLike):
        table.attrs["without_unit"] = "\n".join(unstated)
    return table


def inflow_tables(inflows: Inflows, valley: Valley) -> list[Source]:
    """Each reservoir gets exactly one series. One given by name wins over a table's column."""
    places = {name.casefold(): k for k, name in enumerate(valley.names)}
    gauges: dict[Any, Any] = {}
    tables = []
    for part in inflows if isinstance(inflows, list) else [inflows]:
        if isinstance(part, Mapping) and not isinstance(part, xr.Dataset):
            gauges |= dict(part)
        else:
            tables.append(inflow_table(part))
    if len(places) == len(tables) == 1 and not gauges:
        gauges[valley.names[0]] = tables.pop()
    sources: list[Source] = []
    for name, source in gauges.items():
        if str(name).casefold() not in places:
            raise InputError(f"inflows name {name!r}, which is not one of {valley.names}")
        sources.append(([places[name.casefold()]], _gauge(source, name, valley.timezone)))
    named = {k for (k,), _ in sources}
    for table in tables:
        found = _places(list(table.columns), places)
        if own := {j: k for j, k in enumerate(found) if k is not None and k not in named}:
            names = [valley.names[k] for k in own.values()]
            is_as_needed = names == list(table.columns) and len(own) == len(found)
            flows = table if is_as_needed else table.iloc[:, list(own)].set_axis(names, axis=1)
            sources.append((list(own.values()), in_zone(flows, valley.timezone, "inflows")))
    fed = [k for own, _ in sources for k in own]
    for k, name in enumerate(valley.names):
        if fed.count(k) != 1:
            raise InputError(
                f"inflows need exactly one column for {name!r} (of zeros, if it has no inflow), "
                f"but have {[*gauges, *(header for table in tables for header in table.columns)]}"
            )
    return sources


def inflow_steps(sources: list[Source], times: pd.DatetimeIndex, step: pd.Timedelta) -> Floats:
    """The mean inflow of each step in m3/s, as (time, reservoir)."""
    inflow = np.empty((len(times), sum(len(own) for own, _ in sources)))
    for own, flows in sources:
        inflow[:, own] = flows if isinstance(flows, float) else mean_flows(flows, times, step)
    return inflow


def _places(headers: list[str], places: dict[str, int]) -> list[int | None]:
    """The reservoir that each header names. "Saut Mortier" will do for saut_mortier."""
    folded = [header.casefold() for header in headers]
    spaced = {re.sub("[_-]", " ", name): k for name, k in places.items() if name not in folded}
    return [places.get(header, spaced.get(re.sub("[_-]", " ", header))) for header in folded]


def _gauge(source: Series | float, name: str, timezone: str) -> pd.DataFrame | float:
    if isinstance(source, Real):
        if not math.isfinite(source):
            raise InputError(f"the inflow for {name} is {source}")
        return float(source)
    table = inflow_table(source)
    own = [header for header in table.columns if header.casefold() == name.casefold()]
    if not own and table.shape[1] > 1:
        raise InputError(f"inflows for {name}: choose one of {list(table.columns)} with `column`")
    if not own and table.columns[0] in table.attrs.get("without_unit", "").split("\n"):
        raise InputError(
            f"inflows: {table.columns[0]!r} states no unit and is not named after {name}; "
            "give `unit`"
        )
    table = table[own[:1] or list(table.columns)].set_axis([name], axis=1)
    return in_zone(table, timezone, f"inflows for {name}")


@lru_cache
def _name_and_unit(header: str) -> tuple[str, str | None]:
    for pattern in (_BRACKETED, _TRAILING):
        if (match := pattern.fullmatch(header)) and _IS_RATE.search(match[2]):
            return match[1], match[2]
    return header, None


@lru_cache
def _plain(unit: str) -> str:
    plain = re.sub(r"[\s^*.]", "", unit.casefold()).replace("³", "3").replace("⁻¹", "-1")
    plain = re.sub(r"([shd])-1$|(?<=[3l])_?(s)$", r"/\1\2", plain)
    return re.sub(r"/(s)ec$|/(d)ay$", r"/\1\2", plain)


def _factor(unit: str) -> float:
    if _plain(unit) not in _IN_M3S:
        raise InputError(
            f"inflows: unknown unit {unit!r}; choose another `column`, or give `unit` as one of "
            f"{', '.join(_IN_M3S)}"
        )
    return _IN_M3S[_plain(unit)]
