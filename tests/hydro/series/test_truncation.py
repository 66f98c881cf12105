"""A cut file gets a message where that matters. One without a last line break passes."""

import numpy as np
import pandas as pd
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from resolvent_hydro.valley import DATA
from valleys import at, lake, series, valley

pytestmark = pytest.mark.filterwarnings("error")
ONE, TWO = valley(), valley(lake("upper", downstream="lower"), lake("lower"))
CUT = "seems cut off; if it is whole, end it with a line break"
OUTAGE = "plant,start,end\nlake,2025-01-01 06:00,2025-01-17 18:00"


@pytest.fixture
def written(tmp_path):
    def write(text, name="series.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def table(header, row, hours=range(48)):
    return "\n".join([header, *(row.format(time=at(h), value=100.25 + h) for h in hours)])


@pytest.mark.parametrize(
    "text",
    [
        table("time,price", "{time},{value:.2f}"),
        table("time,price", "{time},-{value:.0f}"),
        table("time;price", "{time};{value:.2f}").replace(".", ","),
        table("time,price,flag", "{time},{value:.2f},A"),
    ],
    ids=["decimals", "integers", "commas", "flagged"],
)
@pytest.mark.slow
def test_no_cut_in_the_last_row_gives_a_wrong_price(written, text):
    clean = make_case(ONE, written(f"{text}\n"), {"lake": 1}).price
    assert make_case(ONE, written(text), {"lake": 1}).price.tolist() == clean.tolist()
    for length in range(text.rindex("\n") + 1, len(text)):
        path = written(text[:length])
        assert make_case(ONE, path, {"lake": 1}, days=1).price.tolist() == clean[:24].tolist()
        try:
            assert make_case(ONE, path, {"lake": 1}, days=2).price.tolist() == clean.tolist()
        except rv.InputError as error:
            assert "no price at 2025-01-07T23:00" in str(error)


@pytest.mark.parametrize("hours", [range(48), range(47, -1, -1)])
def test_a_reader_warns_of_a_cut_number_and_the_plan_refuses_it(written, hours):
    with pytest.warns(UserWarning, match=CUT):
        prices = hydro.read_prices(written(table("time,price", "{time},{value}", hours)[:-1]))
    assert np.flatnonzero(prices.isnull()).tolist() == [hours[-1]]
    with pytest.raises(rv.InputError, match=CUT):
        make_case(ONE, prices, {"lake": 1})


@pytest.mark.parametrize(
    "values",
    [["1.5", "2"], ["40", "55", "8"], ["1.25", "3", "1.5", "2.75", "4.25", "6.5", "7"]],
)
def test_numbers_of_uneven_length_suggest_no_cut(written, values):
    rows = [f"{at(h)},{value}" for h, value in enumerate(values)]
    read = hydro.read_prices(written("\n".join(["time,price", *rows])))
    assert read.values.tolist() == list(map(float, values))


def test_a_cut_in_a_column_that_is_not_used_does_no_harm(written):
    path = written(table("time,upper,lower", "{time},{value},{value}")[:-2])
    prices = series(TWO, np.ones(48))[0]
    assert make_case(TWO, prices, [path, {"lower": 0}]).inflow[-1].tolist() == [147.25, 0]
    with pytest.raises(rv.InputError, match=f"inflow for lower at 2025-01-07T23:00.*{CUT}"):
        make_case(TWO, prices, path)


def test_the_command_speaks_of_a_cut_only_if_the_plan_needs_that_hour(cli, written):
    prices = written(table("time,price", "{time},{value}")[:-4])
    command = ["hydro", "schedule", DATA / "ain.toml", "--prices", prices, "--gap", 0.05]
    for name in hydro.Valley.built_in().names:
        command += ["--inflows", f"{name}=5"]
    assert cli(*command, "--days", 1)[::2] == (0, "")
    code, _, err = cli(*command)
    assert code == 2 and CUT in err


@pytest.mark.parametrize("lost", [1, 6])
def test_a_cut_commitment_is_neither_taken_nor_freed(written, lost):
    path, given = written(table("time,lake", "{time},{value}")[:-lost]), series(ONE, np.ones(48))
    assert make_case(ONE, *given, days=1, committed=path).committed[-1] == 123.25
    with pytest.raises(rv.InputError, match=CUT):
        make_case(ONE, *given, committed=path)


def test_a_cut_water_value_is_refused_only_in_its_stage(written):
    times = pd.date_range("2025-01-06", periods=4, tz="UTC")
    path = written("")
    hydro.WaterValues("lake", times, np.array([0, 5.0]), np.tile([900, 812.5], (4, 1))).save(path)
    values = hydro.WaterValues.load(written(path.read_text()[:-4]))
    assert values.at(times[2]) == ((0, 900), (5, 812.5))
    with pytest.raises(rv.InputError, match=CUT):
        values.at(times[2] + pd.Timedelta("1h"))


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        (OUTAGE, 4),
        (OUTAGE, 7),
        ("start,end,plant,max_mw" + "\n2025-01-06,2025-01-07,lake,12.5" * 3, 3),
        ("start,end,plant,max_mw" + "\n2025-01-06,2025-01-07,lake,12" * 2, 3),
    ],
)
def test_a_cut_outage_is_refused(written, text, lost):
    assert hydro.read_outages(written(text)) == hydro.read_outages(written(f"{text}\n"))
    with pytest.raises(rv.InputError, match=CUT):
        hydro.read_outages(written(text[:-lost]))


def test_a_cut_remark_on_an_outage_does_no_harm(written):
    text = "plant,unit,start,end,max_mw,order" + "\nlake,1,2025-01-06,2025-01-07,2,1234.5" * 3
    assert len(hydro.read_outages(written(text[:-3]))) == 3


@pytest.mark.parametrize(
    ("read", "text", "lost"),
    [
        (hydro.State.load, "[volume_hm3]\na = 1.5\nb = 0.25\nc = 285.5", 3),
        (
            hydro.Valley.load,
            (DATA / "ain.toml").read_text() + "min_flow_m3s = 28.0",
            3,
        ),
        (
            hydro.read_outages,
            "[[outage]]\nplant = 'a'\nstart = 2025-01-06T06:00:00\nend = 2025-01-07T18:00:00\n"
            "[[outage]]\nplant = 'b'\nstart = 2025-01-06T06:00:00\nend = 2025-01-07T18:00:00",
            9,
        ),
    ],
    ids=["state", "valley", "outages"],
)
def test_a_cut_toml_file_is_refused(written, read, text, lost):
    assert read(written(text, "a.toml")) == read(written(f"{text}\n", "a.toml"))
    with pytest.raises(rv.InputError, match=CUT):
        read(written(text[:-lost], "a.toml"))


@pytest.mark.parametrize("last", ["g = 4", "g = 4.5", "g = 4 # low"])
def test_whole_numbers_in_toml_suggest_no_cut(written, last):
    text = "[volume_hm3]\n" + "".join(f"{name} = 120\n" for name in "abcdef") + last
    assert int(hydro.State.load(written(text, "a.toml")).volume_hm3["g"]) == 4
