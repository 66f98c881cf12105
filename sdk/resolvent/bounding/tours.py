"""A short tour by iterated local search, as the incumbent that a bound is measured against."""

import numpy as np

from resolvent.arrays import Floats, Ints

_LONGEST_MOVED = 3


def short_tour(distances: Floats, kicks: int) -> Ints:
    """The cities in the order of a short tour, improved from the nearest-neighbour one.

    Each kick swaps two stretches of the best tour, then descends.
    """
    rng = np.random.default_rng(0)
    cities = len(distances)
    order = [0]
    is_left = np.arange(cities) > 0
    while is_left.any():
        order.append(int(np.where(is_left, distances[order[-1]], np.inf).argmin()))
        is_left[order[-1]] = False
    best = _descend(distances, np.array(order))
    for _ in range(kicks):
        first, second, third, last = np.split(best, np.sort(rng.choice(cities, 3, replace=False)))
        candidate = _descend(distances, np.concatenate([first, third, second, last]))
        best = min(candidate, best, key=lambda tour: distances[tour, np.roll(tour, 1)].sum())
    return best


def _descend(distances: Floats, tour: Ints) -> Ints:
    """Make the best 2-opt or Or-opt move, for as long as one shortens the tour."""
    cities = len(tour)
    least = 1e-9 * abs(distances).max()
    places = np.arange(cities)
    ahead = (places - places[:, None]) % cities  # how far the column lies after the row
    while True:
        around = tour[np.arange(cities + _LONGEST_MOVED + 1) % cities]
        between = distances[around[:, None], around]
        edges = between.diagonal(1)
        here = slice(cities)
        after = slice(1, cities + 1)
        removed = edges[here, None] + edges[here]
        gains = [(removed - between[here, here] - between[after, after]) * (ahead > 1)]
        for length in range(1, _LONGEST_MOVED + 1):  # these cities after the row follow the column
            end = slice(length, cities + length)
            closed = edges[end] - between.diagonal(length + 1)[here]
            opened = between[after, here] + between[end, after]
            gains.append((removed + closed[:, None] - opened) * (ahead > length))
        length, row, column = map(int, np.unravel_index(np.argmax(gains), np.shape(gains)))
        if gains[length][row, column] <= least:
            return tour
        tour = np.roll(tour, -row - 1)
        stop = ahead[row, column]
        tour[:stop] = np.roll(tour[:stop], -length) if length else tour[:stop][::-1]
