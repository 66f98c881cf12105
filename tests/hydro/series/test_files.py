"""Files as people bring them."""

import csv
from datetime import datetime, time

import fsspec
import numpy as np
import openpyxl
import pandas as pd
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from support import SHARED, needs_shared
from valleys import at, lake, series, valley

ONE, TWO = valley(), valley(lake("upper", downstream="lower"), lake("lower"))
EXPECTED = {pd.Timestamp("2025-03-14T22:00Z"): 1234.5, pd.Timestamp("2025-03-14T23:00Z"): -2}
EXPORTS = SHARED / "exports" / "expected.csv"


@pytest.fixture
def written(tmp_path):
    def write(text, name="series.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def prices_in(path, **options):
    return hydro.read_prices(path, timezone="Europe/Paris", **options).to_series().to_dict()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("14.03.2025 23:00", "15.03.2025 00:00"),
        ("14/3/25 23h00", "15/3/25 0h00"),
        ("3/14/2025 11:00:00 PM", "3/15/2025 12:00:00 AM"),
        ("2025/03/14 23:00:00.000", "2025/03/15"),
        ("14-Mar-25 23:00", "15-MAR-25 00:00"),
        ("Fri, March 14th, 2025 11 pm", "Sat, March 15th, 2025 12 am"),
        ("14 mars 2025 23:00", "15. März 2025 00:00 Uhr"),
        ("202503142300", "20250315T0000"),
        ("14.03.2025 23:00 - 15.03.2025 00:00", "15.03.2025 00:00 - 01:00"),
        ("2025-03-14T22:00Z/2025-03-14T23:00Z", "2025-03-14T18:00-0500/2025-03-14T19:00-0500"),
        ("2025-03-14 18:00 EDT", "2025-03-15 00:00 (CET)"),
    ],
)
def test_dates_read_the_same_however_they_are_spelled(written, first, second):
    assert prices_in(written(f"time;price\n{first};1234,5\n{second};-2\n")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        'Day-ahead\nExported;2025-04-01\n\n# a "note\nTIME;Price\n;EUR/MWh\n'
        "2025-03-14 23:00;1.234,5\n;\n2025-03-15 00:00;\u22122\nTotal;1232,5\nSource: somewhere\n",
        'sep=,\ndate,time,price\n2025-03-14,23:00,"1,234.50"\ndate,time,price\n2025-03-15,00:00,-2\n',
        "Day|From|To|Price\r15.03.2025|00:00|01:00|-2\r14.03.2025|23:00|24:00|1 234,5\r",
        "Date\tHour\tPrice\n14.03.2025\t24\t1234.5\n15.03.2025\t1\t-2\n",
        "end,start,price\n2025-03-15 00:00,2025-03-14 23:00,1234.5\n"
        "2025-03-15 01:00,2025-03-15 00:00,-2\n2025-03-15 02:00,2025-03-15 01:00,\n",
        "Local,TimeUTC,price\n2025-03-14 17:00,2025-03-14 22:00,1234.5\n"
        "2025-03-14 18:00,2025-03-14 23:00,-2\n",
        "Time (UTC+2),price\n2025-03-15 00:00,1234.5\n2025-03-15 01:00,-2\n",
    ],
)
def test_a_table_is_found_however_it_is_laid_out(written, text):
    assert prices_in(written(text)) == EXPECTED


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz", ".zip"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_every_reader_takes_every_encoding_and_packing(tmp_path, encoding, packing):
    def saved(name, content):
        with fsspec.open(tmp_path / f"{name}{packing}", "wb", compression="infer") as file:
            file.write(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / f"{name}{packing}"

    prices = "Zeit;Preis (€/MWh)\r\n14. März 2025 23:00;1234,5\r\n15. März 2025 00:00;-2\r\n"
    assert prices_in(saved("p.csv", prices)) == EXPECTED
    flows = hydro.read_inflows(saved("q.txt", "date\tMühle (m³/h)\n2025-01-06\t7200\n"))
    assert flows.sel(reservoir="Mühle").item() == 2
    assert hydro.State.load(saved("s.toml", 'volume_hm3."Mühle" = 2\n')).volume_hm3 == {"Mühle": 2}
    listed = '[[outage]]\nplant = "Mühle"\nstart = 2025-01-06\nend = 2025-01-07\n'
    for name, text in (("o.toml", listed), ("o.csv", "plant,start,end\nMühle,20250106,20250107")):
        assert hydro.read_outages(saved(name, text))[0].plant == "Mühle"
    table = pd.Series([1.0], pd.DatetimeIndex(["2025-01-06"], name="time"), name="price")
    table.to_excel(tmp_path / "own.xlsx")
    table.to_xarray().to_netcdf(tmp_path / "own.nc")
    for kind in ("xlsx", "nc"):
        content = (tmp_path / f"own.{kind}").read_bytes()
        assert hydro.read_prices(saved(f"p.{kind}", content)).item() == 1


def test_an_interval_without_spaces_is_no_offset(written):
    rows = "".join(f"14.03.2025,{hour:02}:00-{hour + 1:02}:00,{hour}\n" for hour in range(4))
    read = prices_in(written(f"date,period,price\n{rows}"))
    assert [time.hour for time in read] == list(read.values()) == [0, 1, 2, 3]


def test_an_excel_sheet_reads_like_its_csv(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    for name in ("FR", "DE"):
        sheet = book.create_sheet(name)
        for row in (
            ["Prices"],
            [],
            [None, "Date", "Time", "Price"],
            [None, datetime(2025, 3, 14), time(22, 59, 59, 999000), 1234.5 if name == "FR" else 0],
            [None, datetime(2025, 3, 15), time(0), "-2"],
        ):
            sheet.append(row)
    book.save(tmp_path / "p.xlsx")
    assert prices_in(tmp_path / "p.xlsx", sheet="fr") == EXPECTED
    with pytest.raises(rv.InputError, match=r"\['FR', 'DE'\] with `sheet`"):
        prices_in(tmp_path / "p.xlsx")
    (tmp_path / "p.xlsx").write_text("time,price")
    with pytest.raises(rv.InputError, match="not an Excel workbook"):
        prices_in(tmp_path / "p.xlsx")


@pytest.mark.parametrize(
    ("text", "option", "value", "time", "price"),
    [
        ("time,price\n03/04/2025 05:00,1\n", "day_first", False, "2025-03-04 05:00", 1),
        ("time;price\n2025-03-04;1.500\n", "decimal", ",", "2025-03-04", 1500),
        ('time,price\n2025-03-04,"1,500"\n', "decimal", ",", "2025-03-04", 1.5),
        ("time,price\n2025-03-04,1\n2025-03-05,-\n", "no_data", "-", "2025-03-04", 1),
        ("time,price\n2025-03-04,1\n2025-03-05,-999.0\n", "no_data", [-999], "2025-03-04", 1),
        ("time,price\n2025-03-04,1\n2025-03-04,2\n", "duplicates", "last", "2025-03-04", 2),
        ("time,price\n2025-03-04 24:00,1\n", "marks", "end", "2025-03-04 23:00", 1),
        ("Hour ending,price\n2025-03-04 05:00,1\n", "marks", "end", "2025-03-04 04:00", 1),
        ("made,due,price\n2025-03-03,2025-03-04,1\n", "time_column", "due", "2025-03-04", 1),
        ("time,price (ct/kWh)\n2025-03-04,1\n", "unit", "ct/kWh", "2025-03-04", 10),
        ("time,price,currency\n2025-03-04,1,PLN\n", "unit", "EUR/MWh", "2025-03-04", 1),
        ("time,id,price\n2025-03-04,7,1\n", "column", "price", "2025-03-04", 1),
        (
            "time,area,price\n2025-03-04,DK1,1\n2025-03-04,DK2,2\n",
            *("column", "dk2", "2025-03-04", 2),
        ),
    ],
)
def test_a_message_names_the_option_that_settles_it(written, text, option, value, time, price):
    with pytest.raises(rv.InputError, match=f"`{option}`"):
        prices_in(written(text))
    settled = prices_in(written(text), **{option: value})
    assert settled == {pd.Timestamp(time, tz="Europe/Paris"): price}


def test_a_table_past_the_limit_is_refused(written):
    with pytest.raises(rv.InputError, match="2000 columns"):
        prices_in(written("time,price\n2025-03-04,1" + "," * 5000))


@pytest.mark.parametrize(
    ("head", "flow"),
    [
        ("time,Débit (en l/s)", 3.6),
        ("time,q [m³ s⁻¹]", 3600),
        ("time,q_m3s", 3600),
        ("time,q m3/h", 1),
        ("time,q\n,cfs", 3600 * 0.3048**3),
        ("time,LAKE", 3600),
        ("time,lake,other (l/s)\n,,l/s", 3600),
    ],
)
def test_a_flows_unit_comes_from_its_header_or_its_reservoirs_name(written, head, flow):
    case = make_case(ONE, series(ONE, [1])[0], written(f"{head}\n2025-01-06,3600\n"))
    assert case.inflow.item() == pytest.approx(flow)


@pytest.mark.parametrize("head", ["time,q", "time,q (mm/d)", "# in cubic feet\ntime,lake"])
def test_a_flow_of_unknown_unit_is_refused_until_the_option_gives_it(written, head):
    path, prices = written(f"{head}\n2025-01-06,1000\n"), series(ONE, [1])[0]
    with pytest.raises(rv.InputError, match="`unit`"):
        make_case(ONE, prices, hydro.read_inflows(path))
    assert make_case(ONE, prices, hydro.read_inflows(path, unit="l/s")).inflow.item() == 1


def test_a_slash_in_a_reservoirs_name_is_no_unit(written):
    river = valley(lake("Lac A/B"))
    path = written("time,Lac A/B\n2025-01-06,7\n")
    assert make_case(river, series(river, [1])[0], path).inflow.item() == 7


def test_separate_gauges_feed_separate_reservoirs(written):
    daily = written("date,Q (l/s)\n2025-01-06,2000\n")
    prices, table = series(TWO, [1, 1], inflow=[5, 6])
    assert make_case(TWO, prices, {"Upper": daily, "lower": 0}).inflow.tolist() == [[2, 0]] * 2
    assert make_case(TWO, prices, [table, {"lower": daily}]).inflow.tolist() == [[5, 2]] * 2
    with pytest.raises(rv.InputError, match="column for 'lower'"):
        make_case(TWO, prices, {"upper": daily})


def test_irregular_readings_are_averaged_up_to_the_longest_interval(written):
    readings = {"05T23:50": 0, "06T00:00": 0, "06T00:25": 6, "06T01:00": 6, "06T03:00": 2}
    path = written("time,lake\n" + "".join(f"2025-01-{t},{q}\n" for t, q in readings.items()))
    prices = series(ONE, [1] * 3)[0]
    assert make_case(ONE, prices, path).inflow.ravel() == pytest.approx([4.75, 5, 3])
    with pytest.raises(rv.InputError, match=r"at 2025-01-06T01:00.*`longest_interval`"):
        make_case(ONE, prices, hydro.read_inflows(path, longest_interval="1h"))


def test_a_gap_in_regular_readings_is_bridged_only_on_request(written):
    path = written("time,lake\n" + "".join(f"{at(h)},{q}\n" for h, q in enumerate([1, 2, "", 4])))
    prices = series(ONE, [1] * 4)[0]
    with pytest.raises(rv.InputError, match="`longest_interval`"):
        make_case(ONE, prices, path)
    bridged = hydro.read_inflows(path, longest_interval="2h")
    assert make_case(ONE, prices, bridged).inflow.ravel().tolist() == [1, 2, 2, 4]


def test_another_step_conserves_water_and_energy():
    hourly, inflows = series(ONE, np.arange(48), np.arange(48)[:, None] % 7)
    quarters = series(ONE, np.arange(96), freq="15min", start="2025-01-07")[0]
    prices = pd.concat([hourly[:24], quarters])
    with pytest.raises(rv.InputError, match="`step`"):
        make_case(ONE, prices, inflows)
    for step in ("15min", "20min", "1h"):
        case = make_case(ONE, prices, inflows, step=step)
        assert case.price.sum() * case.hours == pytest.approx(
            hourly[:24].sum() + quarters.sum() / 4
        )
        assert case.inflow.sum() * case.hours == pytest.approx(inflows.to_numpy().sum())
    with pytest.raises(rv.InputError, match="no price at 2025-01-07T00:15"):
        make_case(ONE, prices.drop(quarters.index[1]), inflows, step="1h")


def test_26_october_2025_in_paris_has_100_quarter_hours(written):
    day = pd.date_range("2025-10-26", "2025-10-27", freq="15min", tz="Europe/Paris")[:-1]
    rows = "".join(f"{time:%d.%m.%Y;%H:%M};{k}\n" for k, time in enumerate(day))
    plan = hydro.schedule(ONE, written(f"Date;Heure;Prix\n{rows}"), {"lake": 1}, days=1)
    assert plan.data["price"].values.tolist() == list(range(100))


@needs_shared
@pytest.mark.parametrize(
    "row",
    list(csv.DictReader(EXPORTS.read_text().splitlines())) if EXPORTS.exists() else [],
    ids=lambda row: row["file"],
)
def test_each_real_export_gives_its_expected_reading(row):
    read = hydro.read_prices if row["kind"] == "price" else hydro.read_inflows
    arguments = EXPORTS.with_name(row["file"]), row["column"] or None, row["timezone"]
    if not row["rows"]:
        with pytest.raises(rv.InputError, match=r"appears twice|select the cells"):
            read(*arguments)
        return
    found = read(*arguments, row["unit"] or None).squeeze().to_series()
    assert (len(found), found.index[0]) == (int(row["rows"]), pd.Timestamp(row["first_utc"]))
    assert found[pd.Timestamp(row["spot_utc"])] == pytest.approx(float(row["spot_value"]))


def test_each_column_has_its_own_gaps_bridged(written):
    path = written(f"time,upper,lower\n{at(0)},1,5\n{at(1)},,6\n{at(2)},3,7\n")
    case = make_case(TWO, series(TWO, [1] * 3)[0], hydro.read_inflows(path, longest_interval="2h"))
    assert case.inflow.tolist() == [[1, 5], [1, 6], [3, 7]]


def test_only_a_column_that_says_so_holds_time_zones(written):
    for header, hour in (("tz_cd", 6), ("quality", 0)):
        (read,) = prices_in(written(f"time,price,{header}\n2025-01-06 00:00,1,EST\n"))
        assert read.hour == hour


def test_netcdf_takes_the_options_that_bear_on_it(tmp_path):
    ends = pd.Index([at(1), at(2), at(3)], name="time")
    pd.Series([1.0, 2.0, -999.0], ends, name="price").to_xarray().to_netcdf(tmp_path / "p.nc")
    read = prices_in(tmp_path / "p.nc", marks="end", no_data="-999")
    assert {time.hour: price for time, price in read.items()} == {0: 1, 1: 2}


def test_a_header_may_have_spaces_for_a_names_underscores(written):
    river = valley(lake("saut_mortier", downstream="lower"), lake("lower"))
    path = written("time,Saut Mortier,lower\n2025-01-06,7,8\n")
    assert make_case(river, series(river, [1])[0], path).inflow.tolist() == [[7, 8]]


def test_outages_as_pandas_writes_them_keep_their_unit_and_reason(written):
    rows = "plant,unit,start,end,max_mw,reason\nlake,1.0,2025-01-06,2025-01-07,,Rotor\n"
    (outage,) = hydro.read_outages(written(rows))
    assert (outage.units(ONE), outage.reason) == ([("lake", 0)], "Rotor")


def test_water_values_may_have_their_columns_moved_but_not_emptied(written):
    head = "time,Value in a from 5 hm3 (EUR/hm3),value in a from 0 hm3 (eur/hm3)\n"
    values = hydro.WaterValues.load(written(f"{head}2025-01-06T00:00Z,8,9\n"))
    assert values.at(values.times[0]) == ((0, 9), (5, 8))
    with pytest.raises(rv.InputError, match=r"from 5 hm3.* has no numbers"):
        hydro.WaterValues.load(written(f"{head}2025-01-06T00:00Z,,9\n"))


def test_an_empty_file_is_no_state_but_may_list_no_outages(written):
    assert hydro.read_outages(written("", "a.toml")) == ()
    with pytest.raises(rv.InputError, match="is empty"):
        hydro.State.load(written("", "a.toml"))
