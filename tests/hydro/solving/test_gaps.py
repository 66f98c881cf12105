"""The gap is of what a plan adds, and without one a hard case still ends."""

import numpy as np
import pytest

import resolvent_hydro as hydro
from resolvent_hydro.case import make_case
from resolvent_hydro.solving.budget import SolveBudget
from support import SHARED, needs_shared
from valleys import HOUR_OF_FLOW, lake, series, unit, valley, valued

PRICES = np.random.default_rng(0).uniform(10, 60, 12).round()
LUMPY = [unit(min_mw=mw, max_mw=mw, start_cost_eur=20) for mw in (3, 5, 7)]
CONSTANTS = {
    "a full lake": valued(1e5, name="other", units=[]),
    "a steep value of the inflow": valued(1e5, name="other", units=[], initial_volume_hm3=0),
    "a target out of reach": lake(
        "other", units=[], target_volume_hm3=0.36, soft={"target_eur_per_hm3": 1e9}
    ),
}


@pytest.mark.parametrize("constant", CONSTANTS)
@pytest.mark.parametrize("policy", ["shipped", None])
@pytest.mark.slow
def test_a_sum_that_no_plan_can_change_does_not_loosen_the_gap(constant, policy):
    plant = lake(units=LUMPY)
    best = hydro.schedule(valley(plant), *series(valley(plant), PRICES, 3.7), gap=0)
    river, moments = valley(plant, CONSTANTS[constant]), []
    inputs = river, *series(river, PRICES, [3.7, 1])
    plan = hydro.schedule(*inputs, policy=policy, on_progress=moments.append)
    result, earned = plan.result, plan.revenue - plan.start_costs
    assert result.status == "optimal" and earned == pytest.approx(best.result.objective, rel=1e-4)

    left = plan.case.ends["other"].worth(plan.data["volume"].values[-1, 1])
    assert result.objective == pytest.approx(earned + left - plan.penalties, abs=1e-3)
    assert earned - 1e-3 <= result.added_eur <= plan.revenue + 1e-3
    assert result.gap == pytest.approx((result.bound - result.objective) / result.added_eur)
    assert hydro.summarise(plan)["gap"] == result.gap <= 1e-4
    assert result.trace[-1][1:] == (result.objective, result.bound)
    assert moments and set(moments) <= set(result.trace)
    assert all(moment.bound >= result.objective - 1e-3 for moment in moments if moment.bound)


def test_a_penalty_that_cancels_the_revenue_does_not_tighten_the_gap():
    short = lake("other", units=[], target_volume_hm3=51 * HOUR_OF_FLOW)
    river = valley(valued(0), short | {"soft": {"target_eur_per_hm3": 300 / HOUR_OF_FLOW}})
    result = hydro.schedule(river, *series(river, [30])).result
    assert (result.objective, result.added_eur) == pytest.approx((0, 300), abs=1e-6)


def test_a_plan_that_adds_nothing_is_proven_against_a_floor():
    river = valley(valued(100))
    result = hydro.schedule(river, *series(river, [30, 20])).result
    assert (result.status, result.objective) == ("optimal", pytest.approx(5000))
    assert (result.gap, result.added_eur) == pytest.approx((0, 5), abs=1e-9)


@pytest.mark.parametrize(
    ("gap", "seconds", "days", "enough"),
    [
        (None, 11, 7, 1e-4),
        (None, 12, 7, 0.01),
        (None, 18, 1, 0.04),
        (None, 23, 14, 1e-4),
        (1e-3, 99, 7, 1e-3),
    ],
)
def test_only_without_a_gap_does_patience_run_out(monkeypatch, gap, seconds, days, enough):
    river = hydro.Valley.built_in()
    case = make_case(river, *hydro.synthetic_series(river, days=days), days=days)
    monkeypatch.setattr(SolveBudget, "seconds", seconds)
    budget = SolveBudget(None, hydro.shipped_policy(), gap, None, 1)
    assert budget.gap_that_will_do(case) == pytest.approx(enough)


@pytest.mark.slow
def test_a_search_out_of_patience_states_the_gap_that_it_proved(monkeypatch):
    monkeypatch.setattr(SolveBudget, "gap_that_will_do", lambda self, case: 0.05)
    river = hydro.Valley.built_in("full")
    plan = hydro.schedule(river, *hydro.synthetic_series(river, "2025-01-13", days=3), days=3)
    assert (plan.result.status, plan.result.stop_reason) == ("feasible", "stopped")
    assert 1e-4 < plan.result.gap <= 0.05


@needs_shared
@pytest.mark.slow
def test_a_real_day_with_a_valuable_lake_reaches_its_known_optimum():
    data = SHARED / "data"
    river = hydro.Valley.load(data / "ain.toml")
    river = river.changed("vouglans", target_volume_hm3=None, water_value_eur_per_hm3=120_000.0)
    for plant in river.reservoirs:
        units = [dict(own) | {"start_cost_eur": 300} for own in plant.units]
        river = river.changed(plant.name, units=units)
    files = data / "prices_fr_2023_2025.csv", data / "inflows_ain_2023_2025.csv"
    result = hydro.schedule(river, *files, "2025-08-11", 1, gap=1e-4, time_limit=None).result
    assert result.status == "optimal" and result.bound >= 36_732_286.2
    assert result.objective == pytest.approx(36_732_286.21, abs=11.5)
