"""Each feature of a plant, on a case whose optimum can be worked out by hand."""

import numpy as np
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.model.line_ups import operating_ranges
from valleys import (
    HOUR_OF_FLOW,
    PUMP,
    at,
    ending_at,
    faults_with,
    plan_for,
    series,
    unit,
    valley,
    valued,
    values,
)


def curve(*points):
    return [{"mw": mw, "m3s": m3s} for mw, m3s in points]


def state(mode, hours=None, **fields):
    return hydro.State(units={"lake/1": {"mode": mode, "hours": hours}}, **fields)


def test_a_concave_curve_keeps_a_unit_at_its_best_point(solver):
    # Up to 8 MW one MW takes 1 m3/s, and then 2. Water is worth 10 for each m3/s and hour.
    units = [unit(curve=curve((4, 4), (8, 8), (10, 12)))]
    plan = plan_for(valley(valued(10, units=units)), [5, 15, 25], solver=solver)
    assert (values(plan, "power"), values(plan, "turbined")) == ([0, 8, 10], [0, 8, 12])
    assert plan.result.objective == pytest.approx(15 * 8 + 25 * 10 + 10 * (50 - 20))


def test_a_curve_that_is_not_concave_is_followed_and_not_its_hull(solver):
    # 7 m3/s give 5 MW. The straight line from the first point to the last would promise 7.
    units = [unit(curve=curve((4, 4), (5, 7), (10, 10)))]
    plan = plan_for(valley(ending_at(43, units=units)), [10], solver=solver)
    assert (values(plan, "power"), values(plan, "turbined")) == (5, 7)


def test_a_turbine_cannot_waste_water_at_a_negative_price():
    # 6 m3/s must pass, with no spillway. On the steep piece alone they would give only 5 MW.
    units = [unit(curve=curve((4, 4), (8, 8), (10, 12)))]
    plan = plan_for(valley(ending_at(44, units=units, max_spill_m3s=0)), [-10])
    assert values(plan, "power") == 6


@pytest.mark.parametrize("by_unit", [{}, {"start_cost_eur": 1}])
def test_a_forbidden_zone_is_left_out(by_unit):
    river = valley(ending_at(43, units=[unit(forbidden_mw=[[5, 8]], **by_unit)]))
    assert (operating_ranges(river.reservoirs[0]) is None) == bool(by_unit)
    plan = plan_for(river, [10])
    assert (values(plan, "power"), values(plan, "spill")) == (5, 2)
    assert "forbidden zone" in faults_with(plan, power=[7])


def test_two_units_share_a_total_outside_their_zones():
    river = valley(ending_at(37, units=[unit(forbidden_mw=[[5, 8]])] * 2))
    assert sorted(values(plan_for(river, [10]), "power")) == [4.333333, 8.666667]


def test_half_the_head_takes_twice_the_water_and_the_plan_says_how_exact_it_is():
    head = {"head_curve": [{"hm3": 0, "m": 50}, {"hm3": 1, "m": 50}], "rated_head_m": 100}
    plan = plan_for(valley(ending_at(30, **head)), [10, 30])
    assert (values(plan, "power"), values(plan, "turbined")) == ([0, 10], [0, 20])
    assert (plan.result.status, plan.power_error_mw) == ("optimal", 0)
    assert plan.result.bound == pytest.approx(300)
    assert plan.solves[-1].status == "optimal"


def test_successive_solves_reach_the_head_of_the_plans_own_volumes():
    # The head ratio is 0.5 + v / 100 at the mean volume v = 50 - q / 2, so q (1 - q / 200) = 10.
    points = [{"hm3": 0, "m": 50}, {"hm3": 100 * HOUR_OF_FLOW, "m": 150}]
    plan = plan_for(valley(valued(0, head_curve=points, rated_head_m=100)), [10])
    flow = values(plan, "turbined")
    assert flow == pytest.approx(100 - np.sqrt(8000), abs=1e-6) and len(plan.solves) > 1
    assert (plan.result.status, plan.power_error_mw) == ("optimal", 0)
    assert "head does not follow" in faults_with(plan, head_ratio=[1])


@pytest.mark.parametrize(("cost", "power"), [(10, [10, 0, 10]), (30, [10, 4, 10])])
def test_a_start_cost_bridges_a_dip_that_loses_less(cost, power):
    river = valley(valued(0, units=[unit(name="G1", start_cost_eur=cost)]))
    plan = plan_for(river, [50, -5, 50], state=hydro.State(power_mw={"lake": 0}))
    assert values(plan, "power") == power and plan.data["unit"].values.tolist() == ["lake/G1"]
    assert plan.start_costs == (20 if cost == 10 else 30)
    assert plan.result.objective == pytest.approx(plan.revenue - plan.start_costs)


def test_a_unit_of_unknown_state_pays_for_no_start_in_the_first_step():
    plan = plan_for(valley(valued(0, units=[unit(start_cost_eur=99)])), [5])
    assert (plan.result.objective, plan.start_costs) == (pytest.approx(50), 0)


def test_a_minimum_up_time_takes_the_cheapest_hours_beside_a_peak():
    river = valley(valued(0, units=[unit(min_up_h=2.5)]))
    plan = plan_for(river, [-9, -3, -1, 50, -2, -9], state=state("off"))
    assert values(plan, "power") == [0, 0, 4, 10, 4, 0]
    assert "minimum up time" in faults_with(plan, on=[0, 0, 0, 1, 1, 0])
    assert values(plan_for(river, [-1] * 3, state=state("generating", 1)), "power") == [4, 4, 0]


def test_a_minimum_down_time_gives_up_the_poorest_hour():
    plan = plan_for(valley(valued(0, units=[unit(min_down_h=2)])), [9, 2, -99, 3, 9])
    assert values(plan, "power") == [10, 0, 0, 10, 10]
    assert "minimum down time" in faults_with(plan, on=[1, 1, 0, 1, 1])


