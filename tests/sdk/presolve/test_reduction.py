import itertools

import numpy as np
import pytest

import resolvent as rv
from resolvent import verdict


def test_reduction_turns_rows_into_bounds_and_maps_points_back():
    problem = rv.Problem.from_arrays(
        [1, 2, 3], [[1, -5, 0], [1, 0, 1]], row_upper=[0, 6], upper=[9, 1, 4]
    )
    reduction = rv.reduce_problem(problem, np.array([0.0, 1, 0]), problem.upper)
    assert reduction.problem.upper.tolist() == [5, 4]
    assert reduction.problem.row_names == ("r1",)
    assert reduction.problem.offset == 2
    assert reduction.expand(np.array([3.0, 2.0])).tolist() == [3, 1, 2]
    assert rv.reduce_problem(problem, np.array([6.0, 0, 0]), problem.upper) is None


def test_reduction_fixes_what_a_row_forces():
    is_off = rv.Problem.from_arrays([1, 1, 1], [[1, 1, -5]], row_upper=0, upper=[9, 9, 0])
    assert rv.reduce_problem(is_off, is_off.lower, is_off.upper).problem.shape == (0, 0)
    torn = rv.Problem.from_arrays([1] * 3, [[1, 1, 0], [0, 1, 1]], [0, 2], [0, 2], upper=1)
    assert rv.reduce_problem(torn, torn.lower, torn.upper) is None


@pytest.mark.parametrize("seed", range(40))
def test_reduction_keeps_exactly_the_feasible_points(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-2, 3, (4, 5)) * (rng.random((4, 5)) < 0.5)
    sides = matrix @ rng.integers(0, 2, 5)
    lower = sides - rng.integers(0, 2, 4)
    problem = rv.Problem.from_arrays(rng.random(5), matrix, lower, sides, upper=1.5, integer=True)

    def points(p):
        ranges = (range(int(low), int(up) + 1) for low, up in zip(p.lower, p.upper, strict=True))
        every = map(np.array, itertools.product(*ranges))
        return [x for x in every if verdict.Check(p).passes(x.astype(float))]

    reduction = rv.reduce_problem(problem, problem.lower, problem.upper)
    kept = {tuple(reduction.expand(x)) for x in points(reduction.problem)}
    assert kept == set(map(tuple, points(problem)))


def test_reduction_refuses_semi_continuous_variables():
    problem = rv.Problem.from_arrays([1], [[1]], row_upper=1, lower=2, upper=5, semi=True)
    with pytest.raises(rv.InputError, match="semi-continuous"):
        rv.reduce_problem(problem, problem.lower, problem.upper)
