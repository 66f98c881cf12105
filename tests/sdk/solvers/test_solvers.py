"""One suite for both back ends, with and without the ladder."""

import csv
import os
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from resolvent.solvers import get_backend
from support import SHARED, knapsack, market_split, needs_shared, storage

arrays = rv.Problem.from_arrays


@pytest.fixture(params=[None, "no-learning"])
def policy(request):
    return request.param


def test_the_result_is_in_the_models_own_sense(solver, policy):
    result = rv.solve(knapsack(), solver, policy)
    assert (result.status, result.stop_reason, result.solver) == ("optimal", "proven", solver)
    assert (result.objective, result.values) == (26, {"a": 0, "b": 1, "c": 1})
    assert 26 <= result.bound <= 26 * (1 + 1e-4)
    assert result.trace[-1] == (result.seconds, result.objective, result.bound)
    assert sum(result.stages.values()) <= result.seconds
    assert result.require_solution() is result


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (arrays([1], [[1]], row_upper=-1), "infeasible"),
        (arrays([1], [[2]], 1, 1, integer=True), "infeasible"),
        (arrays([1], lower=0.2, upper=0.8, integer=True), "infeasible"),
        (arrays([1], [[1]], 2, 1), "infeasible"),
        (arrays([1], [[0]], row_lower=1), "infeasible"),
        (
            arrays([-1, 0], [[0, 2]], 1, 1, integer=True),
            "infeasible",
        ),  # its relaxation is unbounded
        (arrays([-1, -1], [[1, -1], [-1, 1]], row_lower=1), "infeasible"),  # so is its dual
        (arrays([-1]), "unbounded"),
        (arrays([1, 1], [[1, -1]], 0, 0, integer=True, maximize=True), "unbounded"),
    ],
)
def test_infeasible_and_unbounded_are_told_apart(solver, policy, problem, status):
    result = rv.solve(problem, solver, policy)
    assert (result.status, result.objective, result.bound, result.values) == (
        status,
        None,
        None,
        {},
    )
    with pytest.raises(rv.NoSolutionError, match=status):
        result.require_solution()


def test_a_model_without_variables_is_its_constant(solver):
    assert rv.solve(arrays([], offset=3), solver).objective == 3


@pytest.mark.parametrize("maximize", [False, True])
def test_a_dual_is_the_objectives_slope_in_the_rows_bound(solver, maximize):
    matrix = [[1, 1, 1], [1, -1, 0], [0, 0, 2], [0, 1, 0], [1, 0, 3]]
    low, high = np.array([10, -np.inf, 3, -5, -np.inf]), np.array([10, 2, 8, 7, np.inf])
    problem = arrays([1, 4, 6], matrix, low, high, offset=5, maximize=maximize)
    result = rv.solve(problem, solver)
    for i, name in enumerate(problem.row_names):
        nudge = 0.01 * (np.arange(5) == i)
        moved = rv.solve(replace(problem, row_lower=low + nudge, row_upper=high + nudge), solver)
        assert result.duals[name] == pytest.approx((moved.objective - result.objective) / 0.01)


@pytest.mark.parametrize("upper", [9, 1e12, np.inf])
@pytest.mark.parametrize(("need", "optimum"), [(0, 0), (0.5, 2.5), (7.2, 7.2)])
def test_a_semi_continuous_variable_needs_no_upper_bound(solver, policy, upper, need, optimum):
    problem = arrays([1], [[1]], need, lower=2.5, upper=upper, semi=True)
    assert rv.solve(problem, solver, policy).values == {"x0": pytest.approx(optimum)}


def test_the_gap_counts_the_constant(solver):
    problem = storage(1, steps=60)
    optimum = rv.solve(problem, solver, gap=0).objective
    result = rv.solve(replace(problem, offset=10 - optimum), solver, gap=0.01)
    assert result.status == "optimal"
    assert result.objective >= 9.9 and result.gap <= 0.01


@pytest.mark.parametrize("gap", [1e-3, 1e-2, 0.1])
def test_a_solve_that_stops_at_its_gap_claims_no_better_bound(solver, gap):
    for problem in map(storage, range(8)):
        optimum, result = (
            rv.solve(problem, "highs", gap=0).objective,
            rv.solve(problem, solver, gap=gap),
        )
        assert result.status == "optimal" and result.objective * (1 + gap) >= optimum
        assert all(
            moment.bound is None or moment.bound >= optimum - 1e-4 for moment in result.trace
        )


