"""The default end of a lake does not drift from one morning to the next."""

import numpy as np
import pandas as pd
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.studies.checkpoints import Checkpoints
from valleys import HOUR_OF_FLOW, PUMP, at, lake, plan_for, series, unit, valley

SEASONAL = {"max_volume_hm3": 4000 * HOUR_OF_FLOW, "initial_volume_hm3": 2000 * HOUR_OF_FLOW}


def measured(state):
    """As an operator would write it, with no word of floors."""
    return state.model_copy(update={"floor_hm3": {}})


def holding(hours, **fields):
    return hydro.State(volume_hm3={"lake": hours * HOUR_OF_FLOW}, **fields)


def end_hours(plan):
    return plan.data["volume"].values[-1, 0] / HOUR_OF_FLOW


@pytest.mark.parametrize("name", ["ain", "full"])
@pytest.mark.slow
def test_yesterdays_plan_stays_feasible_through_files(tmp_path, name):
    river = hydro.Valley.built_in(name)
    inputs = river, *hydro.synthetic_series(river, "2025-03-03", days=2)
    first = hydro.schedule(*inputs, days=2, gap=0.01)
    first.save(tmp_path / "sold.csv")
    for state in (saved := first.state_at("2025-03-04"), measured(saved)):
        state.save(tmp_path / "state.toml")
        files = {"state": tmp_path / "state.toml", "committed": tmp_path / "sold.csv"}
        second = hydro.schedule(*inputs, days=1, gap=0.01, **files)
        assert second.plant_power == pytest.approx(first.plant_power[24:], abs=1e-4)
        assert second.case.floors == first.case.floors
        assert hydro.summarise(second)["ends_below_floor"] == []


@pytest.mark.parametrize("handed_on", [lambda state: state, measured], ids=["saved", "measured"])
@pytest.mark.parametrize("size", [{}, SEASONAL], ids=["pondage", "seasonal"])
@pytest.mark.parametrize("trend", [1, -1])
@pytest.mark.slow
def test_a_month_of_mornings_neither_fills_nor_drains_a_lake(handed_on, size, trend):
    # A trend makes every plan put off its sales, or bring them forward.
    river = valley(lake(units=[unit(min_mw=0)], soft={"target_eur_per_hm3": 1e6}, **size))
    inputs = river, *series(river, 900 + trend * np.arange(32 * 24), inflow=1.0)
    state, levels = None, []
    usual = river.reservoirs[0].initial_volume_hm3
    for day in range(30):
        plan = hydro.schedule(*inputs, at(24 * day), 2, state=state)
        state = handed_on(plan.state_at(at(24 * day + 24)))
        assert plan.data["volume"].values[-1, 0] == pytest.approx(usual) and not plan.penalties
        levels.append(state.volume_hm3["lake"])
    assert levels[15:] == pytest.approx([levels[15]] * 15)


@pytest.mark.parametrize(
    ("fields", "start", "end"),
    [
        ({}, 90, 50),
        ({}, 10, 30),  # all that the river brings
        ({"units": [unit(min_mw=0, pump=PUMP)]}, 10, 50),
        (SEASONAL, 2050, 2000),
        (SEASONAL, 3000, 3000),
        (SEASONAL, 1000, 1000),
    ],
)
def test_a_measured_lake_heads_for_the_valley_files_volume(fields, start, end):
    river = valley(lake(**{"units": [unit(min_mw=0)]} | fields))
    assert end_hours(plan_for(river, [10] * 10, 2, state=holding(start))) == pytest.approx(end)


def test_a_state_may_name_its_floor_and_hands_it_on():
    state = holding(90, floor_hm3={"lake": 70 * HOUR_OF_FLOW})
    plan = plan_for(valley(), [10] * 10, state=state)
    assert end_hours(plan) == pytest.approx(70)
    assert plan.state_at(at(1)).floor_hm3 == state.floor_hm3
    with pytest.raises(rv.InputError, match=r"floor_hm3 of lake \(9\) is above"):
        plan_for(valley(), [10], state=hydro.State(floor_hm3={"lake": 9}))


def test_a_floor_gives_way_where_the_lake_cannot_be_refilled():
    # The plant needs an hour to ramp down, which takes 5 of the 20 hours that flow in.
    river = valley(lake(max_ramp_mw_per_h=5))
    plan = plan_for(river, [10] * 10, 2, state=holding(10, power_mw={"lake": 10}))
    assert (plan.result.status, end_hours(plan)) == ("optimal", pytest.approx(25, abs=1e-3))
    assert plan.result.objective == pytest.approx(plan.revenue)
    assert hydro.summarise(plan)["ends_below_floor"] == ["lake"]


@pytest.mark.slow
def test_only_committed_power_takes_a_lake_below_both_its_floor_and_its_start():
    sold = pd.DataFrame({"lake": [8.0]}, [at(0)])
    plan = plan_for(valley(), [10] * 3, state=holding(40), committed=sold)
    assert end_hours(plan) == pytest.approx(32, abs=1e-3)
    (conflict,) = plan_for(valley(lake(min_flow_m3s=1)), [10] * 3, state=holding(40)).conflicts
    assert conflict.rule == "the lake ends lower than it began"


def test_a_rolling_plan_keeps_the_floor_that_its_state_hands_on():
    river = valley(lake(units=[unit(min_mw=0)]))
    inputs = river, *series(river, [10] * 24)
    handed_on = holding(90, floor_hm3={"lake": 50 * HOUR_OF_FLOW})
    assert end_hours(hydro.roll(*inputs, state=handed_on)) == pytest.approx(50)
    assert end_hours(hydro.roll(*inputs, state=holding(90))) == pytest.approx(90)


def test_a_checkpoint_keeps_its_name_from_release_to_release():
    river = valley()
    case = make_case(river, *series(river, [10] * 24))
    store = Checkpoints(None, SolveBudget(None, rv.as_policy(None), None, 300, 1))
    assert store._key(case, 24).earlier == "dbe5c2cdc72db6daec276468bb4a665f"
