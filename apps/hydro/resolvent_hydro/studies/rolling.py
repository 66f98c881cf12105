"""Day after day: plan a window, keep its first part, and start the next from where that ends."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

import resolvent as rv
from resolvent.console import progress_bars
from resolvent.storage import PathLike
from resolvent_hydro.case import Case, Conditions, make_case
from resolvent_hydro.case.ends import End, end_of, later_worth
from resolvent_hydro.case.handover import state_after
from resolvent_hydro.case.state import State
from resolvent_hydro.plan.dataset import plan_data
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.solving.budget import Advice, SolveBudget, as_policy
from resolvent_hydro.solving.planning import solve_case
from resolvent_hydro.solving.scheduling import checked
from resolvent_hydro.studies.checkpoints import Checkpoints, Piece
from resolvent_hydro.times import Time, check_days, days_later
from resolvent_hydro.valley import Valley


def roll(
    valley: Valley,
    prices: Series,
    inflows: Inflows,
    start: Time | None = None,
    days: int | None = None,
    *,
    end: Time | None = None,
    window_days: int = 2,
    keep_days: int = 1,
    state: State | PathLike | None = None,
    solver: str | None = None,
    policy: Advice = "shipped",
    gap: float | None = None,
    time_limit: float | None = 300,
    threads: int = 1,
    checkpoints: PathLike | None = None,
    save: Callable[[Plan], object] | None = None,
    progress: bool = False,
    **conditions: Unpack[Conditions],
) -> Plan:
    """One plan from many windows. A window without a solution is returned in its place.

    Args:
        window_days: How far each solve looks ahead.
        keep_days: How much of each solve is carried out.
        gap: For each window, as in `schedule`.
        time_limit: Seconds for each window.
        checkpoints: Where finished windows wait, so that the same call resumes after an
            interruption; by default the user's cache folder. They are deleted on success.
        save: Called with the whole plan. If it fails, as on a full disk, the checkpoints stay.
    """
    began = time.perf_counter()
    if check_days(keep_days, "keep_days") > check_days(window_days, "window_days"):
        raise rv.InputError(f"keep_days ({keep_days}) is above window_days ({window_days})")
    run = make_case(valley, prices, inflows, start, days, end, state, **conditions)
    run.ends_at(run.end)  # a curve that runs out is reported before any work
    new_budget = partial(SolveBudget, solver, as_policy(policy), gap, time_limit, threads)
    store = Checkpoints(checkpoints, new_budget())
    pieces = []
    today = run.state
    with progress_bars(progress) as bars:
        windows = _windows(run, window_days, keep_days)
        for first, kept, stop in bars.track(windows, description="windows"):
            case = _with_open_ends(run.window(first, stop, today), run)
            if (piece := store.load(case, kept - first)) is None:
                plan = checked(solve_case(case, new_budget()))
                if plan.result.stop_reason == rv.StopReason.INTERRUPTED:
                    raise KeyboardInterrupt
                if not plan.result.has_solution:
                    return plan
                piece = store.save(case, Piece.of(plan, kept - first))
            pieces.append(piece)
            today = state_after(case, piece.quantities, kept - first)
    whole = checked(_joined(run, pieces, time.perf_counter() - began))
    if save:
        save(whole)
    store.remove()
    return whole


def _windows(run: Case, window_days: int, keep_days: int) -> list[tuple[int, int, int]]:
    """The steps at which each window begins, hands over, and ends."""

    def step_after(days: int) -> int:
        return int(run.times.searchsorted(days_later(run.times[0], days)))

    windows = []
    day = 0
    while (first := step_after(day)) < len(run.times):
        windows.append((first, step_after(day + keep_days), step_after(day + window_days)))
        day += keep_days
    return windows


def _with_open_ends(window: Case, run: Case) -> Case:
    """The river goes on after a window: a target is a floor, and all water left has a value."""
    ends = run.ends_at(window.end)
    stock = window.initial_stock
    lakes = {lake.name: lake for lake in run.valley.reservoirs}
    for name in run.floors:  # one window may be too short to refill a lake
        floor = min(run.initial_stock[name], run.state.floor_hm3.get(name, math.inf))
        ends[name] = end_of(lakes[name], window.end, floor)
    known = {
        name: end.marginal_value(stock[name])
        for name, end in ends.items()
        if any(value for _, value in end.tiers)
    }
    worth = later_worth(run.valley, float(window.price.clip(0.0).mean()), known)
    for name in ends.keys() - known.keys():
        ends[name] = End(ends[name].least, tiers=((0.0, worth[name]),))
    return replace(window, other_ends=ends)


def _joined(run: Case, pieces: list[Piece], seconds: float) -> Plan:
    whole = {
        name: np.concatenate([piece.quantities[name] for piece in pieces])
        for name in pieces[0].quantities
    }
    case = replace(run, other_ends=dict.fromkeys(run.valley.names, End()))
    solves = tuple(piece.result for piece in pieces)
    result = rv.Result(
        rv.Status.FEASIBLE,
        rv.StopReason.STOPPED,  # the windows' bounds say nothing of the whole
        solves[-1].solver,
        objective=None,
        seconds=seconds,
        nodes=sum(solve.nodes for solve in solves),
        iterations=sum(solve.iterations for solve in solves),
    )
    plan = Plan(case, result, plan_data(case, whole), solves, whole["water_value"].copy)
    earned = plan.revenue - plan.start_costs - plan.penalties
    return replace(plan, result=replace(result, objective=earned))
