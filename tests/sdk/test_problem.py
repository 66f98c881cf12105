import dataclasses

import numpy as np
import pytest

import resolvent as rv
from support import knapsack


def test_a_problem_is_a_frozen_copy():
    cost = np.array([1.0, 2.0])
    problem = rv.Problem.from_arrays(cost, [[1, 1]], row_lower=1)
    cost[0] = 9
    assert problem.cost.tolist() == [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        problem.cost[0] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        problem.offset = 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cost": [1, np.nan]}, "coefficient nan on y"),
        ({"matrix": [[1, np.inf]]}, "limit has the coefficient inf on y"),
        ({"matrix": [[1, 2, 3]]}, r"shape \(1, 3\)"),
        ({"row_upper": np.nan}, "limit has the bounds"),
        ({"lower": [0, np.inf]}, "y has the bounds"),
        ({"upper": [1, 2, 3]}, "upper must be one number or 2"),
        ({"offset": np.nan}, "constant nan"),
        ({"names": ["x", "x"]}, "two variables are named x"),
    ],
)
def test_bad_arrays_are_named(changes, message):
    good = {"cost": [1, 1], "matrix": [[1, 1]], "names": ["x", "y"], "row_names": ["limit"]}
    with pytest.raises(rv.InputError, match=message):
        rv.Problem.from_arrays(**good | changes)


def test_the_fingerprint_follows_numbers_and_not_names():
    problem = knapsack()
    assert dataclasses.replace(problem, names=("x", "y", "z")).fingerprint == problem.fingerprint
    assert dataclasses.replace(problem, offset=0.0).fingerprint != problem.fingerprint
