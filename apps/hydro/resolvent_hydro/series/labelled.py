"""NetCDF files, and pandas and xarray objects, as tables of numbers over time."""

import io
from typing import TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.storage import MEGABYTE, PathLike, read_bytes
from resolvent_hydro.series import conventions
from resolvent_hydro.series.options import LIMIT_MB
from resolvent_hydro.times import are_dates

# What a reader cannot settle before it knows the valley and the horizon.
KEPT = ("duplicates", "longest_interval", "without_unit", "unmarked", "cut_off")

Labelled: TypeAlias = xr.Dataset | xr.DataArray | pd.DataFrame | pd.Series


def read_netcdf(path: PathLike) -> xr.Dataset:
    """The whole file, decoded."""
    content = read_bytes(path, LIMIT_MB)
    try:
        with _opened(content) as dataset:
            if dataset.nbytes > LIMIT_MB * MEGABYTE:
                raise InputError(f"it holds more than the limit of {LIMIT_MB} MB")
            return dataset.load()
    except InputError:
        raise
    except Exception as error:  # damage comes out of these libraries as errors of any class
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"it is not NetCDF, or is damaged or cut short ({cause})") from None


def _opened(content: bytes) -> xr.Dataset:
    import netCDF4  # loads slowly

    store: xr.backends.AbstractDataStore
    # Of a classic file that is cut short, the NetCDF library would read the rest as zeros.
    if content[:4] in (b"CDF\x01", b"CDF\x02"):
        store = xr.backends.ScipyDataStore(io.BytesIO(content))
    else:
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset("series", memory=content))  # type: ignore[no-untyped-call]
    return xr.open_dataset(store, decode_timedelta=False, create_default_indexes=False)


def as_table(data: Labelled, has_zone: bool, has_marks: bool) -> pd.DataFrame:
    """The readers' own `attrs` are passed on, and "is_bounded" is set if bounds gave the times."""
    attrs = {key: value for key, value in getattr(data, "attrs", {}).items() if key in KEPT}
    if isinstance(data, xr.DataArray) and conventions.is_plain(data):
        return _numbers(data.values.reshape(len(data), -1), *_axes(data), attrs)
    if isinstance(data, xr.DataArray):
        name = data["reservoir"].item() if data.ndim == 1 and "reservoir" in data.coords else None
        data = data.reset_coords(drop=True).to_dataset(name=name or data.name or "value")
    if isinstance(data, xr.Dataset):
        data, is_bounded = _from_dataset(conventions.decoded(data), has_zone, has_marks)
        attrs |= {"is_bounded": True} if is_bounded else {}
    if isinstance(data, pd.Series):
        data = data.to_frame(data.name or "value")
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"a series is a path, or a pandas or xarray object, not {type(data)}")
    if "time" in data.columns:
        data = data.set_index("time")
    _check_times(data.index)
    numbers = data.select_dtypes("number")
    values = numbers.to_numpy(float, na_value=np.nan)
    return _numbers(values, data.index, [str(name) for name in numbers.columns], attrs)


def _axes(array: xr.DataArray) -> tuple[pd.DatetimeIndex, list[str]]:
    """The times and the headers of a plain array."""
    times = array.get_index("time")
    _check_times(times)
    labels = [array.name or "value"]
    if array.ndim > 1:
        labels = list(array.get_index(array.dims[1]))
    return times, [_header(_as_text(label), array) for label in labels]


def _header(label: object, array: xr.DataArray) -> str:
    return f"{label} ({array.attrs['units']})" if array.attrs.get("units") else str(label)


def _numbers(
    values: Floats, times: pd.DatetimeIndex, headers: list[str], attrs: dict[str, object]
) -> pd.DataFrame:
    """A table of its own copy of the values, with NaN for any that is not finite."""
    is_known = np.isfinite(values)
    values = np.where(is_known, values, np.nan)
    if "cut_off" in attrs:  # the row in doubt is the oldest or the newest
        values[[0, -1]] = np.where(is_known[[0, -1]], values[[0, -1]], np.inf)
    table = pd.DataFrame(values, times, headers, copy=False)
    table.attrs = attrs
    return table


def _check_times(times: pd.Index) -> None:
    if not isinstance(times, pd.DatetimeIndex) or times.hasnans or not len(times):
        raise InputError("a series needs an index of times, with none missing")


def _from_dataset(
    dataset: xr.Dataset, has_zone: bool, has_marks: bool
) -> tuple[pd.DataFrame, bool]:
    """The table, and whether time bounds place its values."""
    time = dataset["time"]
    table = pd.DataFrame(_columns(dataset), index=conventions.instants(time))
    _check_times(table.index)
    bounds = conventions.bounds_name(time)
    if bounds and bounds not in dataset.variables and not has_marks:
        raise InputError(
            f"only the bounds {bounds!r} tell which interval each time marks, and they are "
            "missing; give the Dataset or file that has them; or say what it marks with `marks`"
        )
    if (covered := conventions.intervals(dataset)) is not None:
        table = conventions.on_even_steps(table, covered)
    # The conventions put times in UTC, but a date without bounds still means a local day.
    is_local = has_zone or (covered is None and are_dates(table.index))
    if conventions.is_from_netcdf(time) and table.index.tz is None and not is_local:
        table = table.tz_localize("UTC")
    return table, covered is not None


def _columns(dataset: xr.Dataset) -> dict[str, np.ndarray]:
    """Each series' values, by its label and its unit in brackets."""
    found = []
    for name, array in dataset.data_vars.items():
        others = [dim for dim in array.dims if dim != "time"]
        if len(others) > 1:
            others = [dim for dim in others if array.sizes[dim] > 1]
        if "time" not in array.dims or array.dtype.kind not in "fiu" or str(name).endswith("bnds"):
            continue
        if len(others) > 1:
            raise InputError(f"{name} is a grid over {others}; select the cells that you need")
        labels = list(map(_as_text, array[others[0]].values)) if others else [name]
        values = conventions.valid_values(array).transpose(..., "time").values
        for label, series in zip(labels, values.reshape(len(labels), -1), strict=True):
            found.append((name, _header(label, array), series))
    is_clear = len({header for _, header, _ in found}) == len(found)
    columns = {header if is_clear else f"{name} {header}": values for name, header, values in found}
    if len(columns) < len(found):
        raise InputError("two series have the same label")
    return columns


def _as_text(label: object) -> str:
    """A classic file holds names as bytes, padded to one length."""
    return label.decode(errors="replace").strip() if isinstance(label, bytes) else str(label)
