"""Every LP method gives the same answers, from any start."""

import csv
import itertools
import json
import os
import signal
import threading
from dataclasses import dataclass

import numpy as np
import pytest

import resolvent as rv
from resolvent.certificates import dual_bound
from resolvent.lp import runs
from resolvent.lp.interior import InteriorPoint
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate
from resolvent.presolve.standard import standard_form
from support import SHARED, knapsack, needs_shared, open_ended_milp, random_milp, storage

arrays = rv.Problem.from_arrays
inf = np.inf
AUCTION = next(rv.generate("auction-lp", seed=1))


@pytest.fixture(params=rv.LP_METHODS)
def method(request):
    return request.param


@dataclass
class Given:
    start: rv.WarmStart

    def predict(self, problem):
        return self.start


def starting(**fields):
    return rv.Policy(name="given", lp_start=Given(rv.WarmStart(**fields)))


def near_the_optimum(problem, noise):
    exact = rv.solve(standard_form(problem), "highs")
    rng = np.random.default_rng(0)
    point, duals = (np.fromiter(named.values(), float) for named in (exact.values, exact.duals))
    point, duals = (v + noise * v.std() * rng.normal(size=len(v)) for v in (point, duals))
    return starting(point=point, duals=duals)


@pytest.mark.parametrize(
    ("problem", "objective"),
    [
        (rv.relax(knapsack()), 26),
        (arrays([1, 2], [[1, 1], [2, 2], [1, 1]], [3, 6, 3], [3, 6, 3]), 3),  # dependent rows
        (arrays([1, 1], [[1, -1], [1, 2]], [-1, 4], [1, 9], lower=-inf), 7 / 3),  # free, ranges
        (arrays([1, -1], [[1, 1], [0, 0]], [-inf, -1], [5, 1], [2, 0], [2, inf]), -1),  # fixed
        (arrays([1, 1], [[1, 1], [1, -1]], [2, 0], [2, 0], lower=-inf), 2),  # no bound at all
        (arrays([1, -2], lower=-1, upper=3, offset=4), -3),  # no row
        (arrays([0, 0], [[1, 1], [1, 0]], [1, -inf], inf), 0),  # no cost, and a free row
        (arrays([1e5, 1], [[1e-4, 1e3]], 1, inf, upper=[inf, 5e-4]), 5e8),
        (arrays([2], [[1]], 0, 5, 3, 3), 6),  # nothing to choose
    ],
)
def test_every_shape_of_lp(method, problem, objective):
    result = rv.solve(problem, lp_method=method, gap=1e-7)
    assert (result.status, result.lp_method) == ("optimal", method)
    assert result.objective == pytest.approx(objective, 1e-6, 1e-6)
    assert method != "ipm" or not (result.fallbacks or "simplex" in result.stages)


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (arrays([1], [[1]], row_upper=-1), "infeasible"),
        (arrays([1], [[1]], 2, 1), "infeasible"),
        (arrays([1], [[0]], row_lower=1), "infeasible"),
        (arrays([-1, -1], [[1, -1], [-1, 1]], row_lower=1), "infeasible"),
        (arrays([-1]), "unbounded"),
        (arrays([-1e-5, 0], [[1, -1]], 0, 0), "unbounded"),
    ],
)
def test_an_lp_without_an_optimum_is_not_called_optimal(method, problem, status):
    result = rv.solve(problem, lp_method=method)
    assert (result.status, result.objective) == (status, None)


@pytest.mark.slow
@pytest.mark.parametrize("family", [random_milp, open_ended_milp])
def test_random_lps_agree_with_the_stock_solver(method, family):
    for seed in range(25):
        problem = rv.relax(family(seed))
        rng = np.random.default_rng(seed)
        exact = rv.solve(problem, "highs")
        m, n = problem.shape
        wild = starting(point=rng.normal(size=n), duals=0.1 * rng.normal(size=m))
        result = rv.solve(problem, "highs", wild if seed % 2 else None, 1e-7, lp_method=method)
        assert result.status == exact.status, seed
        assert (result.objective or 0) == pytest.approx(exact.objective or 0, 1e-5, 1e-5), seed


