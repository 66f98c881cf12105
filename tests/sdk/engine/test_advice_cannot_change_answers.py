from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
from resolvent.heuristics.conditioner import NearestInteger
from support import ROOT, brute_force, knapsack, open_ended_milp, random_milp, storage

FOREIGN = rv.Policy.load(ROOT / "apps/hydro/resolvent_hydro/data/shipped.policy")


class Random:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def predict(self, vertex, columns):
        return rv.Guess(
            self.rng.integers(-4, 6, len(columns)), self.rng.random(len(columns)) ** 0.1
        )


class Inverted:
    """Sure of the wrong rounding, so that its restrictions are often infeasible."""

    def predict(self, vertex, columns):
        relaxed = vertex.point[columns]
        wrong = relaxed.round() + np.where(relaxed > relaxed.round(), 1, -1)
        return rv.Guess(wrong, np.ones(len(columns)))


class RandomBasis(Random):
    def predict(self, problem):
        return rv.WarmStart(self.rng.integers(0, 3, sum(problem.shape)))


def policies(seed):
    eager = rv.Ladder(cut_rounds=seed % 4, free_share=0.01, reach=1e9, searches=2)
    return [
        None,
        "no-learning",
        FOREIGN,
        rv.Policy(conditioner=Random(seed), lp_start=RandomBasis(seed), ladder=eager),
        rv.Policy(conditioner=Inverted(), ladder=eager),
    ]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(seed=st.integers(0, 10**9))
def test_status_and_objective_equal_brute_force(solver, seed):
    problem = random_milp(seed)
    optimum = brute_force(problem)
    for policy in policies(seed):
        result = rv.solve(problem, solver, policy, gap=0)
        assert result.status == ("infeasible" if optimum is None else "optimal")
        assert result.objective == pytest.approx(optimum, abs=1e-5)
        assert result.bound == pytest.approx(optimum, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_no_bound_on_the_way_cuts_off_the_optimum(seed):
    problem = storage(seed, steps=40)
    optimum = rv.solve(problem, "highs", gap=0).objective
    cutting = rv.Policy(conditioner=NearestInteger(), ladder=rv.Ladder(cut_rounds=12))
    for policy in [cutting, *policies(seed)]:
        result = rv.solve(problem, "highs", policy, gap=1e-3)
        assert result.objective >= optimum * (1 - 1e-3)
        assert all(m.bound is None or m.bound >= optimum - 1e-4 for m in result.trace)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_cuts_stay_valid_where_bounds_are_only_implied(solver, capfd):
    cutting = rv.Policy(conditioner=NearestInteger(), ladder=rv.Ladder(cut_rounds=8))
    for seed in range(60):
        problem = open_ended_milp(seed)
        reference = rv.solve(problem, "highs")
        result = rv.solve(problem, solver, cutting)
        assert result.status == reference.status, seed
        if reference.has_solution:
            assert result.bound <= reference.objective + 1e-5 * abs(reference.objective), seed
    assert capfd.readouterr().err == ""


def test_cuts_and_a_dive_prove_without_the_solver():
    result = rv.solve(storage(0, steps=100), policy="no-learning", gap=0.01)
    assert result.status == "optimal" and "solver" not in result.stages
    bounds = [moment.bound for moment in result.trace]
    assert bounds[-1] < bounds[0]


class Broken:
    def predict(self, *arguments):
        raise KeyError("oops")


class NotANumber:
    def predict(self, vertex, columns):
        return rv.Guess(np.full(len(columns), np.nan), np.ones(len(columns)))


@pytest.mark.parametrize(
    "parts", [{"conditioner": Broken()}, {"conditioner": NotANumber()}, {"lp_start": Broken()}]
)
def test_a_failing_part_is_named_and_replaced(parts):
    policy = rv.Policy(
        **{"conditioner": NearestInteger(), "ladder": rv.Ladder(cut_rounds=0)} | parts
    )
    with pytest.warns(UserWarning, match="failed and is not used"):
        result = rv.solve(knapsack(), policy=policy)
    assert (result.objective, result.unused) == (26, tuple(parts))


def test_parts_that_do_not_fit_are_named():
    policy = replace(FOREIGN, solver="scip", settings={"conflict/enable": False})
    assert rv.solve(knapsack(), "highs", policy).unused == ("settings", "lp_start")
    assert "conditioner" in rv.solve(rv.Problem.from_arrays([1]), policy=policy).unused


def test_an_lp_from_any_basis_has_the_same_duals(solver):
    milp = storage(3)
    lp = replace(
        milp, integer=np.zeros_like(milp.integer), upper=np.where(milp.cost, np.inf, milp.upper)
    )
    cold, warm = (rv.solve(lp, solver, p) for p in (None, rv.Policy(lp_start=RandomBasis(0))))
    assert "solver" not in warm.stages
    assert [*warm.duals.values()][:24] == pytest.approx([*cold.duals.values()][:24])
