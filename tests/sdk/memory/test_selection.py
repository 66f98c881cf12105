import math
from datetime import UTC, datetime

import numpy as np
import pytest

import resolvent as rv
from daily import depots, experience_of, lots, orders
from resolvent.memory import learning
from resolvent.memory.ledger import Solve, Timing
from resolvent.memory.selection import Estimates, available, leader_of
from resolvent.memory.strategy import Strategy, strategies
from resolvent.policy import running
from resolvent.reuse.experience import Experience

SOLVERS = ["highs", "scip"]
STOCK, LEAN = Strategy("scip"), Strategy("scip", "no cuts")


def solves(*days):
    """Each day is a list of (strategy, seconds), or with False after them if it was stopped."""
    return [
        Solve(
            number=number,
            model="m",
            time=datetime.now(UTC),
            seconds=1,
            timings=[Timing(strategy=s, seconds=t, finished=not stop) for s, t, *stop in day],
        )
        for number, day in enumerate(days, 1)
    ]


def test_one_model_in_common_outweighs_an_easy_day():
    history = solves([(STOCK, 0.1)], [(STOCK, 0.1)], [(STOCK, 9), (LEAN, 3)])
    assert leader_of(history, SOLVERS) == LEAN


def test_a_strategy_that_was_always_stopped_loses():
    history = solves([(STOCK, 1), (LEAN, 0.9)], *[[(STOCK, 1), (LEAN, 1.1, False)]] * 3)
    assert leader_of(history, SOLVERS) == STOCK


def test_only_what_has_finished_a_model_may_lead():
    assert leader_of(solves([(STOCK, 1), (LEAN, 0.01, False)]), SOLVERS) == STOCK
    assert leader_of([], SOLVERS) == Strategy("highs")


def test_what_is_learned_of_a_trait_carries_to_other_strategies():
    history = solves(*[[(STOCK, 1), (STOCK._replace(lazy_rows=True), 0.2)]] * 3)
    means = Estimates(history, [LEAN, LEAN._replace(lazy_rows=True)]).means
    assert math.exp(means[0] - means[1]) > 2.5


def test_strategies_of_other_solvers_or_releases_are_left_out():
    history = solves([(STOCK, 1), (Strategy("highs"), 0.1), (Strategy("scip", "gone"), 0.1)])
    assert leader_of(available(history, ["scip"]), ["scip"]) == STOCK


def test_only_what_applies_to_the_model_is_proposed():
    def parts(problem, known, is_tight=False):
        found = strategies(problem, known.matched(problem), SOLVERS, is_tight)
        return {part for strategy in found for part in strategy.parts()}

    empty = Experience.empty()
    assert parts(orders(0), empty) == {"pseudocosts", "blocks"}
    assert parts(lots(0), empty, True) == {"pseudocosts", "path_cuts", "ladder", "basis"}
    known = experience_of(map(depots, range(4)))
    assert parts(depots(0), known) == {"pseudocosts", "points", "lazy_rows"}
    assert parts(rv.relax(depots(0)), empty) == {"basis"}


class Clock:
    """Makes each run take as long as `seconds(policy, solver)` says."""

    def __init__(self, monkeypatch, seconds):
        self.now, self.runs = 0.0, []
        real = running.Request.run

        def run(request, policy, solver, record):
            needed = seconds(policy, solver)
            allowed = record._limit - request.seconds
            self.now += min(needed, allowed)
            self.runs.append((solver, min(needed, allowed)))
            if needed > allowed:
                record.stop_reason = rv.StopReason.TIME_LIMIT
                return solver
            record._limit = math.inf
            return real(request, rv.Policy(), "highs", record) and solver

        monkeypatch.setattr(running.Request, "run", run)
        monkeypatch.setattr(running.Request, "seconds", property(lambda _: self.now))

    def solve(self, problem, **options):
        self.now, self.runs = 0.0, []
        return rv.solve(problem, **options)


def favouring_scip_with_points(policy, solver):
    return 10 / (3 if solver == "scip" else 1) / (2 if policy.reuse.points != "off" else 1)


@pytest.mark.slow
def test_a_memory_finds_the_fast_strategy_and_then_stops_trying(monkeypatch, tmp_path):
    clock = Clock(monkeypatch, favouring_scip_with_points)
    spent = []
    for day in range(40):
        assert clock.solve(depots(day, 3, 4), memory=tmp_path).status == "optimal"
        spent.append([seconds for _, seconds in clock.runs])
    assert all(day[0] == 10 / 6 for day in spent[5:])
    assert all(sum(day[1:]) <= 2 * day[0] + 1e-9 for day in spent)
    assert sum(len(day) - 1 for day in spent[30:]) <= 1
    (family,) = rv.Memory(tmp_path).summary().families
    assert "points" in family.parts and family.strategy.startswith("SCIP")
    assert 4 < family.speed_up < 8 and 150 < family.seconds_saved < 400


def test_a_named_solver_is_the_only_one_that_is_tried(monkeypatch, tmp_path):
    clock = Clock(monkeypatch, favouring_scip_with_points)
    for day in range(3):
        clock.solve(depots(day, 3, 4), memory=tmp_path)
    for day in range(3):
        assert clock.solve(depots(day, 3, 4), solver="highs", memory=tmp_path).solver == "highs"
        assert {solver for solver, _ in clock.runs} == {"highs"}


def test_a_policy_that_branches_stays_on_a_solver_that_can(monkeypatch, tmp_path):
    clock = Clock(monkeypatch, lambda policy, solver: 1 if solver == "highs" else 9)
    for day in range(3):
        clock.solve(depots(day, 3, 4), policy="strong", memory=tmp_path)
        assert {solver for solver, _ in clock.runs} == {"scip"}


def test_trials_stay_within_the_time_limit(monkeypatch, tmp_path):
    clock = Clock(monkeypatch, lambda policy, solver: 10)
    assert clock.solve(depots(0, 3, 4), memory=tmp_path, time_limit=15).status == "optimal"
    assert clock.now == 10


def test_after_a_solve_that_met_its_limit_the_next_tries_something_else(monkeypatch, tmp_path):
    clock = Clock(monkeypatch, lambda policy, solver: 1 if policy.settings else 100)
    statuses = [clock.solve(depots(d, 3, 4), memory=tmp_path, time_limit=9).status for d in (0, 1)]
    assert statuses == ["no_solution", "optimal"]


def test_a_leader_that_takes_far_too_long_gives_way_to_the_stock_solver(monkeypatch, tmp_path):
    times = {"tuned": 1}
    clock = Clock(monkeypatch, lambda policy, solver: times["tuned"] if policy.settings else 10)
    for day in range(3):
        clock.solve(depots(day, 3, 4), memory=tmp_path)
    times["tuned"] = np.inf
    assert clock.solve(depots(3, 3, 4), memory=tmp_path).status == "optimal"
    assert [seconds for _, seconds in clock.runs] == [learning._PATIENCE, 10]