def test_any_duals_give_a_true_bound_or_none():
    bounds = []
    for seed in range(60):
        problem = standard_form(rv.relax(open_ended_milp(seed)))
        exact = rv.solve(problem, "highs")
        rng = np.random.default_rng(seed)
        m, n = problem.shape
        duals = np.fromiter(exact.duals.values(), float) if exact.duals else np.zeros(m)
        for noise in (0, 1e-6, 1e-2, 1e3):
            guess = duals + noise * rng.normal(size=m)
            bounds.append(dual_bound(problem, rng.normal(size=n), guess))
            assert bounds[-1] <= (exact.objective + 1e-6 if exact.has_solution else -inf)
    assert np.isfinite(bounds).sum() > 40


def test_duals_are_slopes_in_the_models_own_sense(method):
    problem = arrays([3, 2], [[1, 1], [1, 3]], row_upper=[4, 9], upper=[3, inf], maximize=True)
    duals = rv.solve(problem, lp_method=method, gap=1e-7).duals
    assert duals == pytest.approx({"r0": 2, "r1": 0}, abs=1e-5)


def test_residuals_follow_the_methods_own_iterations(method):
    result = rv.solve(AUCTION, lp_method=method)
    iterations, seconds, *_ = zip(*result.residuals, strict=True)
    assert iterations[-1] == result.iterations > 0 and not result.fallbacks
    assert list(iterations) == sorted(set(iterations)) and list(seconds) == sorted(seconds)
    assert max(result.residuals[-1][2:]) < (1e-8 if method in ("simplex", "ipm") else 1e-2)
    assert method != "ipm" or iterations == tuple(range(result.iterations + 1))
    assert f"{result.iterations} {method} iterations" in str(result)


def test_a_good_start_saves_iterations(method):
    cold = rv.solve(AUCTION, lp_method=method)
    warm = rv.solve(AUCTION, policy=near_the_optimum(AUCTION, 1e-3), lp_method=method)
    assert warm.iterations < 0.7 * cold.iterations and not warm.fallbacks + warm.unused
    assert warm.objective == pytest.approx(cold.objective, 1e-4)


def test_a_newton_step_corrects_a_start_that_breaks_its_rows():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(10, 12))
    inside = rng.uniform(5, 9, 12)
    problem = arrays(rng.random(12), matrix, matrix @ inside, matrix @ inside)
    method = InteriorPoint(Scaled.of(problem))
    landed = method.corrected(method.warm_start(Iterate(0.5 * inside, np.zeros(10))))
    assert matrix @ landed.point == pytest.approx(matrix @ inside, abs=1e-4)
    result = rv.solve(problem, policy=starting(point=0.5 * inside), lp_method="ipm")
    before, after = result.residuals[:2]
    assert (after.iteration, result.fallbacks) == (1, ()) and after.primal < before.primal / 5
    assert result.objective == pytest.approx(rv.solve(problem).objective, 1e-6)


@pytest.mark.parametrize("value", [np.nan, inf, -1e12, -1e200])
def test_a_useless_start_falls_back_to_the_cold_one(method, value):
    useless = starting(point=np.ones(AUCTION.shape[1]), duals=np.full(AUCTION.shape[0], value))
    cold, warm = (rv.solve(AUCTION, policy=p, lp_method=method) for p in (None, useless))
    assert (warm.objective, warm.iterations) == (cold.objective, cold.iterations)
    assert (warm.fallbacks, warm.unused) == (("cold",), ("lp_start",))


def test_a_start_of_another_size_is_dropped(method):
    with pytest.warns(UserWarning, match="a start needs"):
        result = rv.solve(AUCTION, policy=starting(point=[1.0]), lp_method=method)
    assert (result.status, result.unused) == ("optimal", ("lp_start",))


def test_only_simplex_uses_a_basis(method):
    slack = starting(basis=np.repeat([0, 1], AUCTION.shape[::-1]))
    unused = rv.solve(AUCTION, policy=slack, lp_method=method).unused
    assert unused == (() if method == "simplex" else ("lp_start",))


def test_a_point_starts_the_root_of_a_milp():
    problem = storage(0)
    plain = rv.as_policy("no-learning")
    exact = near_the_optimum(rv.relax(problem), 0).lp_start
    warm = rv.solve(problem, policy=rv.Policy(conditioner=plain.conditioner, lp_start=exact))
    cold = rv.solve(problem, policy=plain)
    assert warm.objective == pytest.approx(cold.objective, 1e-4) and not warm.unused
    assert warm.iterations < cold.iterations


