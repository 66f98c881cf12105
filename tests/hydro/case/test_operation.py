"""States, outages, frozen hours, rolling horizons, water values and explained infeasibility."""

import numpy as np
import pandas as pd
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.solving.planning import solve_case
from valleys import (
    HOUR_OF_FLOW,
    PUMP,
    at,
    ending_at,
    faults_with,
    lake,
    plan_for,
    series,
    unit,
    valley,
    valued,
    values,
)

HEAD = {
    "rated_head_m": 1,
    "head_curve": [{"hm3": 0, "m": 2}, {"hm3": 0.19, "m": 2}, {"hm3": 1, "m": 9}],
}
SOLD = pd.DataFrame({"lake": [8.0]}, [at(0)])
BIG = {"max_volume_hm3": 2000 * HOUR_OF_FLOW, "initial_volume_hm3": 1000 * HOUR_OF_FLOW}


def test_a_state_survives_its_file(tmp_path):
    upper = valued(0, name='é "1"', downstream="low", delay_h=1.5, units=[unit(name="G 1")])
    river = valley(upper, valued(0, name="low"))
    state = plan_for(river, [-5, 9, 9, 9]).state_at(at(3))
    assert state.units['é "1"/G 1'] == hydro.UnitState(mode="generating", hours=2)
    assert [release.turbined_m3s for release in state.releases['é "1"']] == [10, 10]
    state.save(tmp_path / "state.toml")
    assert hydro.State.load(tmp_path / "state.toml") == state
    assert plan_for(river, [9] * 4, state=tmp_path / "state.toml").case.times[0].hour == 3


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"units": {"lake/7": {"mode": "off"}}}, "'lake/7', not one of"),
        ({"units": {"lake/1": {"mode": "pumping"}}}, "which it cannot do"),
        ({"units": {"lake/1": {"mode": "off"}}, "power_mw": {"lake": 5}}, "all its units off"),
        ({"releases": {"sea": [{"hours": 1}]}}, "'sea', which is no reservoir"),
    ],
)
def test_a_state_that_does_not_fit_is_refused(fields, message):
    with pytest.raises(rv.InputError, match=message):
        plan_for(valley(), [1], state=hydro.State(**fields))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "o.toml",
            '[[outage]]\nplant = "lake"\nunit = 1\nstart = 2025-01-06T01:00:00\n'
            "end = 2025-01-06T02:00:00\nmax_mw = 5.5\n",
        ),
        (
            "o.csv",
            "Week 2\n\nPlant;Unit;Start;End;Max MW\nLAKE;1;6.1.2025 01:00;06.01.2025 2:00;5,5\n",
        ),
        (
            "o.csv",
            "id,plant,unit,start,end,max_mw\n7,lake,,2025-01-06T00:00Z,2025-01-06T02:00+01,5.5\n",
        ),
    ],
)
def test_outages_come_from_a_file_of_their_own(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    plan = plan_for(valley(valued(0)), [9] * 3, outages=tmp_path / name)
    assert values(plan, "power") == [10, 5.5, 10]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("sea,1,2025-01-06,2025-01-07", "the plant 'sea'"),
        ("lake,G9,2025-01-06,2025-01-07", "the unit 'G9'"),
        ("lake,1,2025-01-07,2025-01-06", "outage 1: end .* must lie after start"),
        ("lake,1,01/06/2025,01/07/2025", "may be 01 June or 06 January"),
        ("lake,1,2025-01-06,", "row 2 has '' for a time"),
    ],
)
def test_an_unclear_outage_is_refused(tmp_path, row, message):
    (tmp_path / "o.csv").write_text(f"plant,unit,start,end\n{row}\n")
    with pytest.raises(rv.InputError, match=message):
        plan_for(valley(), [9], outages=tmp_path / "o.csv")


@pytest.mark.parametrize("suffix", [None, "csv", "nc"])
def test_committed_hours_keep_their_power_when_prices_change(tmp_path, suffix):
    river = valley(valued(20, units=[unit(pump=PUMP)]))
    sold = plan_for(river, [5, 30, 18, 30])
    if suffix:
        sold.save(tmp_path / f"sold.{suffix}")
    source = tmp_path / f"sold.{suffix}" if suffix else sold
    plan = plan_for(river, [90, 1, 90, 18], committed=source, committed_until=at(3))
    assert (plan.plant_power - plan.plant_pump_power).ravel() == pytest.approx(
        [-5, 10, 0, 0], abs=1e-4
    )
    assert "committed power" in faults_with(plan, power=[0, 9, 0, 0])


