"""NetCDF files, and the xarray objects that come from them, follow the CF conventions."""

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from resolvent_hydro.series.inflows import inflow_table
from valleys import series, valley

HOURS = "hours since 2025-01-06 00:00:00"
NAN = np.nan


@pytest.fixture
def written(tmp_path):
    """Numbers go into the file as they are. None leaves a cell unwritten."""

    def write(times, values, kind="f8", *, time=None, bounds=None, fill=None, **attrs):
        with netCDF4.Dataset(tmp_path / "q.nc", "w") as file:
            file.createDimension("time", len(times))
            stamps = file.createVariable("time", "f8", "time")
            stamps.setncatts({"units": HOURS} | (time or {}))
            stamps[:] = times
            if bounds is not None:
                file.createDimension("side", 2)
                file.createVariable("cells", "f8", ("time", "side"))[:] = bounds
                stamps.bounds = "cells"
            flows = file.createVariable("lake", kind, "time", fill_value=fill)
            flows.set_auto_maskandscale(False)
            flows.setncatts({"units": "m3 s-1"} | attrs)
            for k, value in enumerate(values):
                if value is not None:
                    flows[k] = value
        return tmp_path / "q.nc"

    return write


@pytest.fixture(params=["file", "decoded", "with all coordinates", "raw"])
def read(request):
    opening = {"raw": {"decode_cf": False}, "with all coordinates": {"decode_coords": "all"}}

    def read(path):
        if request.param != "file":
            path = xr.load_dataset(path, **opening.get(request.param, {}))
        return inflow_table(path)["lake"]

    return read


def hours(count, first="2025-01-06"):
    return list(pd.date_range(first, periods=count, freq="h", tz="UTC"))


@pytest.mark.parametrize("place", [0, 0.5, 1])
@pytest.mark.parametrize("order", [1, -1])
def test_bounds_place_a_value_wherever_its_time_lies(written, read, place, order):
    bounds = np.array([[0, 1], [1, 2], [2, 3]])[::order, ::order]
    flows = read(written((np.arange(3) + place)[::order], [5, 6, 7][::order], bounds=bounds))
    assert flows.to_dict() == dict(zip(hours(3), [5, 6, 7], strict=True))


def test_bounds_may_differ_in_length_and_leave_gaps(written, read):
    flows = read(written([2, 3, 5], [5, 6, 7], bounds=[[0, 2], [2, 3], [4, 5]]))
    assert list(flows.index) == hours(5)
    np.testing.assert_equal(flows.to_numpy(), [5, 5, 6, NAN, 7])


def test_a_monthly_mean_holds_for_its_month(written):
    time = {"units": "days since 2025-01-01"}
    path = written([15, 45], [5, 6], time=time, bounds=[[0, 31], [31, 59]])
    prices = series(valley(), np.ones(24), start="2025-01-31T12:00")[0]
    assert make_case(valley(), prices, path).inflow.ravel().tolist() == [5] * 13 + [6] * 11


def test_bounds_win_over_marks_but_do_not_move_an_instant(written):
    arguments = {"times": [1, 2], "values": [5, 6], "bounds": [[0, 1], [1, 2]]}
    assert list(hydro.read_inflows(written(**arguments), marks="end").indexes["time"]) == hours(2)
    points = hydro.read_inflows(written(**arguments, cell_methods="time: point"))
    assert list(points.indexes["time"]) == hours(3)[1:]


def test_bounds_that_overlap_or_are_lost_get_a_message(written, tmp_path):
    with pytest.raises(rv.InputError, match="overlap at 2025-01-06T01:00"):
        hydro.read_inflows(written([1, 2], [5, 6], bounds=[[0, 2], [1, 3]]))
    alone = xr.load_dataset(written([1, 2], [5, 6], bounds=[[0, 1], [1, 2]]))["lake"]
    with pytest.raises(rv.InputError, match=r"'cells'.* missing"):
        inflow_table(alone)
    path = written([1, 2], [5, 6], time={"bounds": "cells"})
    with pytest.raises(rv.InputError, match="`marks`"):
        hydro.read_inflows(path)
    assert list(hydro.read_inflows(path, marks="end").indexes["time"]) == hours(2)


