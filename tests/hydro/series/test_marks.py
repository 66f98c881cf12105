"""Times that mark the ends of intervals are never taken for starts, and starts pass."""

import csv

import numpy as np
import pandas as pd
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from support import SHARED, needs_shared
from valleys import series, valley

PARIS = valley()
NAIVE, OFFSET, UTC = "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M%z", "%Y-%m-%dT%H:%MZ"
LAYOUTS = SHARED / "exports" / "layouts" / "expected.csv"


@pytest.fixture
def written(tmp_path):
    def write(times, spelling=NAIVE, head="time,price"):
        shown = times.tz_convert("UTC") if spelling == UTC else times
        rows = "".join(f"{time:{spelling}},{k}\n" for k, time in enumerate(shown))
        (tmp_path / "p.csv").write_text(f"{head}\n{rows}")
        return tmp_path / "p.csv"

    return write


def starts(first="2025-01-06", step="h", days=2, zone="Europe/Paris"):
    last = pd.Timestamp(first) + pd.Timedelta(days=days)
    return pd.date_range(first, last, freq=step, tz=zone, inclusive="left")


def case_of(prices, river=PARIS):
    return make_case(river, prices, {"lake": 1})


@pytest.mark.parametrize(
    ("step", "spelling"),
    [(step, spelling) for step in ("5min", "30min") for spelling in (NAIVE, OFFSET, UTC)]
    + [("1h", NAIVE)],
)
@pytest.mark.parametrize("first", ["2025-01-06", "2025-03-29", "2025-10-25"])
def test_whole_days_of_ends_are_asked_about_and_then_read(written, step, spelling, first):
    times = starts(first, step)
    path = written(times + pd.Timedelta(step), spelling)
    for prices in (lambda: path, lambda: hydro.read_prices(path)):
        with pytest.raises(rv.InputError, match=r"ends of intervals.*`marks`"):
            case_of(prices())
    case = case_of(hydro.read_prices(path, timezone="Europe/Paris", marks="end"))
    assert list(case.times) == list(times) and case.price.tolist() == list(range(len(times)))


@pytest.mark.parametrize(
    ("times", "spelling", "head"),
    [
        (starts("2025-07-07T01:00"), OFFSET, "time,price"),
        (starts("2025-01-06T01:00", zone="UTC"), UTC, "time,price"),
        (starts("2025-01-06T00:05", "5min")[:50], NAIVE, "time,price"),
        (starts("2025-01-06T00:59"), NAIVE, "time,price"),
        (starts("2025-01-06T00:59:59"), NAIVE, "time,price"),
        *(
            (starts("2025-01-06T07:00"), NAIVE, head)
            for head in (
                "INTERVALENDING,price",
                "EndTime,price",
                "enddate,price",
                "time,price (hour ending)",
                "# Times are the end of each interval\ntime,price",
            )
        ),
    ],
)
def test_other_signs_of_ends_are_asked_about(written, times, spelling, head):
    path = written(times, spelling, head)
    with pytest.raises(rv.InputError, match="`marks`"):
        case_of(path)
    assert case_of(hydro.read_prices(path, marks="start")).times[0] == times[0]


@pytest.mark.parametrize(
    ("times", "spelling", "head", "zone"),
    [
        (starts(), UTC, "time", "Europe/Paris"),
        (starts(step="15min"), UTC, "time", "Europe/Paris"),
        (starts(), UTC, "time", "Europe/Helsinki"),  # where the market's day begins at 01:00
        (starts(zone="Atlantic/Azores"), UTC, "time", "Atlantic/Azores"),  # from 01:00Z
        (starts(step="30min", zone="Asia/Kolkata"), UTC, "time", "Asia/Kolkata"),
        (starts(zone="UTC"), UTC, "time", "Europe/Paris"),
        (starts(zone="UTC").tz_convert("Europe/Paris"), OFFSET, "time", "Europe/Paris"),
        (starts("2025-01-06T10:15", "15min"), UTC, "time", "Europe/Paris"),
        (starts()[1:], NAIVE, "time", "Europe/Paris"),
        (starts(step="15min")[1:], NAIVE, "time", "Europe/Paris"),
        (starts("2025-01-06T01:00"), NAIVE, "Start", "Europe/Paris"),
        (starts("2025-01-06T01:00"), "%d.%m.%Y %H:00 - %H:59", "MTU", "Europe/Paris"),
        (starts(), NAIVE, "# For the period ending 7 January\ntime", "Europe/Paris"),
    ],
)
def test_ordinary_starts_need_no_option(written, times, spelling, head, zone):
    path = written(times, spelling, f"{head},price")
    case = case_of(hydro.read_prices(path), PARIS.model_copy(update={"timezone": zone}))
    assert list(case.times) == list(times)