def test_commitments_may_be_a_table_of_some_plants_and_hours():
    river = valley(valued(0, name="a"), valued(0, name="b"))
    sold = pd.DataFrame({"A (MW)": [5.0]}, [at(0)])
    plan = plan_for(river, [9] * 5, freq="15min", committed=sold.reindex([at(0), at(1)]))
    assert plan.plant_power[0] == pytest.approx([5, 10], abs=1e-4)
    assert plan.plant_power[-1] == pytest.approx([10, 10])
    with pytest.raises(rv.InputError, match="'c' is not a plant"):
        plan_for(river, [9], committed=sold.set_axis(["c"], axis=1))


@pytest.mark.parametrize(
    ("plant", "options", "rule", "hours", "amount"),
    [
        (ending_at(60), {"inflow": 1}, "ends too low", (3, 3), 7 * HOUR_OF_FLOW),
        (ending_at(20, max_spill_m3s=0, **HEAD), {}, "ends too high", (3, 3), 15 * HOUR_OF_FLOW),
        # The guess rises to 66 hours in the first step, so the head there is taken as 2.168.
        (ending_at(99, **HEAD), {"committed": SOLD}, "ends too low", (3, 3), 52.69 * HOUR_OF_FLOW),
        (ending_at(10, max_spill_m3s=1), {}, "ends too high", (3, 3), 7 * HOUR_OF_FLOW),
        (ending_at(48, max_spill_m3s=0), {}, "the target is missed", (3, 3), 2 * HOUR_OF_FLOW),
        (lake(min_flow_m3s=1), {}, "ends lower than it began", (3, 3), 3 * HOUR_OF_FLOW),
        (valued(0, min_flow_m3s=20), {}, "flow is below its minimum", (2, 3), 10),
        (valued(0, max_spill_m3s=5), {"inflow": 35}, "spillway is too small", (2, 3), 10),
        (valued(0), {"inflow": -20}, "runs dry", (3, 3), 10 * HOUR_OF_FLOW),
        (valued(0, min_volume_hm3=0.0036 * 55), {"inflow": 2}, "volume is below", (1, 2), 0.0108),
        (
            valued(0),
            {
                "committed": pd.DataFrame({"lake": [8.0]}, [at(1)]),
                "outages": [{"plant": "lake", "start": at(0), "end": at(3), "max_mw": 5}],
            },
            "committed power is missed",
            (1, 2),
            3,
        ),
    ],
)
def test_an_infeasible_case_says_where_which_when_and_by_how_much(
    plant, options, rule, hours, amount
):
    plan = plan_for(valley(plant), [9] * 3, **options)
    (conflict,) = plan.conflicts
    assert (plan.result.status, conflict.reservoir) == ("infeasible", "lake")
    assert rule in conflict.rule and (conflict.start.hour, conflict.end.hour) == hours
    assert conflict.amount == pytest.approx(amount, rel=1e-3)
    with pytest.raises(rv.NoSolutionError, match=rule):
        _ = plan.data


def two_lakes():
    """Prices stop the unit an hour before each midnight, with its water still on the way."""
    units = [unit(min_down_h=4, start_cost_eur=1)]
    upper = valued(1, downstream="low", delay_h=3, max_ramp_mw_per_h=10, units=units, **BIG)
    river = valley(upper, valued(0.5, name="low", units=[], **BIG))
    return river, *series(river, np.tile([50] * 23 + [-50], 3))


def test_a_rolling_horizon_carries_units_and_water_over():
    plan = hydro.roll(*two_lakes(), window_days=1)
    assert values(plan, "on") == [1] * 23 + ([0] * 4 + [1] * 20) * 2 + [0]
    assert plan.data["volume"].values[-1].sum() + plan.data["in_transit"].values[-1].sum() == (
        pytest.approx(2000 * HOUR_OF_FLOW)
    )
    assert plan.result.objective == pytest.approx(63 * 500 - 2)
    assert plan.result.status == "feasible" and [s.status for s in plan.solves] == ["optimal"] * 3
    assert plan.water_values.shape == (72, 2) and hydro.replay(plan) == []


def test_a_rolling_horizon_carries_its_ramp_over():
    river = valley(valued(1, max_ramp_mw_per_h=5, **BIG))
    plan = hydro.roll(river, *series(river, [50] * 24 + [-50] * 24), window_days=1)
    assert values(plan, "power")[23:26] == [10, 5, 0]