def test_a_limit_with_no_solution_gives_no_values(solver, policy):
    split = market_split()
    exact = replace(split, upper=np.where(split.integer, 1.0, 0.0))
    result = rv.solve(exact, solver, policy, time_limit=0.2)
    assert (result.status, result.stop_reason) == ("no_solution", "time_limit")
    assert (result.objective, result.values) == (None, {})


def test_ctrl_c_keeps_the_best_point(solver, policy):
    pressed = []

    def press_once(moment):
        if moment.objective is not None and not pressed:
            pressed.append(threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)))
            pressed[0].start()

    result = rv.solve(market_split(), solver, policy, time_limit=60, on_progress=press_once)
    assert (result.status, result.stop_reason) == ("feasible", "interrupted")
    assert result.objective == pytest.approx(
        market_split().objective(np.array([*result.values.values()]))
    )


def test_stop_ends_the_solve(solver):
    enough = threading.Event()
    result = rv.solve(
        market_split(),
        solver,
        time_limit=60,
        on_progress=lambda moment: moment.objective is not None and enough.set(),
        stop=enough,
    )
    assert (result.status, result.stop_reason) == ("feasible", "stopped")


def test_an_error_in_a_callback_reaches_the_caller(solver):
    with pytest.raises(ZeroDivisionError):
        rv.solve(market_split(), solver, time_limit=60, on_progress=lambda moment: 1 / 0)


def test_options_pass_through_and_unknown_ones_are_errors(solver):
    name = {"scip": "limits/nodes", "highs": "mip_max_nodes"}[solver]
    result = rv.solve(market_split(), solver, options={name: 3})
    assert result.stop_reason == "solver_limit" and result.status != "optimal"
    with pytest.raises(rv.InputError, match="no option 'speed'"):
        rv.solve(knapsack(), solver, "no-learning", options={"speed": 11})
    with pytest.raises(rv.InputError, match="cannot be 'many'"):
        rv.solve(knapsack(), solver, options={name: "many"})


def test_the_thread_count_may_change_between_solves(solver, policy):
    assert [rv.solve(knapsack(), solver, policy, threads=n).objective for n in (2, 1)] == [26, 26]


def test_a_start_may_be_partial_or_wrong(solver):
    assert rv.solve(knapsack(), solver, start={"a": 1}).trace[0].objective == 20
    result = rv.solve(knapsack(), solver, start={"a": 1, "b": 1})
    assert (result.objective, result.unused) == (26, ("start",))
    with pytest.raises(rv.InputError, match="'z'"):
        rv.solve(knapsack(), solver, start={"z": 1})


def test_a_point_that_fails_the_check_is_repaired(solver, monkeypatch):
    backend, calls = get_backend(solver), []
    honest = backend.solve

    def sloppy(job):
        calls.append(job)
        if len(calls) > 1:
            return honest(job)
        outcome = honest(replace(job, on_point=lambda point: None))
        return replace(outcome, point=outcome.point + 1e-3 * ~job.problem.integer)

    problem = storage(0)
    optimum = rv.solve(problem, solver, gap=0).objective
    monkeypatch.setattr(backend, "solve", sloppy)
    result = rv.solve(problem, solver, gap=1e-7)
    assert result.status == "optimal" and result.objective == pytest.approx(optimum, rel=1e-7)


def test_a_big_m_does_not_leak_through_the_integer_tolerance(solver, policy):
    problem = arrays([0, 100], [[1, -1e9]], row_upper=0, lower=[1, 0], upper=[5, 1], integer=[0, 1])
    result = rv.solve(problem, solver, policy)
    assert (result.status, result.objective) == ("optimal", 100)


@pytest.mark.parametrize(
    "argument", [{"gap": -1}, {"gap": np.nan}, {"time_limit": -1}, {"threads": 0}, {"solver": "x"}]
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(rv.InputError, match=next(iter(argument))):
        rv.solve(knapsack(), **argument)


@needs_shared
@pytest.mark.slow
def test_published_instances_get_their_published_answers(solver, policy):
    with (SHARED / "instances" / "answers.csv").open() as file:
        answers = [row for row in csv.DictReader(file) if not row["file"].startswith("uai")]
    assert len(answers) > 20
    for answer in answers:
        result = rv.solve(SHARED / "instances" / answer["file"], solver, policy, gap=0)
        expected = answer["objective"] and pytest.approx(float(answer["objective"]), 1e-6, 1e-6)
        assert result.status == answer["status"], answer["file"]
        assert result.objective == (None if expected == "" else expected), answer["file"]
