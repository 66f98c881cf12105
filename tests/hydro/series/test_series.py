import numpy as np
import pandas as pd
import pytest
import xarray as xr

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from valleys import lake, series, valley

CLEAN = "time,price\n2025-10-26T00:00Z,1.5\n2025-10-26T01:00Z,-2\n2025-10-26T02:00Z,3\n"
ONE, TWO = valley(), valley(lake("upper", downstream="lower"), lake("lower"))


def written(tmp_path, text, name="series.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


def daily(values, start="2025-10-25"):
    return pd.Series(values, pd.date_range(start, periods=len(values)), float)


def flat(start, hours, freq="h"):
    return series(ONE, np.ones(hours), freq=freq, start=start)[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff\r\n" + CLEAN.replace("\n", "\r\n") + ",\r\n\r\n",
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("time", "Time"),
        CLEAN + "2025-10-26T01:00Z,-2\n",
        "time,price\n2025-10-26 02:00,1.5\n2025-10-26 02:00,-2\n2025-10-26 03:00,3\n",
        "time,price\n2025-10-26 03:00,3\n2025-10-26 02:00,-2\n2025-10-26 02:00,1.5\n",
        ",zone,price,time\n0,FR,1.5,2025-10-26T02:00+02:00\n1,FR,-2,2025-10-26T02:00+01:00\n"
        "2,FR,3,2025-10-26T03:00+01:00\n",
    ],
)
def test_prices_read_the_same_however_they_were_saved(tmp_path, text):
    case = make_case(ONE, hydro.read_prices(written(tmp_path, text)), daily([1, 1]))
    assert case.price.tolist() == [1.5, -2, 3]
    assert case.times[0] == pd.Timestamp("2025-10-26T00:00Z")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "series.csv"),
        (CLEAN.split("\n", 1)[1], "first row must name"),
        (CLEAN.replace("2025-10-26T01:00Z", "26/10/2025 01:00"), "26/10/2025 01:00"),
        (CLEAN.replace("01:00Z", "01:00"), "UTC offset or none"),
        (CLEAN.replace(",-2", ",two"), "'two' at 2025-10-26T01:00Z"),
        (CLEAN.replace(",-2", ",inf"), "'inf'"),
        (CLEAN.replace("1.5", '"1,500"'), "thousands separator"),
        (CLEAN.replace("1.5", "1,5"), "row 2 has more cells than the header"),
        (CLEAN.replace(",-2", ","), r"no price at 2025-10-26T02:00\+01:00"),
        (CLEAN + "2025-10-26T01:00Z,9\n", r"02:00\+01:00 appears twice"),
        (CLEAN.replace("price", "price (ct/kWh)"), "EUR/MWh"),
        (CLEAN.replace("Z", ""), "2025-10-26 02:00 is skipped or repeated"),
        ("time,FR,DE\n2025-10-26T00:00Z,1,2\n", "choose one of"),
    ],
)
def test_what_is_unclear_gets_a_message(tmp_path, text, message):
    with pytest.raises(rv.InputError, match=message):
        make_case(ONE, hydro.read_prices(written(tmp_path, text)), daily([1, 1]))


def test_column_and_timezone_settle_it(tmp_path):
    path = written(tmp_path, "time,France [EUR/MWh],Germany [EUR/MWh]\n2025-01-01 05:00,1,2\n")
    prices = hydro.read_prices(path, column="germ", timezone="UTC")
    assert prices.to_series().to_dict() == {pd.Timestamp("2025-01-01T05:00Z"): 2}
    with pytest.raises(rv.InputError, match="exactly one"):
        hydro.read_prices(path, column="EUR")


@pytest.mark.parametrize(
    "text",
    [
        "time,upper,lower\n2025-10-25,1,2\n",
        "date,Lower (m³/s),Upper [l/s],remark\n2025-10-25,2,1000,dry\n",
        "time,reservoir,flow (l/s)\n2025-10-25,lower,2000\n2025-10-25,upper,1000\n",
    ],
)
def test_inflows_are_matched_by_name_and_converted(tmp_path, text):
    case = make_case(TWO, flat("2025-10-25", 24), hydro.read_inflows(written(tmp_path, text)))
    assert case.inflow.tolist() == [[1, 2]] * 24


