import pytest

import resolvent as rv
from daily import depots, model
from support import knapsack


def commitment(big=10):
    variables = {"was": (1, 1, True), "on": (-3, 1, True), "start": (1, 1, True)}
    variables["power"] = (-1, big, False)
    rows = {
        "starts": (0, {"start": 1, "on": -1, "was": 1}, 9),
        "most": (-9, {"power": 1, "on": -big}, 0),
    }
    return model(variables, rows)


@pytest.mark.parametrize(
    ("problem", "keywords", "solver"),
    [
        (depots(0, 3, 4), {}, "highs"),
        (rv.relax(commitment()), {}, "highs"),
        (commitment(), {}, "scip"),
        (commitment(big=1e7), {}, "highs"),
        (knapsack(), {"policy": "pseudocost"}, "scip"),
        (knapsack(), {"options": {"presolving/emphasis": "off"}}, "scip"),
    ],
)
def test_with_no_solver_named_the_one_that_suits_is_taken(problem, keywords, solver):
    result = rv.solve(problem, **keywords)
    assert (result.solver, result.status, result.unused) == (solver, "optimal", ())
