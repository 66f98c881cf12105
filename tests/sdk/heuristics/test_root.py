"""The root heuristics on their own, with no solver's proof after them."""

from dataclasses import replace

import numpy as np

import resolvent as rv
from resolvent.engine.solver import Solver
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.heuristics.root import RootHeuristics
from resolvent.lp.root import solve_root
from resolvent.solvers import get_backend
from resolvent.training.context import SolveOptions
from support import storage

NO_RUNGS = {"cut_rounds": 0, "dives": 0, "searches": 0}


def record_after(problem, start=None, **rungs):
    """The record, which minimises, after only these rungs."""
    record = SolveOptions("scip", 0, None, 0).record(problem, np.inf)
    lp, root = solve_root(record, None)
    assert start is None or record.offer(start)
    solver = Solver(get_backend("scip"), record, 1, 0, {}, {})
    RootHeuristics(rv.Ladder(**NO_RUNGS | rungs), NearestInteger(), solver, lp, root).run()
    return record


def test_a_dive_finds_a_point_near_the_bound():
    plain = record_after(storage(0))
    dived = record_after(storage(0), dives=1, reach=1e9)
    assert plain.point is None
    assert plain.bound <= dived.bound <= dived.objective < 0.9 * plain.bound


def test_cuts_raise_the_bound_no_higher_than_the_optimum():
    optimum = -rv.solve(storage(0), "highs", gap=0).objective
    plain = record_after(storage(0))
    assert plain.bound + 1 < record_after(storage(0), cut_rounds=2).bound <= optimum + 1e-6


def test_windows_improve_the_first_point_and_prove_nothing():
    grid = next(rv.generate("grid", scale=0.34))
    worst = rv.solve(replace(grid, cost=-grid.cost), "highs")
    start = np.array(list(worst.values.values()))
    plain = record_after(grid, start)
    searched = record_after(grid, start, windows=2, free_share=0.3)
    assert searched.objective < plain.objective - 1
    assert searched.bound == plain.bound and not searched.is_proven()
