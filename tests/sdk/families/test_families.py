import numpy as np
import pytest

import resolvent as rv

OWN = "auction auction-lp facility grid indset knapsack multiknapsack setcover tsp"


def first(family, size="test", **options):
    return next(rv.generate(family, size=size, **options))


@pytest.mark.parametrize("family", OWN.split())
def test_instances_are_seeded_and_solvable(family):
    a, b = rv.generate(family, 2, seed=3, scale=0.2)
    assert a.fingerprint == first(family, seed=3, scale=0.2).fingerprint != b.fingerprint
    assert rv.solve(a).status == "optimal"


@pytest.mark.parametrize(
    ("family", "test", "transfer"),
    [
        ("setcover", (500, 1000), (1000, 1000)),
        ("knapsack", (106, 600), (112, 1200)),
        ("facility", (10201, 10100), (20301, 20100)),
    ],
)
def test_shapes(family, test, transfer):
    assert (first(family).shape, first(family, "transfer").shape) == (test, transfer)


def test_set_covering_has_its_density_and_no_idle_row_or_column():
    matrix = first("setcover").matrix
    assert matrix.nnz == 25000
    assert matrix.sum(axis=1).min() >= 2
    assert matrix.sum(axis=0).min() >= 1


@pytest.mark.parametrize(("size", "nodes"), [("test", 500), ("transfer", 1000)])
def test_independent_set_rows_cover_each_edge_once(size, nodes):
    matrix = first("indset", size).matrix
    shared = np.triu((matrix.T @ matrix).toarray(), 1)
    assert (matrix.shape[1], shared.max(), shared.sum()) == (nodes, 1, 4 * (nodes - 4))


@pytest.mark.parametrize(("size", "bids"), [("test", 500), ("transfer", 1000)])
def test_auctions_have_their_bids(size, bids):
    problem = first("auction", size)
    assert problem.shape[1] == bids and problem.cost.min() >= 0
    assert 4 < problem.matrix.nnz / bids < 8


def test_auction_lps_vary_in_size():
    problems = list(rv.generate("auction-lp", 12))
    bids = [problem.shape[1] for problem in problems]
    assert all(problem.is_lp and problem.maximize for problem in problems)
    assert 150 <= min(bids) < 200 and 250 < max(bids) <= 300


def test_the_names_include_those_that_apps_add():
    assert {*OWN.split(), "hydro"} <= set(rv.family_names())
