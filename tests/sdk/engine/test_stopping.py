"""A solve ends when it is told to, with a point if it can, and leaves nothing behind."""

import math
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import resolvent as rv
from patience import PATIENCE
from resolvent.engine.subprocesses import call_until
from resolvent.heuristics import dive
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.lp import runs
from resolvent.lp.relaxation import Relaxation
from resolvent.solvers import get_backend, scip
from resolvent.solvers.protocol import End, Job, Outcome
from support import knapsack, storage


def test_a_solver_that_overruns_is_left_behind_with_its_point_and_bound(solver, monkeypatch):
    released = threading.Event()

    def deaf(job):
        job.on_point(np.array([1.0, 0.0, 0.0]))
        job.on_bound(-30.0)
        released.wait(PATIENCE)
        return Outcome(End.FAILED)

    monkeypatch.setattr(get_backend(solver), "solve", deaf)
    limit = 0.1
    while (result := rv.solve(knapsack(), solver, time_limit=limit)).objective is None:
        limit *= 2  # it ran out before the solver began
    released.set()
    assert (result.stop_reason, result.objective, result.bound) == ("time_limit", 20, 30)


@pytest.mark.slow
def test_a_solver_that_is_left_behind_does_not_hold_the_process():
    script = """
import threading, resolvent as rv
from resolvent.solvers import get_backend
began = threading.Event()
get_backend("scip").solve = lambda job: began.set() or threading.Event().wait()
print(rv.solve(rv.Problem.from_arrays([1], integer=True), "scip", stop=began).stop_reason)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout.strip()) == (0, b"stopped")


def test_loading_scip_can_be_stopped(monkeypatch):
    monkeypatch.setattr(scip, "_LOADED_AT_ONCE", 2)
    terms = {"gap": 0, "absolute_gap": 0, "seconds_left": lambda: math.inf}
    job = Job(problem=storage(0), should_stop=lambda: True, **terms)
    assert get_backend("scip").solve(job) == Outcome(End.OTHER_LIMIT)


def test_a_long_pdlp_run_gives_the_same_answer_from_its_own_process(monkeypatch):
    problem = rv.relax(storage(0))
    brief = rv.solve(problem, lp_method="pdlp")
    monkeypatch.setattr(runs, "_BRIEF_PDLP", 2000)
    long = rv.solve(problem, lp_method="pdlp")
    assert len(long.residuals) == len(brief.residuals) + 1
    assert (long.objective, long.iterations) == (brief.objective, brief.iterations)


def test_a_call_in_its_own_process_is_killed_when_it_must_stop():
    endless = partial(eval, "__import__('threading').Event().wait()")
    assert call_until(endless, iter([False, False, True]).__next__) is None


def test_solves_that_overlap_leave_blas_as_it_was(monkeypatch):
    began, ends = threading.Semaphore(0), [threading.Event(), threading.Event()]

    def wait_for_its_turn(job):
        began.release()
        ends[job.seed].wait(PATIENCE)
        return Outcome(End.INFEASIBLE)

    monkeypatch.setattr(get_backend("scip"), "solve", wait_for_its_turn)
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before, solves = threadpool_info(), []
        for seed in (0, 1):
            solves.append(pool.submit(rv.solve, knapsack(), "scip", seed=seed))
            began.acquire()
        for end, solve in zip(ends, solves, strict=True):
            end.set()
            solve.result()
        assert threadpool_info() == before


def test_a_large_dive_gives_up_only_the_choices_that_clash(monkeypatch):
    """Each variable is 0.6 in the LP. All may round up but the first two, which come first."""
    count = 64
    matrix = np.vstack([np.eye(count) + 1e-3 * np.eye(count, k=-1), np.arange(count) < 2])
    problem = rv.Problem.from_arrays(
        np.r_[-1, np.ones(count - 1)],
        matrix,
        np.r_[-np.inf, np.full(count - 1, 0.6), -np.inf],
        np.r_[np.full(count, np.inf), 1.2],
        upper=1,
        integer=True,
    )
    ladder = rv.Ladder(cut_rounds=0, free_share=1, confidence=0, dives=1, searches=0, reach=1e9)
    policy = rv.Policy(conditioner=NearestInteger(), ladder=ladder)
    solve, solves = Relaxation.solve, []
    monkeypatch.setattr(Relaxation, "solve", lambda lp, **k: solves.append(1) or solve(lp, **k))

    def lp_solves(many_rows):
        solves.clear()
        monkeypatch.setattr(dive, "_MANY_ROWS", many_rows)
        assert rv.solve(problem, policy=policy).objective == count - 1
        return len(solves)

    assert lp_solves(many_rows=0) < lp_solves(many_rows=math.inf)
