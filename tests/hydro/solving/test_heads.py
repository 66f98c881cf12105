"""A plan's power is that of the heads of its own volumes, however its solve ends."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.studies.checkpoints import Piece
from support import SHARED, needs_shared
from valleys import HOUR_OF_FLOW, at, ending_at, random_valley, series, valley, valued

CURVE = [{"hm3": 0, "m": 50}, {"hm3": 100 * HOUR_OF_FLOW, "m": 150}]
STEEP = {"head_curve": CURVE, "rated_head_m": 100}


def assert_is_at_true_heads(plan):
    """From the turbined flow and the volumes alone, for one lake with `STEEP` heads."""
    volume = np.r_[plan.case.state.volume_hm3["lake"], plan.data["volume"].values[:, 0]]
    ratio = 0.5 + (volume[1:] + volume[:-1]) / 2 / (100 * HOUR_OF_FLOW)
    power = plan.data["turbined"].values[:, 0] * ratio
    assert plan.plant_power[:, 0] == pytest.approx(power, abs=1e-5)
    assert plan.revenue == pytest.approx(power @ plan.case.price) and hydro.replay(plan) == []


@pytest.mark.parametrize("reason", ["time_limit", "stopped", "interrupted"])
@pytest.mark.parametrize("plant", [valued(0, **STEEP), ending_at(20, **STEEP)])
def test_a_solve_that_is_cut_short_still_has_true_heads(monkeypatch, plant, reason):
    real, calls = rv.solve, []

    def cut_short(problem, *terms, **options):
        calls.append(result := real(problem, *terms, **options))
        if len(calls) > 1:
            return result
        if reason == "time_limit":
            monkeypatch.setattr(SolveBudget, "seconds_left", 0.0)
        return replace(result, status=rv.Status.FEASIBLE, stop_reason=rv.StopReason(reason))

    monkeypatch.setattr(rv, "solve", cut_short)
    river = valley(plant)
    inputs = river, *series(river, [50, 40, 30, 5, 5])
    plan = hydro.schedule(*inputs, stop=lambda: reason == "stopped" and bool(calls))
    assert (plan.result.status, plan.result.stop_reason) == ("feasible", reason)
    assert plan.result.bound is None  # the one that was proven is of other heads
    assert plan.result.objective == pytest.approx(plan.revenue)
    assert_is_at_true_heads(plan)


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_is_heard_while_a_plan_is_finished(monkeypatch, presses):
    real, calls = rv.solve, []

    def pressed(problem, *terms, **options):
        calls.append(problem)
        if 1 < len(calls) <= 1 + presses:
            return rv.Result(rv.Status.NO_SOLUTION, rv.StopReason.INTERRUPTED, "highs", None)
        return real(problem, *terms, **options)

    monkeypatch.setattr(rv, "solve", pressed)
    river = valley(valued(0, **STEEP))
    inputs = river, *series(river, [50, 40, 30])
    if presses == 2:
        with pytest.raises(KeyboardInterrupt):
            hydro.schedule(*inputs)
    else:
        plan = hydro.schedule(*inputs)
        assert plan.result.stop_reason == "interrupted"
        assert_is_at_true_heads(plan)


@needs_shared
@pytest.mark.parametrize("start", ["2025-01-06", "2025-10-13"])
@pytest.mark.slow
def test_a_real_week_that_is_stopped_at_its_first_plan_keeps_it(start):
    files = SHARED / "data/prices_fr_2023_2025.csv", SHARED / "data/inflows_ain_2023_2025.csv"
    moments = []
    plan = hydro.schedule(
        *(hydro.Valley.built_in("full"), *files, start, 7),
        time_limit=None,
        on_progress=moments.append,
        stop=lambda: any(moment.objective for moment in moments),
    )
    assert len(plan.solves) == 1 and plan.power_error_mw == 0 and hydro.replay(plan) == []


def test_a_users_own_model_gives_a_plan_at_true_heads():
    river = valley(valued(0, **STEEP))
    model = hydro.build_model(river, *series(river, [50, 40, 30]))
    model.on["lake", 0, 1].fix(0)
    plan = hydro.plan_from(model, rv.solve(model))
    assert plan.plant_power.ravel() == pytest.approx([10, 0, 10])
    assert_is_at_true_heads(plan)


def test_sold_power_that_only_the_true_heads_can_give_is_feasible():
    # The plan sells late, at a head above that of a straight line to the target.
    river = valley(ending_at(35, **STEEP))
    inputs = river, *series(river, [1, 1, 1, 1, 40, 50])
    sold = hydro.schedule(*inputs)
    again = hydro.schedule(*inputs, committed=sold)
    assert again.solves[0].status == "infeasible" and again.result.status == "optimal"
    assert again.revenue == pytest.approx(sold.revenue, abs=1e-2)
    assert_is_at_true_heads(again)


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6))
@pytest.mark.slow
def test_on_random_valleys_with_heads_the_rest_of_a_plan_stays_feasible(seed):
    rng = np.random.default_rng(seed)
    river = random_valley(rng).changed("lake 0", **STEEP)
    inputs = river, *series(river, rng.uniform(-20, 60, 6), rng.uniform(0, 9, len(river.names)))
    plan = hydro.schedule(*inputs, gap=1e-3)
    rest = hydro.schedule(*inputs, gap=1e-3, state=plan.state_at(at(2)), committed=plan)
    assert plan.power_error_mw == rest.power_error_mw == 0
    assert rest.plant_power == pytest.approx(plan.plant_power[2:], abs=1e-4)


def test_a_checkpoint_with_wrong_heads_is_solved_again(tmp_path, monkeypatch):
    def spoiled(cls, plan, steps):
        piece = real(plan, steps)
        return replace(piece, quantities=piece.quantities | {"head_ratio": np.ones((steps, 1))})

    river, real = valley(valued(0, **STEEP)), Piece.of
    inputs = river, *series(river, [50] * 24)
    with monkeypatch.context() as patch, pytest.raises(rv.NoSolutionError):
        patch.setattr(Piece, "of", classmethod(spoiled))
        hydro.roll(*inputs, checkpoints=tmp_path, gap=0.01)
    assert list(tmp_path.iterdir())
    assert_is_at_true_heads(hydro.roll(*inputs, checkpoints=tmp_path, gap=0.01))
