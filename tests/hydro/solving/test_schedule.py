import numpy as np
import pyomo.environ as pyo
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from resolvent_hydro.model.compiling import compile_case
from resolvent_hydro.model.line_ups import operating_ranges
from resolvent_hydro.series.synthetic import synthetic_valley
from resolvent_hydro.solving.budget import shipped_policy
from support import SHARED, needs_shared
from valleys import (
    HOUR_OF_FLOW,
    ending_at,
    faults_with,
    lake,
    plan_for,
    series,
    valley,
    valued,
    values,
)


def test_the_minimum_power_shapes_the_plan(solver):
    plan = plan_for(valley(ending_at(38)), [10, 30, 20], solver=solver)
    assert values(plan, "power") == [0, 8, 4]  # 10 and 2 would earn more, but 2 is below 4
    assert values(plan, "on") == [0, 1, 1]
    assert plan.result.objective == pytest.approx(320) == plan.revenue
    assert plan.data["volume"].values.ravel() / HOUR_OF_FLOW == pytest.approx([50, 42, 38])


def test_a_quarter_hour_scales_energy_water_and_ramps():
    plant = lake(water_value_eur_per_hm3=0, max_ramp_mw_per_h=16)
    plan = plan_for(valley(plant), [-1000, 10, 10, 10], freq="15min")
    assert values(plan, "power") == [0, 4, 8, 10]
    assert plan.revenue == pytest.approx(55)
    assert plan.data["volume"].values[-1, 0] / HOUR_OF_FLOW == pytest.approx(44.5)


def test_a_plant_may_step_to_a_minimum_that_its_ramp_reaches_in_an_hour():
    river = valley(lake(water_value_eur_per_hm3=0, max_ramp_mw_per_h=12))
    plan = plan_for(river, [-900, -1, 50, 50, 50, -1, -1, -900], freq="15min")
    assert values(plan, "power") == [0, 4, 7, 10, 10, 7, 4, 0]
    standing = hydro.State(power_mw={"lake": 0})
    assert values(plan_for(river, [50] * 3, freq="15min", state=standing), "power") == [4, 7, 10]


@pytest.mark.parametrize("freq", ["h", "15min"])
def test_a_plant_that_cannot_ramp_to_its_minimum_in_an_hour_stays_on_or_off(freq):
    river = valley(lake(water_value_eur_per_hm3=0, max_ramp_mw_per_h=3))
    assert values(plan_for(river, [-900, -1, 50, 50], freq=freq), "power") == [0, 0, 0, 0]


def test_each_end_condition():
    prices = [10, 30]
    assert values(plan_for(valley(), prices, inflow=3), "power") == [0, 6]
    valued = plan_for(valley(lake(water_value_eur_per_hm3=20 / HOUR_OF_FLOW)), prices)
    assert values(valued, "power") == [0, 10]
    assert (valued.revenue, valued.result.objective) == pytest.approx((300, 300 + 40 * 20))


def test_tributaries_feed_the_lake_below():
    sea = lake("low", max_volume_hm3=0, initial_volume_hm3=0, units=[{"min_mw": 0, "max_mw": 99}])
    tree = valley(sea, lake("east", downstream="low"), lake("west", downstream="low", units=[]))
    plan = plan_for(tree, [10], inflow=[1, 5, 7])
    assert (values(plan, "power"), values(plan, "spill")) == ([13, 5], [0, 0, 7])
    assert plan.data["plant"].values.tolist() == ["low", "east"]


def test_ordered_units_start_with_the_first():
    units = [{"min_mw": 8, "max_mw": 9}, {"min_mw": 2, "max_mw": 3}]
    assert values(plan_for(valley(lake(units=units)), [10], 3), "power") == [0, 3]
    assert values(plan_for(valley(lake(units=units, ordered_units=True)), [10], 3), "power") == [
        0,
        0,
    ]


def test_ranges_merge_where_they_overlap_and_give_way_where_they_would_not_pay():
    lakes = {lake.name: lake for lake in hydro.Valley.built_in().reservoirs}
    assert operating_ranges(lakes["vouglans"]).intervals == [(0, 0), (30, 284)]
    assert operating_ranges(lakes["allement"]).intervals == [(0, 0), (2.5, 4), (9.5, 32)]
    rigid = valley(lake(units=[{"min_mw": mw, "max_mw": mw} for mw in (1, 2, 4)]))
    assert operating_ranges(rigid.reservoirs[0]) is None
    assert values(plan_for(rigid, [10], inflow=5.5), "power") == [1, 0, 4]


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
@pytest.mark.slow
def test_ranges_and_units_have_the_same_optimum(seed):
    rng = np.random.default_rng(seed)
    river = synthetic_valley(rng, int(rng.integers(1, 4)))
    prices, inflows = hydro.synthetic_series(river, days=1, seed=seed)
    inputs = river, prices[::3].assign_coords(time=prices.time[:8]), inflows
    by_range = hydro.schedule(*inputs, gap=0)
    model = hydro.build_model(*inputs)
    by_unit = hydro.plan_from(model, rv.solve(model, "highs", gap=0))
    assert by_range.result.status == by_unit.result.status == "optimal"
    assert by_range.revenue == pytest.approx(by_unit.revenue, rel=1e-6, abs=1e-3)


