"""Small models that branch."""

from functools import cache

import numpy as np

import resolvent as rv

BARE = {f"{part}/emphasis": "off" for part in ("presolving", "heuristics", "separating")}


def auction(seed):
    return next(rv.generate("auction", seed=seed, scale=0.4))


def general_integers(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-3, 20, (6, 12))
    sides = matrix.sum(axis=1) * 1.7
    return rv.Problem.from_arrays(
        rng.integers(1, 30, 12), matrix, sides - 90, sides, -1, 5, np.arange(12) < 10, maximize=True
    )


def bare(brancher, **fields):
    """Without presolve, heuristics and cuts, even a small model branches."""
    return rv.Policy(solver="scip", settings=BARE, brancher=brancher, **fields)


@cache
def optimum(make, seed):
    return rv.solve(make(seed), "highs", gap=0).objective
