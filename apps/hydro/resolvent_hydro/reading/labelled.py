"""NetCDF files, and pandas and xarray objects, as tables of numbers over time."""

import io
from pathlib import Path

import pandas as pd
import xarray as xr

from resolvent.errors import InputError
from resolvent.storage import MEGABYTE, PathLike, read_bytes
from resolvent_hydro.reading.options import LIMIT_MB
from resolvent_hydro.times import are_dates

# What a reader cannot settle before it knows the valley and the horizon.
KEPT = ("duplicates", "longest_interval", "without_unit")


def read_netcdf(path: PathLike, timezone_given: bool) -> pd.DataFrame:
    try:
        with Path(path).open("rb") as file:
            is_classic = file.read(4) in (b"CDF\x01", b"CDF\x02")
        # Of a classic file that is cut short, the NetCDF library would read the rest as zeros.
        source = io.BytesIO(read_bytes(path, LIMIT_MB)) if is_classic else path
        engine = "scipy" if is_classic else "netcdf4"
        with xr.open_dataset(source, engine=engine, create_default_indexes=False) as dataset:
            if dataset.nbytes > LIMIT_MB * MEGABYTE:
                raise InputError(f"it holds more than the limit of {LIMIT_MB} MB")
            table = as_table(dataset.load())
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except Exception as error:  # damage comes out of these libraries as errors of any class
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"it is not NetCDF, or is damaged or cut short ({cause})") from None
    # NetCDF's conventions put times in UTC, but a date still means a local day.
    stays_naive = timezone_given or are_dates(table.index)
    return table if stays_naive else table.tz_localize("UTC")


def as_table(data: xr.Dataset | xr.DataArray | pd.DataFrame | pd.Series) -> pd.DataFrame:
    """The `attrs` that the readers set are passed on."""
    attrs = {key: value for key, value in getattr(data, "attrs", {}).items() if key in KEPT}
    if isinstance(data, xr.DataArray):
        name = data["reservoir"].item() if data.ndim == 1 and "reservoir" in data.coords else None
        data = data.reset_coords(drop=True).to_dataset(name=name or data.name or "value")
    if isinstance(data, xr.Dataset):
        data = _from_dataset(data)
    if isinstance(data, pd.Series):
        data = data.to_frame(data.name or "value")
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"a series is a path, or a pandas or xarray object, not {type(data)}")
    if "time" in data.columns:
        data = data.set_index("time")
    if not isinstance(data.index, pd.DatetimeIndex) or data.index.hasnans or not len(data):
        raise InputError("a series needs an index of times, with none missing")
    table = data.select_dtypes("number").astype(float).rename(columns=str)
    table.attrs = attrs
    return table


def _from_dataset(dataset: xr.Dataset) -> pd.DataFrame:
    if "time" not in dataset.dims:
        raise InputError("a series needs a dimension called time")
    found = []
    for name, array in dataset.data_vars.items():
        others = [dim for dim in array.dims if dim != "time"]
        if len(others) > 1:
            others = [dim for dim in others if array.sizes[dim] > 1]
        if "time" not in array.dims or array.dtype.kind not in "fiu" or str(name).endswith("bnds"):
            continue
        if len(others) > 1:
            raise InputError(f"{name} is a grid over {others}; select the cells that you need")
        labels = array[others[0]].values.astype(str) if others else [name]
        unit = f" ({array.attrs['units']})" if array.attrs.get("units") else ""
        values = array.transpose(..., "time").values.reshape(len(labels), -1)
        for label, series in zip(labels, values, strict=True):
            found.append((name, f"{label}{unit}", series))
    is_clear = len({header for _, header, _ in found}) == len(found)
    columns = {header if is_clear else f"{name} {header}": values for name, header, values in found}
    if len(columns) < len(found):
        raise InputError("two series have the same label")
    return pd.DataFrame(columns, index=dataset["time"].to_index())
