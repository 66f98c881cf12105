import json

import pandas as pd
import pytest
import tomli_w
import xarray as xr

import resolvent as rv
import resolvent_hydro as hydro
from valleys import HOUR_OF_FLOW, lake, series, valley

NAME = "=[bold]$x_$"


@pytest.fixture
def files(tmp_path):
    """Twelve autumn days of one lake, whose name looks like a formula and like markup."""
    river = valley(lake(NAME, water_value_eur_per_hm3=0))
    prices, inflows = series(river, [10, 30, 20] * 96, 0.0, start="2025-10-20")
    (tmp_path / "v.toml").write_text(
        tomli_w.dumps(river.model_dump(by_alias=True, exclude_none=True))
    )
    prices.rename("price").to_csv(tmp_path / "p.csv")
    inflows.to_csv(tmp_path / "q.csv")
    return tmp_path / "v.toml", "--prices", tmp_path / "p.csv", "--inflows", tmp_path / "q.csv"


def test_with_no_arguments_it_plans_the_built_in_valley(cli):
    code, out, _ = cli("hydro", "schedule", "--json")
    summary = json.loads(out)
    assert (code, summary["status"], summary["unused"]) == (0, "optimal", [])
    assert "synthetic" in summary["valley"] and summary["ends_empty"] == []


@pytest.mark.slow
def test_every_output_of_a_25_hour_day(cli, files, tmp_path):
    outputs = [f"--out={tmp_path}/plan.{suffix}" for suffix in ("csv", "nc", "png")]
    code, out, _ = cli("hydro", "schedule", *files, "--start", "2025-10-26", "--days", 1, *outputs)
    assert code == 0 and f"Ends empty: {NAME}" in out and "proven gap" in out
    table = pd.read_csv(tmp_path / "plan.csv", index_col="time")
    assert table.index[2:4].tolist() == ["2025-10-26T02:00+02:00", "2025-10-26T02:00+01:00"]
    assert all(header[0].isalpha() and header.endswith(")") for header in table.columns)
    with xr.open_dataset(tmp_path / "plan.nc") as data:
        assert data["time"].values[0] == pd.Timestamp("2025-10-25T22:00")
        assert data["power"].attrs["units"] == "MW"
        assert data["power"].values.ravel() == pytest.approx(
            table[f"power {NAME}/1 (MW)"], abs=1e-5
        )
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")


def test_a_state_file_sets_the_start_and_the_volumes(cli, files, tmp_path):
    state = f'time = 2025-10-21T06:00:00+02:00\n[volume_hm3]\n"{NAME}" = {HOUR_OF_FLOW}\n'
    (tmp_path / "state.toml").write_text(state)
    _, out, _ = cli(
        "hydro", "schedule", *files, "--state", tmp_path / "state.toml", "--days", 1, "--json"
    )
    summary = json.loads(out)
    assert summary["start"] == "2025-10-21T06:00+02:00"
    assert summary["plants"][NAME]["start_volume_hm3"] == HOUR_OF_FLOW


def test_bad_input_exits_with_2_and_loses_nothing(cli, files, tmp_path):
    before = files[2].read_text()
    for arguments, message in [
        (files[:3], "or none of them"),
        ((*files, "--out", files[2]), "also an input"),
        ((*files, "--out", tmp_path / "plan.doc"), "must end in"),
        ((*files, "--out", tmp_path / "no" / "plan.csv"), "does not exist"),
        ((*files, "--start", "2030-01-01"), "no price at 2030-01-01"),
    ]:
        code, _, err = cli("hydro", "schedule", *arguments)
        assert code == 2 and message in err
    assert files[2].read_text() == before


def test_no_plan_exits_with_1_and_writes_nothing(cli, files, tmp_path):
    text = files[0].read_text().replace("water_value_eur_per_hm3 = 0.0", "target_volume_hm3 = 0.36")
    files[0].write_text(text)
    code, out, _ = cli("hydro", "schedule", *files, "--days", 1, "--out", tmp_path / "plan.csv")
    assert code == 1 and "infeasible" in out and not (tmp_path / "plan.csv").exists()
    assert "ends too low by 0.18 hm3" in " ".join(out.split())


