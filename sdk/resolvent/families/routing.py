"""Travelling salesman tours, in the single-commodity flow model of Gavish and Graves (1978)."""

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

from resolvent.problem import Problem

_SIDE = 1000


def tsp(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Visit 50 random cities of a square (transfer: 100), with distances rounded."""
    cities = round(scale * (100 if size == "transfer" else 50))
    places = _SIDE * rng.random((cities, 2))
    first, second = np.triu_indices(cities, 1)
    edges = len(first)
    leaves, enters = (
        csr_array((np.ones(edges), (end, np.arange(edges))), (cities, edges))
        for end in (first, second)
    )
    demand = np.r_[1 - cities, np.ones(cities - 1)]
    one = eye_array(edges)

    # The variables are the edges, their flows towards the higher city, and those back.
    two_edges = [leaves + enters, None, None]
    balanced = [None, enters - leaves, leaves - enters]
    only_if_chosen = [(1 - cities) * one, one, one]
    sides = np.r_[np.full(cities, 2), demand]
    lengths = np.linalg.norm(places[first] - places[second], axis=1).round()
    return Problem.from_arrays(
        np.r_[lengths, np.zeros(2 * edges)],
        block_array([two_edges, balanced, only_if_chosen]),
        np.r_[sides, np.full(edges, -np.inf)],
        np.r_[sides, np.zeros(edges)],
        upper=np.repeat([1, cities - 1, cities - 1], edges),
        integer=np.arange(3 * edges) < edges,
    )
