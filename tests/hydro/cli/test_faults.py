"""Damaged files and a full disk get a clear message, and nothing is lost."""

import contextlib
import functools
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
import resolvent_hydro as hydro
from faults import damaged, full_disk
from resolvent_hydro.valley.network import DATA
from valleys import lake, series, valley

PRICES = pd.Series(
    np.arange(1.0, 49), pd.date_range("2025-01-06", periods=48, freq="h", name="time"), name="price"
)


@functools.cache
def workbook():
    PRICES[:4].to_excel(content := io.BytesIO())
    return content.getvalue()


SAMPLES = {
    "iso.csv": (
        hydro.read_prices,
        b"time,price\n2025-03-30T00:00+01:00,3.5\n2025-03-30T01:00+01:00,-4\n",
    ),
    "german.csv": (
        hydro.read_prices,
        b"Titel\nDatum;Stunde;Preis [EUR/MWh]\n26.10.2025;23;1.003,5\n26.10.2025;24;4,0\n",
    ),
    "spoken.csv": (
        hydro.read_prices,
        b"Date\tTime (UTC+1)\tPrice\n3 March 2025\t1:00 PM\t3\n3 March 2025\t2:00 PM\t4\n",
    ),
    "long.csv": (
        hydro.read_inflows,
        b"day,reservoir,flow (l/s)\n20250106,a,1\n20250106,b,2\n20250107,a,3\n20250107,b,4\n",
    ),
    "outages.csv": (
        hydro.read_outages,
        b"plant,unit,start,end,max_mw\nupper,1,2025-01-06 08:00+01:00,2025-01-07T00:00Z,2.5\n",
    ),
    "values.csv": (
        hydro.WaterValues.load,
        b"time,value in a from 0 hm3 (EUR/hm3),value in a from 5 hm3 (EUR/hm3)\n"
        b"2025-01-06T00:00Z,9,8\n2025-01-13T00:00Z,7,6\n",
    ),
    "state.toml": (
        hydro.State.load,
        b'time = 2025-01-06T00:00:00Z\n[volume_hm3]\na = 1.0\n[units."a/G1"]\nmode = "off"\n',
    ),
    "valley.toml": (hydro.Valley.load, (DATA / "full.toml").read_bytes()),
    "prices.xlsx": (hydro.read_prices, None),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    (read, content), path = SAMPLES[name], tmp_path / name
    path.write_bytes(content := content or workbook())
    assert read(path) is not None

    @settings(max_examples=40)
    @given(st.one_of(st.just(b""), damaged(content)))
    def check(broken):
        path.write_bytes(broken)
        with contextlib.suppress(rv.InputError):
            read(path)

    check()


@pytest.mark.parametrize(
    "text", ["time,price\n2025-01-06T00:00+99,1", f"day,hour,price\n2025-01-06,{'9' * 30},1"]
)
def test_an_impossible_offset_or_hour_is_no_time(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(rv.InputError, match=r"row 2 has .* for a time"):
        hydro.read_prices(tmp_path / "p.csv")


@pytest.mark.parametrize(
    "kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
def test_netcdf_that_is_cut_short_is_not_read_as_zeros(tmp_path, kind):
    PRICES.to_xarray().to_netcdf(path := tmp_path / "p.nc", format=kind, engine="netcdf4")
    assert hydro.read_prices(path).values.tolist() == PRICES.tolist()
    content = path.read_bytes()
    for length in (0, 50, len(content) // 2, len(content) - 8):
        path.write_bytes(content[:length])
        with pytest.raises(rv.InputError, match=r"p\.nc: .*cut short"):
            hydro.read_prices(path)


@pytest.mark.parametrize("name", ["plan.csv", "plan.nc", "state.toml"])
def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, name):
    plan = hydro.schedule(river := valley(lake()), *series(river, [10, 30], 0.0), policy=None)
    save = plan.state_at(plan.case.end).save if name == "state.toml" else plan.save
    (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match=f"cannot write .*{name}"), full_disk():
        save(tmp_path / name)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]


def test_no_command_writes_over_a_gauge_file(cli, tmp_path):
    (gauge := tmp_path / "gauge.csv").write_text("old")
    for command in (["schedule"], ["roll"], ["train"], ["water-values", "--start", "2025-01-01"]):
        code, _, err = cli("hydro", *command, "--inflows", f"a=b={gauge}", "--out", gauge)
        assert code == 2 and "also an input" in err


def test_a_plan_that_fails_the_replay_is_a_message_and_is_not_written(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "resolvent_hydro.solving.scheduling.replay", lambda plan: ["a lake overflows"]
    )
    code, _, err = cli("hydro", "schedule", "--days", 1, "--out", tmp_path / "plan.csv")
    assert code == 1 and "a lake overflows" in err and not (tmp_path / "plan.csv").exists()