@pytest.mark.parametrize("capped", ["ipm", "admm", "pdlp"])
def test_simplex_takes_over_from_a_capped_run(capped, monkeypatch):
    monkeypatch.setitem(runs.CAPS, capped, 3)
    result = rv.solve(AUCTION, lp_method=capped)
    assert (result.status, result.fallbacks) == ("optimal", ("simplex",))
    assert result.iterations <= 3
    assert result.objective == pytest.approx(rv.solve(AUCTION).objective)


@pytest.mark.slow
def test_ctrl_c_stops_admm(monkeypatch):
    monkeypatch.setitem(runs.CAPS, "admm", 10**8)
    monkeypatch.setattr(runs, "_TIGHTEST", 1e-30)
    rv.solve(AUCTION, lp_method="admm")
    polls = itertools.count()

    def press_once_it_runs():
        if next(polls) == 5:
            threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()

    result = rv.solve(AUCTION, lp_method="admm", gap=0, stop=press_once_it_runs)
    assert (result.stop_reason, result.fallbacks) == ("interrupted", ())


def test_no_method_prints(method, capfd):
    for problem in (AUCTION, arrays([-1, -1], [[1, -1], [-1, 1]], row_lower=1)):
        rv.solve(problem, policy=starting(point=np.zeros(problem.shape[1])), lp_method=method)
    assert capfd.readouterr() == ("", "")


def test_a_time_limit_stops_the_method(method):
    result = rv.solve(AUCTION, lp_method=method, time_limit=0)
    assert (result.stop_reason, result.iterations, result.fallbacks) == ("time_limit", 0, ())


@pytest.mark.parametrize(
    ("problem", "name", "message"),
    [(AUCTION, "barrier", "choose from simplex, ipm"), (knapsack(), "ipm", "rv.relax")],
)
def test_a_method_that_cannot_apply_is_refused(problem, name, message):
    with pytest.raises(rv.InputError, match=message):
        rv.solve(problem, lp_method=name)
    with pytest.raises(rv.InputError, match=message):
        rv.compare([problem], lp_method=name)


def test_an_estimate_is_labelled_and_measured():
    problem = arrays([3, 2], [[1, 1]], row_upper=4, upper=3, offset=1, maximize=True)
    guess = rv.estimate(problem, starting(point=[3.5, 2], duals=[-2]))
    assert (guess.objective, guess.values, guess.duals) == (14, {"x0": 3, "x1": 2}, {"r0": 2})
    assert (guess.primal, guess.dual, guess.gap) == pytest.approx((1 / 5, 0, 2 / 14))
    assert "estimate, not proven" in str(guess)
    with pytest.raises(rv.InputError, match="predicts no point"):
        rv.estimate(problem, "no-learning")
    with pytest.raises(rv.InputError, match="not finite"):
        rv.estimate(problem, starting(point=[np.nan, 0]))


def test_compare_shows_cold_beside_warm(tmp_path):
    policy = near_the_optimum(AUCTION, 1e-3)
    report = rv.compare([AUCTION], [policy], lp_method="ipm", progress=False)
    cold, warm = report.summaries
    assert warm.iterations < cold.iterations and not report.disagreements
    assert f"{1 - warm.iterations / cold.iterations:.0%}" in str(report) and "cold" in str(report)
    report.save(tmp_path / "lp.report")
    assert rv.Report.load(tmp_path / "lp.report") == report and report.runs[0].residuals


def test_the_commands_take_a_method(cli, tmp_path):
    rv.write_problem(knapsack(), tmp_path / "a.mps")
    for command, target in (("solve", tmp_path / "a.mps"), ("compare", tmp_path)):
        assert cli(command, target, "--lp-method", "ipm")[0] == 2
        status, out, _ = cli(command, target, "--lp-method", "ipm", "--relax", "--json")
        assert (status, json.loads(out)["lp_method"]) == (0, "ipm")


@pytest.mark.slow
@needs_shared
def test_the_interior_point_method_matches_published_answers():
    with (SHARED / "instances" / "answers.csv").open() as file:
        answers = [row for row in csv.DictReader(file) if row["file"].startswith("lp")]
    assert len(answers) >= 12
    for answer in answers:
        result = rv.solve(SHARED / "instances" / answer["file"], lp_method="ipm")
        assert result.status == answer["status"], answer["file"]
        if answer["status"] == "optimal":
            assert result.objective == pytest.approx(float(answer["objective"]), 1e-6)
            assert set(result.stages) == {"load", "ipm"}, answer["file"]
