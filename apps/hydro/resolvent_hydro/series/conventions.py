"""What the CF conventions say of the values and the times in NetCDF files and xarray objects."""

import re
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.errors import InputError
from resolvent_hydro.series.options import check_size
from resolvent_hydro.series.steps import DAY, ticks
from resolvent_hydro.times import iso

_PACKING = ("scale_factor", "add_offset", "_Unsigned")
_ENCODED = {*_PACKING, "_FillValue", "missing_value"}
_CHANGE_VALUES = {*_ENCODED, "valid_min", "valid_max", "valid_range"}
_TIME_UNITS = re.compile(r"\w+ +since +-?[\d-]+(?:[ T]+\d[\d:.]*)? *(?P<zone>.*?) *", re.IGNORECASE)
_ZONE = re.compile(r"z|utc|gmt|0?0:?00|[+-]\d\d?(?::?\d\d)?", re.IGNORECASE)


def is_plain(array: xr.DataArray) -> bool:
    """Whether it holds floats over labelled times, and the conventions have nothing to add."""
    if array.dims not in (("time",), ("time", "reservoir")) or array.dtype != float:
        return False
    coords = array.coords.variables
    if coords.keys() != set(array.dims) or str(array.name).endswith("bnds") or not array.size:
        return False
    if array.encoding or any(own.encoding or own.attrs for own in coords.values()):
        return False
    has_times = isinstance(array.get_index("time"), pd.DatetimeIndex)
    has_labels = array.ndim == 1 or array.get_index("reservoir").is_unique
    is_raw = _CHANGE_VALUES & set(array.attrs) or _counts_time(array.variable)
    return has_times and has_labels and not is_raw


def decoded(dataset: xr.Dataset) -> xr.Dataset:
    """With numbers unpacked, and its dimension of times decoded and called time."""
    if any(_ENCODED & set(v.attrs) or _counts_time(v) for v in dataset.variables.values()):
        # xarray cannot decode beside times that have a zone.
        zoned = {name: own for name, own in dataset.coords.items() if hasattr(own.dtype, "tz")}
        dataset = xr.decode_cf(dataset.drop_vars(zoned), decode_timedelta=False)
        dataset = dataset.assign_coords(zoned)
    if "time" in dataset.dims:
        return dataset
    timed = [dim for dim in dataset.dims if dataset[dim].dtype.kind == "M" or _units(dataset[dim])]
    if len(timed) != 1:
        raise InputError("a series needs a dimension called time")
    return dataset.drop_vars("time", errors="ignore").rename({timed[0]: "time"})


def valid_values(array: xr.DataArray) -> xr.DataArray:
    """With NaN where xarray leaves a number: in unwritten cells, and outside the valid range."""
    stored = np.dtype(array.encoding.get("dtype", array.dtype))
    values = array.values
    is_valid = np.ones(values.shape, bool)
    if "dtype" in array.encoding and "_FillValue" not in array.encoding and stored.itemsize > 1:
        from netCDF4 import default_fillvals  # loads slowly

        is_valid &= values != _unpacked(array, default_fillvals[stored.str[1:]], stored)
    ends = [array.attrs.get("valid_min"), array.attrs.get("valid_max")]
    limits = np.ravel(array.attrs["valid_range"]) if "valid_range" in array.attrs else ends
    if len(limits) != 2 or any(isinstance(limit, str) for limit in limits):
        raise InputError(f"the valid range of {array.name} must be given in numbers")
    for limit, side in zip(limits, (1, -1), strict=True):
        if limit is None:
            continue
        # A limit is packed like the values, unless its type shows that it cannot be.
        if stored.kind == "f" or np.asarray(limit).dtype.kind != "f":
            limit = _unpacked(array, limit, stored)
            side *= np.sign(array.encoding.get("scale_factor", 1))
        is_valid &= values >= limit if side > 0 else values <= limit
    return array if is_valid.all() else array.copy(data=np.where(is_valid, values, np.nan))


def instants(time: xr.DataArray) -> pd.DatetimeIndex:
    """The times in the real calendar, on UTC's clock if their units state an offset."""
    if not (_units(time) or (time.dtype == object and _calendar(time.values))):
        return time.to_index()
    return _real(time.values, time)


def is_from_netcdf(time: xr.DataArray) -> bool:
    """Whether the times were decoded from units like "hours since 2025-01-01"."""
    return _units(time) is not None


