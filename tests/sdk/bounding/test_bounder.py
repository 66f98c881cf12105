"""Lagrangian bounds hold for any multipliers, and apply only where the structure is proven."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from resolvent.bounding.bounder import ColdStart, filtered, recognise
from resolvent.bounding.knapsacks import _pack, _table
from resolvent.bounding.lagrangian import StepSchedule, ascend
from resolvent.presolve.standard import standard_form

COLD = rv.Policy(bounder=ColdStart(30))


def packing(seed):
    """Ten items, with whole, fractional or huge weights, and some profits below zero."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 30, (3, 10)) * [1, 0.37, 1e6][seed % 3]
    profits = rng.integers(-3, 20, 10) * [1, 0.3][seed % 2]
    sides = weights.sum(axis=1) * rng.uniform(0.05, 0.7, 3)
    return rv.Problem.from_arrays(
        profits, weights, row_upper=sides, upper=1, integer=True, maximize=True, offset=2.5
    )


def tour(seed, cities=7):
    """With any costs: no triangle inequality, many ties, and some below zero."""
    problem = next(rv.generate("tsp", seed=seed, scale=cities / 50))
    costs = np.random.default_rng(seed).integers(-3, 12, problem.shape[1]) * problem.integer
    return replace(problem, cost=costs * [1.0, 0.3][seed % 2], offset=-4.0)


def solutions(problem):
    """The binaries of every feasible point."""
    if problem.integer.all():
        points = np.array(list(itertools.product((0, 1), repeat=problem.shape[1])))
        return points[(points @ problem.matrix.T <= problem.row_upper).all(axis=1)]
    edges = list(itertools.combinations(range(7), 2))
    cycles = (itertools.pairwise((0, *order, 0)) for order in itertools.permutations(range(1, 7)))
    used = ({tuple(sorted(pair)) for pair in cycle} for cycle in cycles)
    return np.array([[edge in cycle for edge in edges] for cycle in used], int)


@pytest.mark.slow
@pytest.mark.parametrize("make", [packing, tour])
@pytest.mark.parametrize("seed", range(12))
def test_any_multipliers_bound_every_solution_and_filtering_keeps_every_optimum(make, seed):
    problem = standard_form(make(seed))
    rng = np.random.default_rng(seed)
    relaxation = recognise(problem)
    points = solutions(problem)
    objectives = points @ problem.cost[relaxation.columns] + problem.offset
    optima = points[objectives < objectives.min() + 1e-9]
    true = [[objectives[x == value].min(initial=np.inf) for x in points.T] for value in (0, 1)]
    *_, (_, ascended) = ascend(relaxation, relaxation.plain_start(), 15, StepSchedule())
    for multipliers in (ascended, *(size * rng.normal(size=relaxation.size) for size in (0.1, 30))):
        bound = relaxation.evaluate(multipliers)[0]
        forced = relaxation.forced(multipliers)
        assert bound <= objectives.min() + 1e-7
        assert (forced <= np.add(true, 1e-7)).all() and (forced >= bound - 1e-7).all()
        left = filtered(problem, relaxation, forced, objectives.min())
        lower = left.lower[relaxation.columns]
        upper = left.upper[relaxation.columns]
        assert ((lower <= optima) & (optima <= upper)).all()


def test_filtering_fixes_the_values_that_the_bound_rules_out():
    problem = standard_form(packing(0))
    forced = np.zeros((2, 10))
    forced[0, 1] = forced[1, 2] = 6.0
    forced[1, 3] = 5.0  # only as bad as the incumbent
    left = filtered(problem, recognise(problem), forced, 5.0)
    assert np.flatnonzero(left.lower).tolist() == [1]
    assert np.flatnonzero(left.upper == 0).tolist() == [2]


def test_settling_items_by_the_lp_bound_loses_no_packing():
    rng = np.random.default_rng(0)
    for _ in range(200):
        sizes = rng.integers(0, 40, 25)
        room = int(rng.integers(1, 400))
        profits = (sizes + rng.normal(0, 6, 25)).round(rng.integers(0, 3))
        packed = _pack(profits, sizes, room)
        assert sizes[packed].sum() <= room
        assert profits[packed].sum() == pytest.approx(_table(profits, sizes, room)[-1, -1])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [packing, tour])
@pytest.mark.parametrize("solver", rv.SOLVERS)
def test_a_bounder_never_changes_the_answer(make, solver):
    for problem in map(make, range(4)):
        result = rv.solve(problem, solver, COLD, gap=0)
        assert (result.status, result.unused) == ("optimal", ())
        assert result.objective == pytest.approx(rv.solve(problem, "highs", gap=0).objective)


def test_the_bound_alone_can_prove_the_incumbent():
    result = rv.solve(
        next(rv.generate("tsp", scale=0.3)), policy=rv.Policy(bounder=ColdStart()), gap=0
    )
    assert result.status == "optimal" and "solver" not in result.stages


def test_a_tour_is_recognised_in_any_order_of_rows_and_columns():
    problem = tour(0)
    rng = np.random.default_rng(0)
    rows, columns = map(rng.permutation, problem.shape)
    shuffled = rv.Problem.from_arrays(
        problem.cost[columns],
        problem.matrix[rows][:, columns],
        problem.row_lower[rows],
        problem.row_upper[rows],
        upper=problem.upper[columns],
        integer=problem.integer[columns],
        offset=problem.offset,
    )
    result = rv.solve(shuffled, policy=COLD, gap=0)
    assert not result.unused and result.objective == pytest.approx(rv.solve(problem).objective)


def test_a_tour_with_any_row_deleted_is_declined():
    problem = tour(0)
    for row in range(problem.shape[0]):
        assert (
            recognise(problem.with_only_rows(np.delete(np.arange(problem.shape[0]), row))) is None
        )
    result = rv.solve(problem.with_only_rows(np.arange(problem.shape[0] - 1)), policy=COLD)
    assert (result.status, result.unused) == ("optimal", ("bounder",))


def test_a_model_that_allows_subtours_or_pays_for_flows_is_declined():
    problem = tour(0)
    balances = slice(7, 14)
    changes = [{"cost": problem.cost + 1.0 * ~problem.integer}, {"lower": -1.0 * ~problem.integer}]
    for demands in ([-2, 1, 1, -3, 1, 1, 1], [-3, 1, 1, 1, 0, 0, 0]):
        sides = {name: getattr(problem, name).copy() for name in ("row_lower", "row_upper")}
        sides["row_lower"][balances] = sides["row_upper"][balances] = demands
        changes.append(sides)
    crossed = np.r_[np.roll(np.arange(21), 1), 21:63]
    mislinked = problem.matrix.toarray()
    mislinked[14:] = mislinked[14:, crossed]
    changes.append({"matrix": type(problem.matrix)(mislinked)})
    assert [recognise(replace(problem, **change)) for change in changes] == [None] * 5


def test_a_bounder_that_gives_nan_is_dropped():
    class Broken(ColdStart):
        def start(self, relaxation):
            return np.full(relaxation.size, np.nan), StepSchedule()

    with pytest.warns(UserWarning, match="bounder failed"):
        result = rv.solve(packing(0), policy=rv.Policy(bounder=Broken()))
    assert result.objective == rv.solve(packing(0)).objective