@pytest.mark.parametrize(("freq", "per_hour"), [("h", 1), ("15min", 4)])
def test_a_unit_stopped_an_hour_before_the_end_stays_off_three_hours_more(freq, per_hour):
    river = valley(valued(0, units=[unit(min_down_h=4)]))
    first = plan_for(river, np.repeat([50, -50], per_hour), freq=freq)
    handed = first.state_at(at(2))
    assert handed.units["lake/1"] == hydro.UnitState(mode="off", hours=1)
    second = plan_for(river, [50] * 6 * per_hour, freq=freq, state=handed)
    assert values(second, "on") == [0] * 3 * per_hour + [1] * per_hour


def test_an_outage_takes_out_or_derates_each_step_that_it_touches():
    own = [{"start": "01-06", "end": "01-07", "max_mw": 6}]
    river = valley(valued(0, units=[unit(name="A", outages=own), unit(name="B")]))
    outage = {"plant": "lake", "unit": "b", "start": at(0.5), "end": at(2)}
    plan = plan_for(river, [9, 9, 9], outages=[outage])
    assert values(plan, "power") == [[6, 0], [6, 0], [6, 10]]
    assert "outage" in faults_with(plan, power=[[7, 0], [6, 0], [6, 10]])


def test_a_trip_overrides_the_ramp_and_the_minimum_up_time():
    river = valley(valued(0, max_ramp_mw_per_h=5, units=[unit(min_up_h=3)]))
    running = state("generating", 1, power_mw={"lake": 10})
    outages = [hydro.Outage(plant="lake", start=at(0), end=at(1))]
    assert values(plan_for(river, [9, -1], state=running, outages=outages), "power") == [0, 0]


def test_ordered_units_pass_over_one_that_is_out():
    river = valley(ending_at(35, ordered_units=True, units=[unit(), unit(), unit(min_mw=1)]))
    outages = [{"plant": "lake", "unit": 2, "start": at(0), "end": at(1)}]
    assert values(plan_for(river, [9], outages=outages), "on") == [1, 0, 1]
    little = river.changed("lake", target_volume_hm3=48 * HOUR_OF_FLOW)
    assert values(plan_for(little, [9], outages=outages), "on") == [0, 0, 0]


def pumped_storage(**fields):
    upper = ending_at(50, name="lake", downstream="low", **fields)
    return valley(upper, valued(0, name="low", units=[]))


def test_a_pump_buys_cheap_hours_and_lifts_from_the_lake_below(solver):
    plan = plan_for(pumped_storage(units=[unit(pump=PUMP)]), [10, 12, 50], solver=solver)
    assert (values(plan, "pump_power"), values(plan, "power")) == ([5, 5, 0], [0, 0, 8])
    assert plan.revenue == pytest.approx(400 - 110) == plan.result.objective
    assert plan.data["volume"].values[:, 1] / HOUR_OF_FLOW == pytest.approx([46, 42, 50])
    assert "pumped flow" in faults_with(plan, pumped=[[5, 0], [3, 0], [0, 0]])


@pytest.mark.parametrize("units", [[unit(pump=PUMP)], [unit(), {"pump": PUMP}]])
def test_a_plant_never_pumps_and_generates_at_once(units):
    # Both at once would be paid for one MW, and leave the lake as it is.
    plan = plan_for(pumped_storage(units=units, max_spill_m3s=0), [-100])
    assert plan.revenue == 0 and not plan.data["pumping"].any()
    both = {name: np.ones((1, len(units))) for name in ("on", "pumping")}
    assert "at once" in faults_with(plan, **both)


def test_a_reversible_unit_stands_still_between_its_modes():
    plan = plan_for(pumped_storage(units=[unit(pump=PUMP, min_down_h=1)]), [12, 10, 50])
    assert (values(plan, "pumping"), values(plan, "power")) == ([1, 0, 0], [0, 0, 4])


def test_dated_limits_bound_a_plants_power():
    limits = [
        {"start": at(0), "end": at(1), "max_mw": 6},
        {"start": at(1), "end": at(2), "min_mw": 5},
    ]
    plan = plan_for(valley(valued(0, limits=limits)), [9, -9, 9])
    assert values(plan, "power") == [6, 5, 10]
    assert "power is above" in faults_with(plan, power=[7, 5, 10])


@pytest.mark.parametrize(
    "units", [[unit()], [unit(start_cost_eur=5, curve=curve((4, 5), (10, 10)))]]
)
def test_a_negative_price_never_makes_a_plant_generate_without_need(solver, units):
    prices, flood = [-0.01, -20, -0.01], 40
    plan = plan_for(
        valley(ending_at(50, units=units, min_flow_m3s=5)), prices, flood, solver=solver
    )
    assert values(plan, "power") == [0, 0, 0]
    needed = plan_for(valley(ending_at(100, units=units, max_spill_m3s=20)), prices, flood)
    assert values(needed, "on") == [1, 0, 0] or values(needed, "on") == [0, 0, 1]


def test_both_forms_of_a_plant_ramp_alike_at_quarter_hours():
    river = valley(valued(0, max_ramp_mw_per_h=8, units=[unit(max_mw=5)] * 2))
    prices = [-99, 9, 9, 9, 9, -1, -1, -99]
    assert plan_for(river, prices, freq="15min").plant_power.ravel() == pytest.approx(
        [0, 4, 5, 8, 8, 5, 4, 0]
    )
    model = hydro.build_model(river, *series(river, prices, freq="15min"))
    assert hydro.plan_from(model, rv.solve(model, gap=0)).revenue == pytest.approx(54)
