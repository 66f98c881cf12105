import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag

import resolvent as rv
from daily import depots, experience_of, orders, run, unnamed
from resolvent.decomposition import diagram, search
from resolvent.decomposition.blocks import Blocks
from resolvent.decomposition.detection import possible_blocks
from resolvent.decomposition.diagram import Diagram
from resolvent.engine.observed import Observed
from resolvent.memory.strategy import Strategy
from resolvent.presolve.objective import has_whole_objective
from resolvent.presolve.standard import standard_form
from resolvent.reuse.experience import Experience
from resolvent.reuse.kinds import row_classes

BLOCKS = Strategy("scip", blocks=True)


def blocky(seed, blocks=3, size=4):
    """Blocks of integers with rows of every sense, under two coupling rows with slacks."""
    rng = np.random.default_rng(seed)
    inner = block_diag(*(rng.choice([-3, -1, 1, 2, 4.5], (2, size)) for _ in range(blocks)))
    n = blocks * size
    lower = rng.integers(-1, 2, n)
    upper = lower + rng.choice([0, 1, 1, 1, 2, 5], n)
    point = rng.integers(lower, upper + 1)
    matrix = np.block(
        [[inner, np.zeros((2 * blocks, 2))], [rng.integers(-4, 6, (2, n)), np.eye(2)]]
    )
    below, above = rng.choice([0, 1.2, 3, np.inf], (2, len(matrix)))
    activity = matrix[:, :n] @ point
    return rv.Problem.from_arrays(
        np.r_[rng.integers(-9, 10, n) * rng.choice([1, 0.37]), 7, 11],
        matrix,
        activity - below,
        activity + np.minimum(above, 50),
        np.r_[lower, 0, 0],
        np.r_[upper, np.inf, 2],
        np.r_[np.ones(n), 0, seed % 2],
        offset=rng.choice([0, 10.5]),
        row_names=[f"inner[{i}]" for i in range(2 * blocks)] + ["tie[0]", "tie[1]"],
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_diagram_holds_exactly_the_solutions_of_each_block(seed):
    problem = blocky(seed)
    blocks = Blocks.without(problem, np.arange(8) >= 6)
    compiled = Diagram.compile(blocks, lambda: False)
    prices = compiled.prices(problem.cost)
    distances = compiled.distances(prices)
    every = compiled.cheapest(prices, distances, np.inf, 10**6)
    near = compiled.cheapest(prices, distances, np.inf, 2)
    dense = problem.matrix.toarray()
    for block in range(blocks.count):
        columns = np.flatnonzero(blocks.of_column == block)
        rows = np.flatnonzero(dense[:6, columns].any(axis=1))
        ranges = (range(int(problem.upper[j] - problem.lower[j]) + 1) for j in columns)
        steps = np.array(list(itertools.product(*ranges)))
        activity = dense[rows] @ problem.lower + steps @ dense[rows][:, columns].T
        fits = (activity >= problem.row_lower[rows]) & (activity <= problem.row_upper[rows])
        expected = steps[fits.all(axis=1)]
        found = every.values[every.block == block].toarray()[:, columns]
        assert set(map(tuple, found)) == set(map(tuple, expected))
        costs = np.sort(found @ problem.cost[columns])
        assert distances[0][block] == pytest.approx(costs[0])
        assert np.sort(near.values[near.block == block] @ problem.cost) == pytest.approx(costs[:2])
        assert np.all(costs[2:] - costs[0] >= near.reach - 1e-9)


@pytest.mark.parametrize("few", [1, 800])
@pytest.mark.parametrize("seed", range(16))
def test_branch_and_price_finds_the_optimum_from_any_multipliers(monkeypatch, seed, few):
    monkeypatch.setattr(search, "_FEW_PATHS", few)
    problem = blocky(seed, blocks=4, size=6)
    known = Experience.empty().matched(problem)
    wild = np.random.default_rng(seed).choice([0, -3, 8, 1e30, -1e12], 2)
    known = known.after(Observed(multipliers=np.r_[np.full(8, np.nan), wild]))
    record = run(problem, BLOCKS._replace(solver=["scip", "highs"][seed % 4 // 3]), known)
    assert not record.unused and record.is_proven()
    assert record.objective == pytest.approx(rv.solve(problem, "highs", gap=0).objective)


@pytest.mark.parametrize("named", [True, False])
def test_an_assignment_is_proven_without_the_solver_on_the_whole(named):
    problem = orders(1) if named else unnamed(orders(1))
    record = run(problem, BLOCKS, Experience.empty())
    assert "solver" not in record.stages
    assert record.objective == rv.solve(problem, gap=0).objective
    assert np.isfinite(record.observed.multipliers).tolist() == [
        name.startswith("once") for name in orders(1).row_names
    ]


def test_the_coupling_rows_are_remembered_for_new_ones_too():
    known = experience_of([orders(2)], BLOCKS)
    assert set(orders(0).row_names) - set(orders(2).row_names)
    record = run(orders(0), BLOCKS, known)
    assert np.isfinite(record.observed.multipliers).sum() == orders(0).shape[0] - 3


def test_an_infeasible_model_is_left_to_the_solver():
    problem = orders(1)
    tight = replace(problem, row_upper=np.where(problem.row_upper > 1, 20.0, 1.0))
    assert run(tight, BLOCKS, experience_of([problem], BLOCKS)).verdict == "infeasible"


def test_blocks_that_are_too_large_or_continuous_are_left_alone(monkeypatch):
    assert not any(possible_blocks(standard_form(depots(0)), row_classes(depots(0))))
    monkeypatch.setattr(diagram, "_MOST_NODES", 5)
    record = run(orders(1), BLOCKS, Experience.empty())
    assert record.unused == ["blocks"] and record.is_proven()


@pytest.mark.parametrize(
    ("cost", "row", "side", "is_whole"),
    [
        ([2, 3, 0], [4, 1, 0], 7, True),
        ([2, 3, 0], [4, 1, 0], 7.5, False),
        ([2, 3, 0], [4, 2, 0], 7, False),
        ([2, 3, 0], [0.5, 1, 0], 7, False),
        ([2, 3, 0], [4, 1, 1], 7, False),
        ([2.5, 0, 0], [4, 1, 0], 7, False),
        ([2, 0, 0], [4.2, 0.3, 1], 7.5, True),
    ],
)
def test_when_an_optimum_must_be_whole(cost, row, side, is_whole):
    problem = rv.Problem.from_arrays(cost, [row], side, integer=[True, False, False])
    assert has_whole_objective(problem) == is_whole
