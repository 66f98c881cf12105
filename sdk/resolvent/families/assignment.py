"""Knapsacks (Fukunaga 2011; Chu and Beasley 1998) and facilities (Cornuéjols et al. 1991)."""

import numpy as np
from scipy.sparse import block_array, diags_array, eye_array, kron

from resolvent.problem import Problem

_CAPACITY_RATIO = 5.0


def knapsack(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Fill 6 knapsacks (transfer: 12) from 100 items, each worth its weight."""
    items = round(scale * 100)
    sacks = 12 if size == "transfer" else 6
    weight = rng.integers(10, 20, items)
    capacity = (rng.uniform(0.4, 0.6, sacks) * weight.sum() / sacks).astype(int)
    capacity[-1] = max(0, weight.sum() // 2 - capacity[:-1].sum())
    loads = kron(eye_array(sacks), [weight])
    uses = kron(np.ones((1, sacks)), eye_array(items))
    return Problem.from_arrays(
        np.tile(weight, sacks),
        block_array([[loads], [uses]]),
        row_upper=np.r_[capacity, np.ones(items)],
        upper=1,
        integer=True,
        maximize=True,
    )


def multiknapsack(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Choose among 100 items (transfer: 250) within 5 capacities. Heavy items are worth more."""
    items = round(scale * (250 if size == "transfer" else 100))
    weights = rng.integers(1, 1001, (5, items))
    profits = (weights.mean(axis=0) + 500 * rng.random(items)).round()
    capacities = (rng.choice([0.25, 0.5, 0.75]) * weights.sum(axis=1)).round()
    return Problem.from_arrays(
        profits, weights, row_upper=capacities, upper=1, integer=True, maximize=True
    )


def facility(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Open some of 100 sites of limited capacity to serve 100 customers (transfer: 200)."""
    sites = round(scale * 100)
    customers = round(scale * (200 if size == "transfer" else 100))
    distance = np.linalg.norm(rng.random((customers, 1, 2)) - rng.random((sites, 2)), axis=2)
    demand = rng.integers(5, 36, customers)
    capacity = rng.integers(10, 161, sites)
    opening = (rng.integers(100, 111, sites) * np.sqrt(capacity) + rng.integers(0, 91, sites)) // 1
    capacity = (capacity * _CAPACITY_RATIO * demand.sum() / capacity.sum()) // 1

    # The variables are each customer's share from each site, and then the sites.
    shares = customers * sites
    served = [kron(eye_array(customers), np.ones((1, sites))), None]
    within_capacity = [kron([demand], eye_array(sites)), -diags_array(capacity)]
    only_if_open = [eye_array(shares), -kron(np.ones((customers, 1)), eye_array(sites))]
    enough_open = [None, capacity[None]]
    transport = 10 * distance * demand[:, None]
    return Problem.from_arrays(
        np.r_[transport.ravel(), opening],
        block_array([served, within_capacity, only_if_open, enough_open]),
        np.r_[np.ones(customers), np.full(sites + shares, -np.inf), demand.sum()],
        np.r_[np.full(customers, np.inf), np.zeros(sites + shares), np.inf],
        upper=1,
        integer=np.arange(shares + sites) >= shares,
    )
