"""Right answers where the numbers are too large or too small for a bare solver."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import resolvent as rv
from exact import FAMILIES, exact_optimum, job_shop, lot_sizing, tight_budget
from resolvent.presolve.rescaling import is_badly_scaled
from resolvent.solvers import get_backend
from resolvent.solvers.protocol import End, Job, Outcome
from support import ROOT, knapsack, market_split, storage

arrays = rv.Problem.from_arrays
TRAINED = rv.Policy.load(ROOT / "apps/hydro/resolvent_hydro/data/shipped.policy")


@pytest.fixture(params=[None, "no-learning"])
def policy(request):
    return request.param


@pytest.fixture(autouse=True)
def patient_audit(monkeypatch):
    monkeypatch.setattr("resolvent.engine.proof._AUDIT_SECONDS", math.inf)


@cache
def enumerated(family, seed):
    problem = family(seed)
    return problem, exact_optimum(problem)


def assert_within_the_promised_tolerance(problem, point):
    assert np.all((problem.lower <= point) & (point <= problem.upper))
    assert np.all(point[problem.integer] % 1 == 0)
    rows = zip(problem.matrix.toarray(), problem.row_lower, problem.row_upper, strict=True)
    for row, lower, upper in rows:
        activity = sum(Fraction(a) * Fraction(x) for a, x in zip(row, point, strict=True))
        round_off = abs(row * point) @ np.where(problem.integer, 2e-15, 1e-9)
        tolerance = 1e-6 * min(1.0, abs(row).max() or 1.0) + round_off
        assert lower - tolerance <= activity <= upper + tolerance


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.slow
def test_answers_equal_exact_enumeration(solver, family):
    """A point within the tolerance may beat the exact optimum. Nothing may fall short of it."""
    for seed in range(100):
        problem, optimum = enumerated(family, seed)
        for policy in (None, ("no-learning", TRAINED, "pseudocost")[seed % 3]):
            result = rv.solve(problem, solver, policy, gap=0)
            assert result.stop_reason == "proven", seed
            if not result.has_solution:
                assert (result.status, optimum) == ("infeasible", None), seed
                continue
            point = np.array([*result.values.values()])
            assert_within_the_promised_tolerance(problem, point)
            if optimum is not None:
                round_off = abs(problem.cost * point) @ np.where(problem.integer, 1e-12, 1e-9)
                shortfall = (result.objective - optimum) * (-1 if problem.maximize else 1)
                assert shortfall <= 1e-6 * min(1.0, abs(problem.cost).max()) + round_off, seed


@pytest.mark.parametrize(
    ("problem", "optimum"),
    [
        (arrays([7, 5], [[700_000, 500_000]], 0, 1_199_999, 0, 1, True, maximize=True), 7),
        (arrays([1, 100], [[1, 1e6]], 0, 1e6 + 10, 0, [11, 1], True, maximize=True), 110),
        (arrays([-5e-8, 1], [[1, -1e9]], row_upper=0, upper=[1e9, 1], integer=[0, 1]), -49),
        (arrays([-5e-8, 1], [[1, 1]], row_upper=1e9), -50),
        (arrays([1e-9], [[1e-10]], row_lower=2, upper=1e12), 20),
        (arrays([1], [[1e-9]], row_lower=2.5e-9, integer=True), 3),
        (arrays([-3e-9, -2e-9, -2e-9], [[2, 1, 1]], row_upper=2, upper=1, integer=True), -4e-9),
        (arrays([-1, -1], [[0.1, 0.2]], row_upper=0.3, upper=1, integer=True), -2),
        (arrays([1], [[0.3333333]], 1, 1, integer=True), 3),
    ],
)
def test_optima_that_are_known_by_hand(solver, policy, problem, optimum):
    result = rv.solve(problem, solver, policy, gap=0)
    assert (result.status, result.objective) == ("optimal", pytest.approx(optimum, 1e-9, 0))


@pytest.mark.parametrize("big", [1e6, 1e9])
@pytest.mark.parametrize("family", [job_shop, lot_sizing])
def test_the_size_of_a_big_m_changes_nothing(solver, policy, family, big):
    optimum = rv.solve(family(0, 1000), "highs", gap=0).objective
    result = rv.solve(family(0, big), solver, policy)
    assert (result.status, result.objective) == ("optimal", pytest.approx(optimum, 1e-6))


@pytest.mark.parametrize("size", [1e6, 1e8])
def test_no_budget_is_overdrawn_by_a_few_in_millions(solver, policy, size):
    for seed in range(3):
        problem, optimum = tight_budget(seed, size, items=14)
        result = rv.solve(problem, solver, policy, gap=0)
        assert (result.status, result.objective) == ("optimal", optimum)


@pytest.mark.parametrize("integer", [False, True])
def test_a_tiny_cost_can_be_unbounded(solver, policy, integer):
    problem = arrays([-1e-9, 1], [[1, -1]], row_lower=1, integer=integer)
    assert rv.solve(problem, solver, policy).status == "unbounded"


def test_a_tiny_coefficient_can_bound(solver, policy):
    result = rv.solve(arrays([-1, 0], [[1e-13, 1]], row_upper=1e-3), solver, policy)
    assert (result.status, result.objective) == ("optimal", pytest.approx(-1e10))
    assert result.duals == {"r0": pytest.approx(-1e13)}


@pytest.mark.parametrize("lp_method", rv.LP_METHODS)
def test_no_lp_method_overlooks_a_tiny_cost(lp_method):
    result = rv.solve(arrays([-5e-8, 1], [[1, 1]], row_upper=1e9), lp_method=lp_method)
    assert (result.status, result.objective) == ("optimal", pytest.approx(-50, 1e-4))


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="no wider floats")
def test_huge_duals_that_cancel_still_prove_a_gap_of_zero():
    problem = arrays([1, 0], [[2**-20, 2**18]], row_lower=2**19 + 2**-20, upper=[3, 2])
    result = rv.solve(problem, "highs", gap=0)
    assert (result.status, result.objective) == ("optimal", 1)


def test_ordinary_models_reach_the_solver_as_they_are():
    assert not any(map(is_badly_scaled, [knapsack(), storage(0), *rv.generate("hydro", 1, days=1)]))


def test_a_run_that_fails_proves_nothing(monkeypatch):
    highspy = pytest.importorskip("highspy")
    failed = highspy.HighsModelStatus.kSolveError
    monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda highs: failed)
    job = Job(problem=market_split(2), gap=0, absolute_gap=0, seconds_left=lambda: math.inf)
    assert get_backend("highs").solve(job).bound == -math.inf


def test_a_run_that_never_began_proves_nothing(solver):
    problem = replace(market_split(), offset=-100.0)
    job = Job(problem=problem, gap=0, absolute_gap=0, seconds_left=lambda: 0)
    assert get_backend(solver).solve(job).bound <= -100


def test_solvers_that_always_fail_leave_it_numerical(solver, monkeypatch):
    for name in rv.SOLVERS:
        monkeypatch.setattr(get_backend(name), "solve", lambda job: Outcome(End.FAILED))
    for problem in (storage(0), rv.relax(storage(0))):
        result = rv.solve(problem, solver)
        assert (result.status, result.stop_reason) == ("no_solution", "numerical")


def test_an_lps_bound_comes_from_its_duals(solver, monkeypatch):
    stuck = Outcome(End.SOLVED, point=np.array([0.0, 1.0]), duals=np.array([2.0]))
    for name in rv.SOLVERS:
        monkeypatch.setattr(get_backend(name), "solve", lambda job: stuck)
    result = rv.solve(arrays([1, 2], [[1, 1]], row_lower=1, upper=1), solver)
    assert (result.status, result.stop_reason) == ("feasible", "numerical")
    assert result.bound <= 1


@pytest.mark.parametrize(
    "lie", [Outcome(End.INFEASIBLE), Outcome(End.SOLVED, np.array([0.0, 1.0]), -5.0)]
)
def test_what_presolve_loses_of_a_badly_scaled_model_is_found(solver, monkeypatch, lie):
    backend = get_backend(solver)
    honest = backend.solve
    monkeypatch.setattr(backend, "solve", lambda job: lie if job.presolve else honest(job))
    problem = arrays([-7, -5], [[700_001, 500_000]], 0, 1_200_000, 0, 1, True)
    result = rv.solve(problem, solver)
    assert (result.status, result.objective) == ("optimal", -7)


def test_a_solvers_own_gap_is_the_gap(solver):
    relative, absolute = get_backend(solver).gap_options
    problem = replace(market_split(), offset=1000.0)
    result = rv.solve(problem, solver, options={relative: 0.1})
    assert result.status == "optimal" and 1e-4 < result.gap <= 0.1
    result = rv.solve(problem, solver, options={absolute: 60})
    assert result.status == "optimal" and 0.1 < result.objective - result.bound <= 60


@pytest.mark.parametrize("sign", [1, -1])
def test_an_objective_target_is_in_the_models_own_sense(solver, sign):
    split = market_split()
    problem = replace(split, cost=sign * split.cost, offset=sign * 1000.0, maximize=sign < 0)
    name = {"scip": "limits/primal", "highs": "objective_target"}[solver]
    result = rv.solve(problem, solver, options={name: sign * 1040.0}, time_limit=100)
    assert (result.status, result.stop_reason) == ("feasible", "solver_limit")
    assert sign * result.objective <= 1040