@pytest.mark.parametrize("rest", ["1s", "1min"])
@pytest.mark.parametrize("step", ["15min", "1h", "24h"])
def test_an_intervals_last_moment_stands_for_its_end(written, step, rest):
    times = starts(step=step, days=3)
    path = written(times + pd.Timedelta(step) - pd.Timedelta(rest), head="time,lake")
    with pytest.raises(rv.InputError, match="`marks`"):
        hydro.read_inflows(path)
    read = hydro.read_inflows(path, timezone="Europe/Paris", marks="end")
    assert list(read.indexes["time"]) == list(times)


def test_ends_follow_a_change_of_interval_and_leave_a_gap_open(written):
    hours, quarters = starts(days=1).delete(5), starts("2025-01-07", "15min", 1)
    ends = (hours + pd.Timedelta("1h")).append(quarters + pd.Timedelta("15min"))
    read = hydro.read_prices(written(ends), timezone="Europe/Paris", marks="end")
    assert list(read.indexes["time"]) == list(hours.append(quarters))


@pytest.mark.parametrize(
    ("header", "marks"), [("Hour", None), ("Hour", "end"), ("HE", "end"), ("HourEnding", "end")]
)
def test_hour_1_of_24_is_moved_back_once(tmp_path, header, marks):
    rows = "".join(f"2025-01-06,{hour},{hour}\n" for hour in range(1, 25))
    (tmp_path / "p.csv").write_text(f"Date,{header},price\n{rows}")
    assert case_of(hydro.read_prices(tmp_path / "p.csv", marks=marks)).times[0] == starts()[0]


@pytest.mark.parametrize("name", ["plan.csv", "plan.nc"])
def test_a_saved_plan_may_begin_at_any_time(tmp_path, name):
    given = series(PARIS, np.arange(96), freq="15min", start="2025-01-06T00:15")
    plan = hydro.schedule(PARIS, *given, policy=None)
    plan.save(tmp_path / name)
    committed = make_case(PARIS, *given, committed=tmp_path / name).committed
    assert committed == pytest.approx(plan.plant_power)


@needs_shared
@pytest.mark.parametrize(
    "row",
    list(csv.DictReader(LAYOUTS.read_text().splitlines())) if LAYOUTS.exists() else [],
    ids=lambda row: row["file"],
)
def test_a_publishers_layout_is_read_rightly_or_refused(row):
    read = hydro.read_prices if row["kind"] == "price" else hydro.read_inflows
    unit = row["unit"] or ("EUR/MWh" if row["kind"] == "price" else None)
    arguments = LAYOUTS.with_name(row["file"]), row["column"] or None, row["timezone"], unit
    try:
        found = read(*arguments, marks=row["marks"] or None)
    except rv.InputError as error:
        if "`marks`" not in str(error):
            assert row["file"] != "gauge_windows.csv"
            return
        found = read(*arguments, marks="end")
    found = found.squeeze().to_series()
    assert (len(found), found.index[0]) == (int(row["rows"]), pd.Timestamp(row["first_utc"]))
    assert found[pd.Timestamp(row["spot_utc"])] == pytest.approx(float(row["spot_value"]))
