import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import resolvent as rv
from branching_support import auction, bare, optimum
from resolvent.solvers.highs import Highs
from resolvent.solvers.protocol import End, Outcome
from resolvent.solvers.scip import Scip
from support import Answers, brute_force, market_split, random_milp


@pytest.mark.parametrize(("asked", "winner"), [("scip", "scip"), (None, "highs")])
def test_the_stock_solver_finishes_what_a_stuck_policy_cannot(asked, winner):
    released = threading.Event()
    stuck = bare(Answers(lambda node: released.wait(60) and None))
    result = rv.solve(auction(0), asked, stuck, threads=2)
    released.set()
    assert (result.status, result.solver) == ("optimal", winner)
    assert result.objective == pytest.approx(optimum(auction, 0))


def test_two_solvers_on_one_record_give_the_right_answer():
    for problem in map(random_milp, range(40)):
        result = rv.solve(problem, policy="pseudocost", gap=0, threads=2)
        best = brute_force(problem)
        assert result.status == ("infeasible" if best is None else "optimal")
        assert result.objective == pytest.approx(best, abs=1e-5)


def test_both_threads_end_with_the_solve_and_leave_blas_as_it_was():
    before = threadpool_info()
    result = rv.solve(market_split(), policy="pseudocost", time_limit=0.3, threads=2)
    assert (result.status, result.stop_reason) == ("feasible", "time_limit")
    for _ in range(200):
        if not (busy := [t for t in threading.enumerate() if t.name.startswith("resolvent")]):
            break
        time.sleep(0.05)
    assert not busy and all(library in threadpool_info() for library in before)


@pytest.mark.slow
def test_without_a_policy_a_named_solver_stays_stock():
    results = [rv.solve(auction(0), "scip", rv.Policy(), threads=count) for count in (1, 2)]
    assert len({(result.solver, result.nodes, result.iterations) for result in results}) == 1


def test_with_no_solver_named_the_two_race(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(Scip, "solve", lambda *job: released.wait(60) and Outcome(End.FAILED))
    result = rv.solve(auction(0), threads=2)
    released.set()
    assert (result.status, result.solver) == ("optimal", "highs")


def test_one_threads_point_and_the_others_bound_make_a_proof(monkeypatch):
    problem = rv.Problem.from_arrays([1], lower=2, upper=3, integer=True)

    def finding(backend, job):
        job.on_point(np.array([2.0]))
        return Outcome(End.FAILED)

    def bounding(backend, job):
        job.on_bound(2.0)
        while not job.should_stop():
            time.sleep(0.01)
        return Outcome(End.OTHER_LIMIT, bound=2.0)

    monkeypatch.setattr(Scip, "solve", finding)
    monkeypatch.setattr(Highs, "solve", bounding)
    result = rv.solve(problem, threads=2, time_limit=20)
    assert (result.status, result.objective, result.seconds < 20) == ("optimal", 2, True)