@pytest.mark.slow
def test_a_rolling_horizon_resumes_and_notices_changed_inputs(tmp_path, monkeypatch):
    river, prices, inflows = two_lakes()
    solved = []

    def failing(case, budget):
        solved.append(case.times[0].day)
        if len(solved) in (3, 5):
            raise KeyboardInterrupt
        return solve_case(case, budget)

    whole = hydro.roll(river, prices, inflows)
    monkeypatch.setattr("resolvent_hydro.studies.rolling.solve_case", failing)
    for given in (prices, prices + 1):
        with pytest.raises(KeyboardInterrupt):
            hydro.roll(river, given, inflows, checkpoints=tmp_path / "kept")
    resumed = hydro.roll(river, prices, inflows, checkpoints=tmp_path / "kept")
    assert solved == [6, 7, 8, 6, 7, 8] and resumed.data.identical(whole.data)
    assert len(list((tmp_path / "kept").iterdir())) == 1  # the other run's


@pytest.mark.parametrize("end", [{}, {"target_volume_hm3": 3.6}, {"water_value_eur_per_hm3": 0}])
def test_water_that_can_be_stored_is_not_spilled_for_want_of_a_value(end):
    # The top plant is out. What it spilled would earn a little below, and be lost to it for good.
    top = lake(downstream="low", flow_per_mw_m3s=0.2, **BIG, **end)
    river = valley(top, lake("low"))
    outages = [{"plant": "lake", "start": at(0), "end": at(999)}]
    plan = hydro.roll(river, *series(river, [20, -5] * 60, [10, 0]), outages=outages)
    spill = plan.data["spill"].values[:, 0]  # only from the fourth day on is a full lake in sight
    assert not spill[:72].any() and spill.sum() == pytest.approx(1200 - 1000)


def test_a_window_without_a_solution_is_returned_with_its_cause():
    river = valley(valued(0, min_flow_m3s=1))
    plan = hydro.roll(river, *series(river, [-1] * 96))
    assert plan.case.times[0].day == 7 and "flow is below" in str(plan.conflicts[0])


@pytest.mark.slow
def test_water_values_follow_from_the_scenarios_of_a_history(tmp_path):
    # A day turbines 240 hours of flow. The next to last day pays 10, and the last 20 or 40.
    plant = valued(1, max_volume_hm3=720 * HOUR_OF_FLOW, units=[unit(min_mw=0)])
    river = valley(plant)
    years = [
        series(river, np.repeat([10, last], 24), start=start)
        for last, start in ((20, "2023-01-09"), (40, "2024-01-08"))
    ]
    history = [pd.concat(parts) for parts in zip(*years, strict=True)]
    table = hydro.water_values(
        river, *history, start="2025-01-06", days=2, stage_days=1, levels=4, workers=1
    )
    expected = np.array([[30, 10, 1], [30, 1, 1], [1, 1, 1]])
    assert table.eur_per_hm3 * HOUR_OF_FLOW == pytest.approx(expected, abs=0.01)

    table.save(tmp_path / "values.csv")
    targeted = valley(plant | {"water_value_eur_per_hm3": None, "target_volume_hm3": 0})
    state = hydro.State(volume_hm3={"lake": 300 * HOUR_OF_FLOW})
    plan = plan_for(targeted, [10] * 24, state=state, water_values=tmp_path / "values.csv")
    assert plan.data["volume"].values[-1, 0] == pytest.approx(240 * HOUR_OF_FLOW)
    with pytest.raises(rv.InputError, match="no water value for the plan's end"):
        plan_for(river, [10] * 49, water_values=table)
    with pytest.raises(rv.InputError, match=r"no year of the history .* 08 January"):
        hydro.water_values(river, *history, start="2025-01-06", days=3, stage_days=1)


def test_a_rolling_plan_that_cannot_be_saved_keeps_its_windows(tmp_path):
    def full_disk(plan):
        raise OSError("no space left")

    with pytest.raises(OSError, match="no space"):
        hydro.roll(*two_lakes(), checkpoints=tmp_path, save=full_disk)
    assert len(list(tmp_path.iterdir())) == 3
    saved = []
    plan = hydro.roll(*two_lakes(), checkpoints=tmp_path, save=saved.append)
    assert saved[0] is plan and not list(tmp_path.iterdir())
