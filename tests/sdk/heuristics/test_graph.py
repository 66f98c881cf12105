import numpy as np

import resolvent as rv
from resolvent.heuristics.graph import Graph

# Each row holds a variable and the next.
CHAIN = Graph(rv.Problem.from_arrays(np.zeros(8), np.eye(7, 8) + np.eye(7, 8, 1), row_upper=1))


def test_distances_count_hops_up_to_the_farthest():
    assert CHAIN.distances(np.array([1]), 4).tolist() == [1, 0, 1, 2, 3, 4, 4, 4]


def test_the_best_are_chosen_whose_neighbourhoods_do_not_meet():
    ranked = np.array([3, 5, 6, 1, 0])
    assert ranked[CHAIN.far_apart(ranked, 1)].tolist() == [3, 6, 0]


def test_a_variable_is_stuck_if_it_has_a_cost_or_fits_neither_way():
    rows = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
    problem = rv.Problem.from_arrays(
        [0, 0, 0, 1], rows, [0, 0.3, 0.3], [0.7, 1, 0.7], upper=1, integer=True
    )
    stuck, rounded = Graph(problem).round_freely(np.full(4, 0.5))
    assert stuck.tolist() == [2, 3]
    assert rounded[:2].tolist() == [0, 1]
