"""Each feature of a river and of a plan's end, on a case that can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from valleys import (
    HOUR_OF_FLOW,
    at,
    ending_at,
    faults_with,
    lake,
    plan_for,
    random_valley,
    series,
    unit,
    valley,
    valued,
    values,
)

RUN_OF_RIVER = {"max_volume_hm3": 0, "initial_volume_hm3": 0, "units": [unit(min_mw=0, max_mw=99)]}


def low_flow(plan):
    """What passes the second dam."""
    return (plan.data["turbined"] + plan.data["spill"]).values[:, 1].round(6).tolist()


def cascade(**fields):
    return valley(valued(0, downstream="low", **fields), valued(0, name="low", **RUN_OF_RIVER))


def test_a_two_hour_delay_arrives_eight_quarter_hours_later():
    plan = plan_for(cascade(delay_h=2, max_spill_m3s=0), [50] + [-1] * 9, freq="15min")
    assert plan.plant_power[:, 0].tolist() == [10] + [0] * 9
    assert low_flow(plan) == [0] * 8 + [10, 0]
    assert plan.data["in_transit"].values[:, 1] / HOUR_OF_FLOW == pytest.approx([2.5] * 8 + [0, 0])


def test_a_delay_between_two_steps_splits_a_release():
    assert low_flow(plan_for(cascade(delay_h=1.25, max_spill_m3s=0), [50, -1, -1])) == [0, 7.5, 2.5]


def test_past_releases_arrive_even_after_the_plan():
    past = [{"hours": 2, "turbined_m3s": 7}, {"hours": 1.5, "turbined_m3s": 1, "spill_m3s": 2}]
    river, state = cascade(delay_h=3, max_spill_m3s=0), hydro.State(releases={"lake": past})
    plan = plan_for(river, [-1, -1], state=state)
    assert low_flow(plan) == [7, 5]
    assert plan.data["in_transit"].values[-1, 1] == pytest.approx(3 * HOUR_OF_FLOW)
    later = plan_for(river, [-1] * 4, state=plan.state_at(at(2)))
    assert low_flow(later) == [3, 0]
    with pytest.raises(rv.InputError, match=r"go back 1\.5 h, but its water travels for 3 h"):
        plan_for(river, [1], state=hydro.State(releases={"lake": past[1:]}))


def test_water_in_transit_counts_for_the_value_and_the_target_below():
    upper = valued(10, downstream="low", delay_h=5, max_spill_m3s=0)
    plan = plan_for(valley(upper, valued(8, name="low", units=[])), [3])  # 3 + 8 is more than 10
    assert values(plan, "power") == 10
    assert plan.result.objective == pytest.approx(30 + 10 * 40 + 8 * 60)
    assert values(plan_for(valley(upper, ending_at(56, name="low", units=[])), [1]), "power") == 6


def test_spill_takes_its_own_route_and_time():
    upper = ending_at(
        34,
        downstream="low",
        spill_to="side",
        spill_delay_h=1,
        limits=[{"start": at(1), "end": at(2), "max_spill_m3s": 0}],
    )
    below = (valued(0, name=name, units=[], max_spill_m3s=0) for name in ("low", "side"))
    river = valley(upper, *below)
    volumes = plan_for(river, [5, -5]).data["volume"].values / HOUR_OF_FLOW
    assert volumes == pytest.approx(np.array([[34, 60, 50], [34, 60, 56]]))
    lost = plan_for(river.changed("lake", spill_to=False), [5, -5])
    assert lost.data["volume"].values[-1] / HOUR_OF_FLOW == pytest.approx([34, 60, 50])


def test_a_minimum_flow_runs_the_turbine_only_where_that_loses_less(solver):
    # At 8 the turbine's 4 m3/s earn 32 for 20 more in water. At 4 they earn only 16.
    plan = plan_for(valley(valued(10, min_flow_m3s=2)), [8, 4], solver=solver)
    assert (values(plan, "power"), values(plan, "spill")) == ([4, 0], [0, 2])
    assert "flow is below its minimum" in faults_with(plan, spill=[0, 1])


def test_a_minimum_spill_bypasses_the_turbine():
    plan = plan_for(valley(ending_at(40, min_spill_m3s=1)), [5, 9])
    assert (values(plan, "power"), values(plan, "spill")) == ([0, 8], [1, 1])


def test_a_minimum_volume_holds_always_or_for_a_while():
    assert values(plan_for(valley(valued(0, min_volume_hm3=0.0036 * 44)), [5, 9]), "power") == [
        0,
        6,
    ]
    held = [{"start": at(0), "end": at(1), "min_volume_hm3": 45 * HOUR_OF_FLOW}]
    plan = plan_for(valley(valued(0, limits=held)), [9, 5])
    assert values(plan, "power") == [5, 10]
    assert "volume is below its minimum" in faults_with(plan, turbined=[6, 9])


def test_a_yearly_limit_may_span_the_new_year():
    limits = [{"start": "12-20", "end": "01-07", "max_volume_hm3": 0.1}]
    river = valley(lake(limits=limits))
    case = make_case(river, *series(river, np.ones(24 * 365)), days=365)
    held = case.times[case.limits["lake"]["max_volume_hm3"] == 0.1]
    assert set(held.strftime("%m-%d")) == {
        "01-06",
        *pd.date_range("2025-12-20", "2026-01-05").strftime("%m-%d"),
    }


def test_spill_ramps_from_the_last_release():
    river = valley(valued(1, max_spill_ramp_m3s_per_h=8, units=[]))
    state = hydro.State(releases={"lake": [{"hours": 1, "spill_m3s": 5}]})
    plan = plan_for(river, [1] * 4, freq="15min", state=state)
    assert values(plan, "spill") == [3, 1, 0, 0]
    assert "spill ramps too fast" in faults_with(plan, spill=[3, 0, 1, 0])


def test_a_concave_water_value_sells_down_to_its_kink():
    tiers = [
        {"from_hm3": 0, "eur_per_hm3": 30 / HOUR_OF_FLOW},
        {"from_hm3": 43 * HOUR_OF_FLOW, "eur_per_hm3": 10 / HOUR_OF_FLOW},
    ]
    plan = plan_for(valley(lake(water_value_eur_per_hm3=tiers)), [20])
    assert (values(plan, "power"), plan.result.objective) == (7, pytest.approx(140 + 43 * 30))


def test_each_horizon_takes_its_own_target_from_a_dated_curve():
    points = [{"time": at(h), "hm3": v * HOUR_OF_FLOW} for h, v in ((0, 50), (4, 30))]
    river = valley(lake(target_volume_hm3=points))
    assert values(plan_for(river, [9]), "power") == 5
    assert values(plan_for(river, [9, 5]), "power") == [10, 0]
    with pytest.raises(rv.InputError, match="no target for 2025-01-06T05:00"):
        plan_for(river, [9] * 5)


def test_a_yearly_target_curve_joins_its_last_point_to_its_first():
    points = [{"time": "01-11", "hm3": 0.3}, {"time": "12-22", "hm3": 0.1}]
    river = valley(lake(target_volume_hm3=points))
    assert make_case(river, *series(river, np.ones(24))).ends["lake"].least == pytest.approx(0.26)


@pytest.mark.parametrize(
    ("fields", "soft", "power", "rule", "hours"),
    [
        ({"min_volume_hm3": 0.0036 * 45}, "min_volume_eur_per_hm3_h", 10, "volume is below", 5),
        ({"min_flow_m3s": 13, "max_spill_m3s": 0}, "min_flow_eur_per_hm3", 10, "flow is below", 3),
        ({"min_spill_m3s": 3}, "min_spill_eur_per_hm3", 10, "spill is below", 3),
        (
            {"limits": [{"start": at(0), "end": at(1), "max_volume_hm3": 0.0036 * 30}]},
            "max_volume_eur_per_hm3_h",
            10,
            "volume is above",
            10,
        ),
        (
            {"target_volume_hm3": 0.0036 * 46, "water_value_eur_per_hm3": None},
            "target_eur_per_hm3",
            10,
            "ends too low",
            6,
        ),
    ],
)
def test_a_soft_limit_is_broken_where_that_pays_and_is_reported(fields, soft, power, rule, hours):
    river = valley(valued(5, soft={soft: 2 / HOUR_OF_FLOW}) | fields)
    plan = plan_for(river, [20])
    (violation,) = plan.violations
    assert values(plan, "power") == power and rule in str(violation)
    assert violation.amount == pytest.approx(
        hours * (HOUR_OF_FLOW if violation.unit == "hm3" else 1)
    )
    assert violation.cost_eur == pytest.approx(2 * hours) == plan.penalties
    left = 0 if "target" in soft else 5 * 40
    assert plan.result.objective == pytest.approx(200 + left - 2 * hours)


def test_a_dear_soft_limit_holds():
    river = valley(valued(0, min_volume_hm3=0.0036 * 45, soft={"min_volume_eur_per_hm3_h": 1e6}))
    plan = plan_for(river, [20])
    assert (values(plan, "power"), plan.violations) == (5, ())


def test_the_marginal_water_value_is_what_one_more_hm3_earns():
    upper = ending_at(35, downstream="low")
    river = valley(upper, valued(0, name="low", **RUN_OF_RIVER))
    plan = plan_for(river, [30, 20], freq="h")  # 10 MW, and then the 5 that are left; twice over
    assert plan.water_values.values * HOUR_OF_FLOW == pytest.approx(np.array([[40, 30], [40, 20]]))
    wetter = plan_for(river, [30, 20], inflow=[0.5, 0])
    assert wetter.revenue - plan.revenue == pytest.approx(40)


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
@pytest.mark.slow
def test_on_random_valleys_water_is_conserved_and_both_solvers_agree(seed):
    rng = np.random.default_rng(seed)
    river, freq = random_valley(rng), rng.choice(["h", "15min"])
    inputs = river, rng.uniform(-20, 60, 6).round(), rng.uniform(0, 9, len(river.names)), freq
    plan, other = plan_for(*inputs, solver="scip"), plan_for(*inputs, solver="highs", policy=None)
    model = hydro.build_model(river, *series(*inputs))
    by_unit = hydro.plan_from(model, rv.solve(model, "highs", gap=0))
    if plan.case.has_heads:  # only the first MILPs have the same heads
        best = by_unit.solves[0].objective
        for first in (plan.solves[0], other.solves[0]):
            assert first.objective - 1e-3 <= best <= first.bound + 1e-3
    else:
        best = [p.result.objective for p in (plan, other, by_unit)]
        assert best == pytest.approx([best[0]] * 3, rel=1e-6, abs=1e-3)

    data, hm3 = plan.data, plan.case.hours * HOUR_OF_FLOW
    gained = float(data["inflow"].sum())
    for lake_ in river.reservoirs:
        own = data.sel(reservoir=lake_.name)
        gained -= sum(float(own[name].sum()) for name, (to, _) in lake_.routes.items() if not to)
        gained += float(own["pumped"].sum()) if lake_.has_pumps and not lake_.pump_source else 0
    held = data["volume"][-1].sum() + data.get("in_transit", 0 * data["volume"])[-1].sum()
    assert float(held) == pytest.approx(sum(plan.case.state.volume_hm3.values()) + gained * hm3)
