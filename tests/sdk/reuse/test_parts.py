from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import resolvent as rv
from daily import depots, experience_of, lots, model, run
from resolvent.lp.paths import Chains
from resolvent.memory.strategy import Strategy
from resolvent.reuse.experience import Experience
from resolvent.solvers import get_backend


@cache
def learned():
    return experience_of(map(depots, range(6)))


@pytest.fixture
def jobs(monkeypatch, solver):
    """What the solver is asked."""
    learned()
    backend, asked = get_backend(solver), []
    solve = backend.solve
    monkeypatch.setattr(backend, "solve", lambda job: asked.append(job) or solve(job))
    return asked


def test_the_solver_starts_from_an_earlier_solution_without_its_heuristics(solver, jobs):
    record = run(depots(3), Strategy(solver, points="repair", heuristics=False), learned())
    assert record.problem.objective(jobs[0].start) == pytest.approx(record.objective)
    assert get_backend(solver).without_heuristics.items() <= jobs[0].settings.items()


def test_without_a_point_the_heuristics_stay_on(solver, jobs):
    run(depots(3), Strategy(solver, points="search", heuristics=False), Experience.empty())
    assert jobs[0].start is None and not jobs[0].settings


def test_the_search_finds_a_point_where_no_earlier_one_fits(solver, jobs):
    known = experience_of([lots(0)])
    today = lots(0)
    opened = np.flatnonzero(known.matched(today).points[0] == 1)[-1]
    today = replace(today, upper=np.where(np.arange(today.shape[1]) == opened, 0, today.upper))
    jobs.clear()
    run(today, Strategy(solver, points="search"), known)
    assert jobs[0].node_limit and jobs[-1].start is not None


def test_idle_rows_are_held_back(solver, jobs):
    record = run(depots(7), Strategy(solver, lazy_rows=True), learned())
    assert jobs[0].problem.shape[0] < 0.7 * depots(7).shape[0]
    assert record.objective == pytest.approx(rv.solve(depots(7), gap=0).objective)


def test_a_held_row_that_the_integer_optimum_breaks_comes_back(solver, jobs):
    def day(limit):
        variables = {"on": (-10, 1, True), "off": (-9, 1, True), "flow": (0.1, 9, False)}
        rows = {
            "weight": (-np.inf, {"on": 2, "off": 1.5}, 2.5),
            "feed": (0, {"flow": 1, "on": -5}, 0),
            "pipe": (-np.inf, {"flow": 1}, limit),
        }
        return model(variables, rows)

    known = experience_of([day(8)] * 4)
    assert known.matched(day(8)).idle_rows[2]
    record = run(day(4), Strategy(solver, lazy_rows=True), known)
    assert (record.objective, record.is_proven()) == (-9, True)
    assert not known.matched(day(4)).after(record.observed).matched(day(4)).idle_rows[2]


def test_pseudocosts_are_kept_by_name():
    known = learned().matched(depots(9))
    assert np.isfinite(known.pseudocosts[:, :8]).any() and np.isnan(known.pseudocosts[:, 8:]).all()
    record = run(depots(9), Strategy("scip", "no cuts", pseudocosts=True), known)
    assert np.isfinite(record.observed.pseudocosts).any()
    assert run(depots(9), Strategy("highs", pseudocosts=True), known).unused == ["pseudocosts"]


@pytest.mark.parametrize(("favoured", "other"), [(1, 3), (3, 1)])
def test_scip_branches_where_the_pseudocosts_point(favoured, other):
    """The LP has both variables at one half."""
    rows = [[2.1, 2, 0, 0], [0, 0, 2.1, 2], [1, 1.1, 1, 1.1]]
    cost = [-3.3, -2.9, -3.3, -2.9]
    problem = rv.Problem.from_arrays(cost, rows, row_upper=[3.1, 3.1, 3.9], upper=1, integer=True)
    scip, known = get_backend("scip"), np.ones((2, 4))
    known[:, favoured] = 100
    limits = {"gap": 0, "absolute_gap": 0, "seconds_left": lambda: 60, "node_limit": 2}
    outcome = scip.solve(rv.Job(problem=problem, settings=scip.plain, pseudocosts=known, **limits))
    assert outcome.pseudocosts[2, favoured] > outcome.pseudocosts[2, other] == 0


def test_the_latest_basis_saves_iterations_on_an_lp():
    strategy = Strategy("highs", basis=True)
    known = Experience.empty()
    cold = run(rv.relax(depots(1)), strategy, known)
    first = run(rv.relax(depots(0)), strategy, known)
    warm = run(rv.relax(depots(1)), strategy, known.matched(first.problem).after(first.observed))
    assert warm.iterations < cold.iterations / 2
    assert warm.objective == pytest.approx(cold.objective) and warm.duals is not None


def test_path_cuts_give_the_hull_of_uncapacitated_lot_sizing(solver, jobs):
    problem = lots(0, items=1)
    problem = replace(problem, row_upper=np.r_[problem.row_upper[:-8], np.full(8, np.inf)])
    record = run(problem, Strategy(solver, path_cuts=True), Experience.empty())
    cut = rv.solve(rv.relax(jobs[0].problem)).objective
    assert rv.solve(rv.relax(problem)).objective < 0.5 * record.objective
    assert cut == pytest.approx(record.objective)


@pytest.mark.parametrize("seed", range(25))
def test_no_path_cut_removes_a_solution(seed):
    """With backlog, safety stock, returns, scaled rows and either sign of a row."""
    rng = np.random.default_rng(seed)
    variables, rows = {}, {}
    for t in range(5):
        variables |= {f"{x}{t}": (0, 40, False) for x in ("make", "buy", "stock", "late")}
        variables[f"on{t}"] = (0, 2, True)
        flow = {f"make{t}": rng.choice([0.5, 1, 2]), f"stock{t}": -1}
        flow |= {f"stock{t - 1}": 1} if t else {}
        flow |= {f"late{t}": 1} | ({f"late{t - 1}": -1} if t else {}) if seed % 2 else {}
        flow |= {f"buy{t}": rng.choice([-1, 1])} if rng.random() < 0.3 else {}
        sign, demand = rng.choice([-1, 1]), rng.integers(-3, 12)
        sides = sorted([sign * demand, sign * rng.choice([demand, np.inf])])
        rows[f"balance{t}"] = (sides[0], {x: sign * a for x, a in flow.items()}, sides[1])
        rows[f"link{t}"] = (0, {f"make{t}": -1, f"on{t}": 40}, np.inf)
    problem = model(variables, rows)
    is_stock = np.char.startswith(problem.names, "stock")
    problem = replace(problem, lower=is_stock * rng.integers(-2, 3, len(is_stock)) * 1.0)
    costly = replace(problem, cost=np.where(problem.integer, 9, rng.random(len(is_stock))))
    point = np.array([*rv.solve(rv.relax(costly), "highs").values.values()])
    cuts, lower = Chains.find(problem).separate(point)
    assert np.all(cuts @ point < lower)
    for cut, side in zip(cuts.toarray()[:3], lower, strict=False):
        assert rv.solve(replace(problem, cost=cut), "highs", gap=0).objective >= side - 1e-5


def test_a_model_without_chains_leaves_path_cuts_unused():
    assert "path_cuts" in run(depots(0), Strategy("highs", path_cuts=True), learned()).unused