def test_a_reservoir_without_inflows_is_an_error():
    with pytest.raises(rv.InputError, match="column for 'lower'"):
        make_case(TWO, flat("2025-10-25", 24), daily([1]).to_frame("upper"))


def test_netcdf_hours_are_utc_and_its_dates_are_local_days(tmp_path):
    hours = pd.date_range("2025-10-24T22:00", periods=49, freq="h")
    xr.DataArray(np.arange(49.0), {"time": hours}, name="price").to_netcdf(tmp_path / "p.nc")
    coords = {"reservoir": ["lower", "upper"], "time": daily([0, 0]).index}
    flows = xr.DataArray([[1e3, 2e3], [3e3, 4e3]], coords, name="q", attrs={"units": "l s-1"})
    flows.to_netcdf(tmp_path / "q.nc")
    files = hydro.read_prices(tmp_path / "p.nc"), hydro.read_inflows(tmp_path / "q.nc")
    case = make_case(TWO, *files, "2025-10-25", 2)
    assert case.price.tolist() == list(range(49))
    assert case.inflow.tolist() == [[3, 1]] * 24 + [[4, 2]] * 25


@pytest.mark.parametrize(
    ("day", "freq", "steps"),
    [("2025-03-30", "h", 23), ("2025-10-26", "h", 25), ("2025-10-26", "15min", 100)],
)
def test_a_daily_inflow_holds_over_a_day_of_any_length(day, freq, steps):
    before = pd.Timestamp(day) - pd.Timedelta(days=1)
    for flows in (daily([1, 2, 3], before), daily([1, 2], before), daily([2], day)):
        for inflows in (flows, flows.tz_localize("Europe/Paris").tz_convert("UTC")):
            case = make_case(ONE, flat(before, 400, freq), inflows, day, 1)
            assert case.inflow.ravel().tolist() == [2] * steps


def test_finer_inflows_are_averaged():
    prices, quarters = flat("2025-01-06", 2), flat("2025-01-06", 8, "15min") * np.arange(8)
    assert make_case(ONE, prices, quarters).inflow.ravel().tolist() == [1.5, 5.5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": "2025-10-24"}, r"no price at 2025-10-24T00:00\+02:00: the data run from"),
        ({"days": 5}, r"no price at 2025-10-29T00:00\+01:00"),
        ({"inflows": daily([1, 1, 1])}, r"no inflow for lake at 2025-10-28T00:00\+01:00"),
        ({"inflows": daily([1, np.nan, 1, 1])}, r"at 2025-10-26T00:00\+02:00: the data have a gap"),
        ({"inflows": daily([1] * 6).drop("2025-10-27")}, r"at 2025-10-27T00:00\+01:00"),
        ({"prices": flat("2025-10-25", 97).drop("2025-10-25T07:00+02:00")}, "2025-10-25T07:00"),
        ({"start": "03/04/2025"}, "not a time like"),
        ({"start": "2025-10-26T02:30"}, "skipped or repeated"),
        ({"start": "2025-10-25T00:30", "days": 1}, "no price at 2025-10-25T00:30"),
        ({"days": 0}, "days must be"),
        ({"end": "2025-10-27"}, "not both"),
    ],
)
def test_a_gap_or_a_horizon_outside_the_data_names_the_time(change, message):
    good = {"prices": flat("2025-10-25", 97), "inflows": daily([1] * 4), "days": 4}
    assert len(make_case(ONE, **good).times) == 97
    with pytest.raises(rv.InputError, match=message):
        make_case(ONE, **good | change)


def test_synthetic_series_are_seeded_labelled_and_lifelike():
    built_in = hydro.Valley.built_in()
    prices, inflows = hydro.synthetic_series(built_in, "2025-01-01", 365, seed=1)
    assert prices.identical(hydro.synthetic_series(built_in, "2025-01-01", 365, seed=1)[0])
    assert prices.attrs["source"] == inflows.attrs["source"] == "synthetic"
    price, flow = prices.to_series(), inflows.values[:, 0]
    by_hour, by_day = (price.groupby(k).mean() for k in (price.index.hour, price.index.day_of_week))
    assert by_hour[20] > by_hour[4] + 20 and by_day[2] > by_day[6] + 10
    assert price.min() < 0 and flow.max() > 4 * np.median(flow)