def bounds_name(time: xr.DataArray) -> str | None:
    """The variable that holds each value's interval, by the word of the times."""
    return time.attrs.get("bounds") or time.encoding.get("bounds")


def intervals(dataset: xr.Dataset) -> pd.IntervalIndex | None:
    """What each value covers, wherever its time lies in that. None if the data do not say."""
    time = dataset["time"]
    if (name := bounds_name(time)) not in dataset.variables:
        return None
    bounds = dataset[name].transpose("time", ...)
    if bounds.shape[1:] != (2,) or bounds.dtype.kind not in "MO":
        raise InputError(f"{name} must hold two times for each time")
    methods = [array.attrs.get("cell_methods", "") for array in dataset.data_vars.values()]
    if {*re.findall(r"\btime: *(\w+)", " ".join(methods))} == {"point"}:
        return None
    lower, upper = np.sort(bounds.values).T
    begins = _real(lower, time)
    # Not the upper bound's date: without leap years, 28 February ends on 1 March.
    lengths = pd.to_timedelta(upper - lower).round(_precision(time))
    if lengths.hasnans:
        raise InputError(f"{name} has a missing time")
    if not lengths.to_numpy().any():
        return None
    return pd.IntervalIndex.from_arrays(begins, begins + lengths.as_unit("us"), closed="left")


def on_even_steps(table: pd.DataFrame, covered: pd.IntervalIndex) -> pd.DataFrame:
    """Each value on every step of its interval, and NaN where there is none."""
    order = covered.left.argsort()
    begins = covered.left[order]
    ends = covered.right[order]
    for time in begins[1:][begins[1:] < ends[:-1]]:
        raise InputError(f"the time bounds overlap at {iso(time)}")
    edges = ticks(begins.append(ends))
    step = int(np.gcd.reduce([*(edges - edges[0]), DAY // pd.Timedelta(1, "us")]))
    check_size(int(edges[-1] - edges[0]) // step, table.shape[1])
    times = pd.date_range(begins[0], ends[-1], freq=f"{step}us", inclusive="left", name="time")
    rows = begins.searchsorted(times, side="right") - 1
    spread = table.iloc[order[rows]].set_axis(times)
    spread[times >= ends[rows]] = np.nan
    return spread


def _counts_time(variable: xr.Variable) -> bool:
    return " since " in str(variable.attrs.get("units"))


def _units(time: xr.DataArray) -> re.Match[str] | None:
    is_placed = getattr(time.dtype, "tz", None) is not None
    return None if is_placed else _TIME_UNITS.fullmatch(str(time.encoding.get("units")))


def _states_zone(time: xr.DataArray) -> bool:
    zone = units["zone"] if (units := _units(time)) else ""
    if zone and not _ZONE.fullmatch(zone):  # which xarray would ignore, or turn the wrong way
        raise InputError(f"the units of time end in {zone!r}; write an offset like +01:00")
    return bool(zone)


def _calendar(values: np.ndarray) -> str | None:
    return getattr(values[0], "calendar", None) if len(values) else None


def _real(values: Any, time: xr.DataArray) -> pd.DatetimeIndex:
    """A model's calendar keeps its dates, and the Julian calendar its instants."""
    calendar = _calendar(values)
    if calendar == "julian":
        values = [value.change_calendar("proleptic_gregorian") for value in values]
    if calendar:
        values = pd.to_datetime([v.isoformat() for v in values], format="ISO8601", errors="coerce")
        if calendar == "360_day" or values.hasnans:
            raise InputError(
                f"the calendar {calendar} has days that ours lacks; convert it first, as xarray's "
                "convert_calendar does"
            )
    times = pd.DatetimeIndex(values, name="time").round(_precision(time)).as_unit("us")
    return times.tz_localize("UTC") if _states_zone(time) else times


def _precision(time: xr.DataArray) -> str:
    """Fractions of a day fall a hair short of the time that they mean."""
    return "min" if time.encoding.get("dtype") == np.float32 else "s"


def _unpacked(array: xr.DataArray, number: Any, stored: np.dtype[Any]) -> Any:
    """A number as the file holds it, through the same arithmetic as the array's values."""
    packing = {key: array.encoding[key] for key in _PACKING if key in array.encoding}
    packed = xr.Dataset({"number": ((), np.array(number).astype(stored), packing)})
    return xr.decode_cf(packed)["number"].values