@pytest.mark.parametrize(
    "since",
    [
        "2025-01-06 01:00:00 +01:00",
        "2025-1-5 18:00:00.0 -6:00",
        "2025-01-06T05:30+0530",
        "2025-01-06 00:00:00 UTC",
        "2025-01-06T00:00:00Z",
        "2025-01-06 UTC",
    ],
)
@pytest.mark.parametrize("calendar", ["standard", "noleap"])
def test_an_offset_in_the_units_gives_instants_whatever_the_timezone(
    written, read, since, calendar
):
    path = written([0, 1], [5, 6], time={"units": f"days since {since}", "calendar": calendar})
    days = hours(25)[::24]
    assert list(read(path).index) == days
    assert list(hydro.read_inflows(path, timezone="Asia/Tokyo").indexes["time"]) == days


@pytest.mark.parametrize("zone", ["CET", "UTC+1"])
def test_a_zone_that_the_conventions_lack_is_refused(written, read, zone):
    with pytest.raises(rv.InputError, match=r"like \+01:00"):
        read(written([0, 1], [5, 6], time={"units": f"{HOURS} {zone}"}))


def test_fractions_of_a_day_give_round_times(written, read):
    times = 45661 + np.arange(30) / 24
    assert list(read(written(times, times, time={"units": "days since 1900-1-1"})).index) == hours(
        30
    )


@pytest.mark.parametrize(
    ("calendar", "since", "days"),
    [
        ("noleap", "2024-02-28", ["2024-02-28", "2024-03-01"]),
        ("all_leap", "2024-02-28", ["2024-02-28", "2024-02-29"]),
        ("julian", "2024-12-24", ["2025-01-06", "2025-01-07"]),
        ("all_leap", "2025-02-28", None),
        ("360_day", "2025-01-06", None),
    ],
)
def test_a_calendar_gives_real_days_or_a_message(written, read, calendar, since, days):
    path = written([0, 1], [5, 6], time={"units": f"days since {since}", "calendar": calendar})
    if days:
        assert list(read(path).index) == list(pd.to_datetime(days))
    else:
        with pytest.raises(rv.InputError, match=calendar):
            read(path)


def test_a_year_without_leap_days_has_no_value_on_29_february(written, read):
    time = {"units": "days since 2024-02-28", "calendar": "noleap"}
    flows = read(written([0.5, 1.5], [5, 6], time=time, bounds=[[0, 1], [1, 2]]))
    np.testing.assert_equal(flows.to_numpy(), [5, NAN, 6])


PACKED = {"scale_factor": np.float32(0.1), "add_offset": np.float32(4)}


@pytest.mark.filterwarnings("ignore:.*multiple fill values")
@pytest.mark.parametrize(
    ("kind", "values", "attrs"),
    [
        ("f4", [5, -1, 7], {"fill": -1}),
        ("f4", [5, -1, 7], {"missing_value": np.float32(-1)}),
        ("f8", [5, -2, 7], {"fill": -1, "missing_value": [-2.0, -3.0]}),
        *((kind, [5, None, 7], {}) for kind in ("f4", "f8", "i2", "i4", "u2")),
        ("i2", [5, None, 7], {"missing_value": np.int16(-1)}),
        ("i2", [10, None, 30], PACKED),
        ("i2", [10, -1, 30], PACKED | {"fill": -1}),
        ("f4", [5, 4, 7], {"valid_min": 5.0}),
        ("i4", [5, 8, 7], {"valid_max": 7}),
        ("i2", [10, 31, 30], PACKED | {"valid_range": np.int16([10, 30])}),
        ("i2", [10, 31, 30], PACKED | {"valid_range": np.float32([5, 7])}),
        ("i2", [-5, -8, -7], {"scale_factor": -1.0, "valid_min": np.int16(-7)}),
    ],
)
def test_a_cell_without_a_valid_value_is_a_gap(written, read, kind, values, attrs):
    np.testing.assert_allclose(read(written([0, 1, 2], values, kind, **attrs)), [5, NAN, 7])


def test_the_dimension_of_times_may_have_another_name(written, read, tmp_path):
    dataset = xr.load_dataset(written([0, 1], [5, 6])).rename(time="valid_time")
    dataset.to_netcdf(tmp_path / "other.nc")
    assert list(read(tmp_path / "other.nc").index) == hours(2)


def test_a_time_that_was_never_written_is_refused(written):
    with pytest.raises(rv.InputError, match=r"q\.nc"):
        hydro.read_inflows(written([0, netCDF4.default_fillvals["f8"], 2], [5, 6, 7]))
