"""A plan as a file."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from resolvent.errors import InputError
from resolvent.storage import PathLike, replacing
from resolvent_hydro.times import iso

if TYPE_CHECKING:
    from resolvent_hydro.plan import Plan


def _with_water_values(plan: "Plan") -> xr.Dataset:
    return plan.data.assign(water_value=plan.water_values)


def _write_csv(plan: "Plan", path: Path) -> None:
    """Each header starts with the quantity, so no user's name can begin a spreadsheet formula."""
    columns = {}
    for name, array in _with_water_values(plan).data_vars.items():
        unit = "0/1" if array.attrs["units"] == "1" else array.attrs["units"]
        labels = [f" {label}" for label in array[array.dims[1]].values] if array.ndim > 1 else [""]
        table = array.values.reshape(len(plan.case.times), len(labels)).round(6) + 0  # no -0.0
        for label, values in zip(labels, table.T, strict=True):
            columns[f"{name}{label} ({unit})"] = values
    times = pd.Index(map(iso, plan.case.times), name="time")
    pd.DataFrame(columns, times).to_csv(path)


def _write_netcdf(plan: "Plan", path: Path) -> None:
    result = plan.result
    proof = {
        "status": str(result.status),
        "objective_eur": result.objective,
        "bound_eur": result.bound,
        "power_error_mw": plan.power_error_mw,
        "violations": "\n".join(map(str, plan.violations)) or None,
    }
    utc = plan.case.times.tz_convert(None)  # as NetCDF's conventions have it
    data = _with_water_values(plan).assign_coords(time=utc)
    data.attrs = data.attrs | {key: value for key, value in proof.items() if value is not None}
    try:
        data.to_netcdf(path, engine="netcdf4")
    except RuntimeError as error:
        raise OSError(f"{error}; is the disk full?") from None


def _write_plot(plan: "Plan", path: Path) -> None:
    from resolvent_hydro.plots import plot_plan  # Matplotlib loads slowly

    plot_plan(plan).savefig(path, dpi=130)


_WRITERS = {".csv": _write_csv, ".nc": _write_netcdf} | dict.fromkeys(
    (".png", ".svg", ".pdf"), _write_plot
)


def check_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"{path}: a plan's name must end in one of {', '.join(_WRITERS)}")
    return suffix


def save_plan(plan: "Plan", path: PathLike) -> None:
    write = _WRITERS[check_format(path)]
    with replacing(path) as draft:
        write(plan, draft)
