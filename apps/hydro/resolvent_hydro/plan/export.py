"""A plan's data as a file."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import xarray as xr

from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.times import iso

_FORMATS = (".csv", ".nc", ".png", ".svg", ".pdf")


def check_format(path: PathLike) -> str:
    """The path's suffix, if a plan can be saved under it."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"{path}: a plan's name must end in one of {', '.join(_FORMATS)}")
    return suffix


def write_csv(data: xr.Dataset, path: Path) -> None:
    """Write a row for each step.

    Each header starts with the quantity, so no user's name can begin a spreadsheet formula.
    """
    times = pd.Index(map(iso, data.indexes["time"]), name="time")
    columns = {}
    for name, array in data.data_vars.items():
        unit = "0/1" if array.attrs["units"] == "1" else array.attrs["units"]
        labels = [f" {label}" for label in array[array.dims[1]].values] if array.ndim > 1 else [""]
        table = array.values.reshape(len(times), len(labels)).round(6) + 0  # no -0.0
        for label, values in zip(labels, table.T, strict=True):
            columns[f"{name}{label} ({unit})"] = values
    pd.DataFrame(columns, times).to_csv(path)


def write_netcdf(data: xr.Dataset, proof: Mapping[str, object], path: Path) -> None:
    """Write the data, with the known figures of `proof` as attributes."""
    utc = data.indexes["time"].tz_convert(None)  # as NetCDF's conventions have it
    data = data.assign_coords(time=utc)
    data.attrs = data.attrs | {key: value for key, value in proof.items() if value is not None}
    try:
        data.to_netcdf(path, engine="netcdf4")
    except RuntimeError as error:
        raise OSError(f"{error}; is the disk full?") from None