@pytest.mark.parametrize("policy", ["shipped", None])
def test_a_lake_fills_before_it_spills(solver, policy):
    plan = plan_for(valley(), [5] * 5, inflow=30, solver=solver, policy=policy)
    assert values(plan, "spill") == [0, 0, 10, 20, 20]


def test_water_that_a_lake_below_needs_is_spilled_evenly():
    river = valley(valued(0, downstream="low", units=[]), ending_at(70, name="low", units=[]))
    assert values(plan_for(river, [5] * 4), "spill") == [[5, 0]] * 4


def test_water_that_must_go_is_spilled_evenly(solver):
    plan = plan_for(valley(ending_at(10)), [-5] * 4, solver=solver)
    assert (values(plan, "spill"), values(plan, "power")) == ([10] * 4, [0] * 4)


def test_at_no_price_a_turbine_takes_what_would_spill():
    plan = plan_for(valley(ending_at(38)), [0, -5])
    assert (values(plan, "power"), values(plan, "spill")) == ([10, 0], [1, 1])


def test_an_unreachable_target_is_a_result(solver):
    plan = plan_for(valley(ending_at(99)), [10, 10], solver=solver)
    assert plan.result.status == "infeasible"
    with pytest.raises(rv.NoSolutionError):
        _ = plan.data


def test_the_kept_model_follows_every_daily_input():
    first = plan_for(valley(ending_at(40)), [10, 30])
    second = plan_for(valley(lake(initial_volume_hm3=0)), [30, 10], inflow=5)
    assert (values(first, "power"), values(second, "power")) == ([0, 10], [5, 5])


def test_tomorrow_starts_from_todays_state():
    river = valley(lake(water_value_eur_per_hm3=0, max_ramp_mw_per_h=5))
    inputs = river, *series(river, [50, 50, -1, -1])
    today = hydro.schedule(*inputs)
    state = today.state_at("2025-01-06T02:00")
    assert state.volume_hm3["lake"] == pytest.approx(30 * HOUR_OF_FLOW)
    assert values(hydro.schedule(*inputs, state=state), "power") == [5, 0]
    with pytest.raises(rv.InputError, match="the state is for"):
        hydro.schedule(*inputs, start="2025-01-06", state=state)
    with pytest.raises(rv.InputError, match="not between two steps"):
        today.state_at("2025-01-07")


def test_a_users_own_rule_and_solver():
    river = valley(ending_at(40))
    model = hydro.build_model(river, *series(river, [10, 30]))
    with pytest.raises(rv.NoSolutionError):
        hydro.plan_from(model)
    model.outage = pyo.Constraint(expr=model.on["lake", 0, 1] == 0)
    pyo.SolverFactory("highs").solve(model)
    plan = hydro.plan_from(model)
    assert (values(plan, "power"), plan.result.objective) == ([10, 0], pytest.approx(100))


@pytest.mark.parametrize(
    ("name", "wrong", "message"),
    [
        ("power", [0, 2], "unit 1 is out of its range at 2025-01-06T01:00"),
        ("on", [0, 0], "unit 1 is out of its range"),
        ("power", [0, 10], "ramps too fast"),
        ("turbined", [1, 5], "flow does not match"),
        ("spill", [0, 1], "target is missed"),
        ("spill", [-1, 1], "spill is out of range"),
        ("spill", [60, -60], "runs dry"),
        ("volume", [0, 0], "volume does not follow"),
    ],
)
def test_the_replay_notices_a_broken_rule(name, wrong, message):
    plan = plan_for(valley(ending_at(45, max_ramp_mw_per_h=5)), [10, 30])
    assert message in faults_with(plan, **{name: wrong})


def test_a_valley_without_the_optional_keys_keeps_the_arrays_that_the_shipped_policy_saw():
    river = hydro.Valley.built_in()
    inputs = river, *series(river, np.arange(168) % 24, inflow=1.0)
    powers = {"vouglans": 200.0, "allement": 0.0}
    state = hydro.State(volume_hm3={"moux": 1.0}, floor_hm3={"moux": 1.0}, power_mw=powers)
    problems = [compile_case(make_case(*inputs, state=given))[0] for given in (None, state)]
    assert [p.fingerprint for p in (*problems, rv.as_problem(hydro.build_model(*inputs)))] == [
        "2c91db0bf5379fb6f154e2ca24ad1c3d",
        "642d94598214b6c71378d5c5e6bea77b",
        "a9948dc09853ef724e4224bbe4f561f3",
    ]
    assert shipped_policy().lp_start.predict(problems[0]) is not None


@needs_shared
@pytest.mark.slow
def test_a_real_week_reaches_its_known_optimum():
    data = SHARED / "data"
    inputs = (
        hydro.Valley.load(data / "ain.toml"),
        hydro.read_prices(data / "prices_fr_2023_2025.csv"),
        hydro.read_inflows(data / "inflows_ain_2023_2025.csv"),
    )
    plan = hydro.schedule(*inputs, start="2025-03-03", days=7)
    assert (plan.result.status, plan.result.unused) == ("optimal", ())
    assert plan.result.objective <= 2_931_220.32 and plan.result.bound >= 2_931_220.30
    assert "solver" not in plan.result.stages
    assert plan.data["spill"].max() <= 200
    exact = hydro.schedule(*inputs, start="2025-03-03", days=7, gap=0)
    assert exact.revenue == pytest.approx(2_931_220.31, abs=0.01)
