"""Set covering, after Balas and Ho (1980), and independent sets, after Bergman et al. (2016)."""

import numpy as np
from scipy.sparse import csr_array

from resolvent.families.incidence import incidence
from resolvent.problem import Problem

_DENSITY = 0.05
_AFFINITY = 4


def setcover(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Cover 500 elements (transfer: 1,000) with the cheapest of 1,000 sets."""
    elements = round(scale * (1000 if size == "transfer" else 500))
    sets = round(scale * 1000)
    covers = np.zeros((elements, sets), bool)
    # Every set covers something, and every element is in two sets or more.
    covers[rng.integers(elements, size=sets), np.arange(sets)] = True
    for row in covers:
        row[rng.choice(sets, 2, replace=False)] = True
    missing = max(0, round(_DENSITY * covers.size) - int(covers.sum()))
    covers.flat[rng.choice(np.flatnonzero(~covers), missing, replace=False)] = True
    cost = rng.integers(1, 101, sets)
    return Problem.from_arrays(cost, csr_array(covers), row_lower=1, upper=1, integer=True)


def indset(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """The largest independent set among 500 nodes (transfer: 1,000) of a Barabási-Albert graph."""
    nodes = round(scale * (1000 if size == "transfer" else 500))
    neighbours = _preferential_attachment(nodes, rng)
    cliques = _clique_partition(neighbours)
    clique_of = {node: k for k, clique in enumerate(cliques) for node in clique}
    crossing = [
        [node, other]
        for node in range(nodes)
        for other in sorted(neighbours[node])
        if node < other and clique_of[node] != clique_of[other]
    ]
    matrix = incidence([clique for clique in cliques if len(clique) > 1] + crossing, nodes)
    return Problem.from_arrays(
        np.ones(nodes), matrix, row_upper=1, upper=1, integer=True, maximize=True
    )


def _preferential_attachment(nodes: int, rng: np.random.Generator) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(nodes)]
    degree = np.zeros(nodes)
    for node in range(_AFFINITY, nodes):
        odds = degree[:node] / degree.sum() if degree.any() else None
        for other in rng.choice(node, _AFFINITY, replace=False, p=odds).tolist():
            neighbours[node].add(other)
            neighbours[other].add(node)
            degree[[node, other]] += 1
    return neighbours


def _clique_partition(neighbours: list[set[int]]) -> list[list[int]]:
    """Split the nodes into cliques, greedily and with the best-connected nodes first."""

    def rank(node: int) -> tuple[int, int]:
        return -len(neighbours[node]), node

    cliques = []
    unplaced = set(range(len(neighbours)))
    for first in sorted(unplaced, key=rank):
        clique = []
        eligible = {first} & unplaced
        while eligible:
            clique.append(min(eligible, key=rank))
            unplaced.remove(clique[-1])
            eligible = unplaced.intersection(*(neighbours[member] for member in clique))
        if clique:
            cliques.append(clique)
    return cliques