def test_strict_exits_with_1_when_a_soft_limit_is_broken(cli, files):
    text = files[0].read_text().replace("min_flow_m3s = 0.0", "min_flow_m3s = 5.0")
    files[0].write_text(
        text.replace("[reservoir.soft]", "[reservoir.soft]\nmin_flow_eur_per_hm3 = 1")
    )
    code, out, _ = cli("hydro", "schedule", *files, "--days", 1, "--json", "--strict")
    summary = json.loads(out)
    assert (code, summary["status"]) == (1, "optimal")
    assert summary["violations"][0]["rule"] == "the flow is below its minimum"


@pytest.mark.parametrize("command", ["schedule", "roll"])
def test_strict_passes_with_heads(cli, files, command):
    curve = [{"hm3": 0, "m": 90}, {"hm3": 1, "m": 120}]
    river = hydro.Valley.load(files[0]).changed(NAME, head_curve=curve, rated_head_m=100)
    files[0].write_text(tomli_w.dumps(river.model_dump(by_alias=True, exclude_none=True)))
    code, out, _ = cli("hydro", command, *files, "--days", 2, "--json", "--strict")
    summary = json.loads(out)
    assert code == 0 and summary["widest_gap"] <= 1e-4 and summary["power_error_mw"] < 1e-9


def test_a_gauge_file_takes_options_of_its_own(cli, files, tmp_path):
    (tmp_path / "g.csv").write_text("day;stage;q\n10/11/2025;3;2000\n")
    prices = "time,price\n2025-11-10 00:00,-1\n"
    files[2].write_text(prices)
    arguments = ["hydro", "schedule", *files[:3], "--inflows", f"{NAME}={tmp_path}/g.csv", "--json"]
    for option, value in (("day-first", "yes"), ("column", f"{NAME}=q"), ("unit", f"{NAME}=l/s")):
        code, _, err = cli(*arguments)
        assert code == 2 and f"--inflow-{option}" in err
        arguments += [f"--inflow-{option}", value]
    end = json.loads(cli(*arguments)[1])["plants"][NAME]["end_volume_hm3"]
    assert end == pytest.approx(52 * HOUR_OF_FLOW)


@pytest.mark.slow
def test_water_values_feed_a_rolling_plan_whose_state_feeds_the_next(cli, files, tmp_path):
    table, state = tmp_path / "values.csv", tmp_path / "state.toml"
    period = "--start", "2025-10-20", "--days"
    budget = "--levels", 3, "--scenarios", 1, "--workers", 1
    code, out, _ = cli("hydro", "water-values", files[0], *period, 4, *budget, "--out", table)
    assert code == 0 and "synthetic" in out
    assert all(header[0].isalpha() for header in pd.read_csv(table).columns)
    values = "--water-values", table
    code, out, _ = cli("hydro", "roll", *files, *period, 3, *values, "--save-state", state)
    assert code == 0 and "3 solves" in out
    _, out, _ = cli("hydro", "schedule", *files, "--state", state, "--days", 1, *values, "--json")
    assert json.loads(out)["start"] == "2025-10-23T00:00+02:00"


@pytest.mark.slow
def test_generated_instances_are_seeded_and_feasible(cli, tmp_path):
    assert cli("generate", "hydro", tmp_path, "--count", 2, "--days", 2, "--seed", 5)[0] == 0
    first, second = (rv.as_problem(path) for path in sorted(tmp_path.glob("*.mps")))
    assert first.integer.sum() == 720 and first.fingerprint != second.fingerprint
    again = next(rv.generate("hydro", 1, seed=5, days=2))
    assert again.cost == pytest.approx(first.cost)
    assert rv.solve(first, policy="no-learning").status == "optimal"


@pytest.mark.slow
def test_a_policy_trained_on_a_history_schedules_that_valley(cli, files, tmp_path, monkeypatch):
    monkeypatch.setattr("resolvent.training.tuning._MOST_TRIALS", 1)
    policy = tmp_path / "own.policy"
    code, out, _ = cli(
        "hydro", "train", *files, "--days", 1, "--count", 5, "--gap", 0.01, "--out", policy
    )
    assert code == 0 and "trained on 5 models" in out
    plan = hydro.schedule(hydro.Valley.load(files[0]), files[2], files[4], days=1, policy=policy)
    assert plan.result.status == "optimal"
