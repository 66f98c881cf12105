"""The sections of speed.py that measure Resolvent's own share of time and memory."""

import multiprocessing
import resource
import statistics
import time
from functools import partial
from unittest.mock import patch

import highspy
import numpy as np
import psutil
import pyscipopt
from scipy.sparse import random_array
from stopwatch import show, timed

import resolvent as rv
import resolvent_hydro as hydro

_searches = []  # the seconds of each call that lets a solver search


class _TimedScip(pyscipopt.Model):
    def optimizeNogil(self):
        _searches.append(timed(super().optimizeNogil)[0])


class _TimedHighs(highspy.Highs):
    def run(self):
        _searches.append(timed(super().run)[0])


def _bare_scip(path):
    model = _TimedScip()
    model.hideOutput()
    model.readProblem(str(path))
    model.setParam("limits/gap", 1e-4)
    model.optimizeNogil()
    values = {variable.name: model.getVal(variable) for variable in model.getVars()}
    model.free()
    return values


def _bare_highs(path):
    highs = _TimedHighs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    highs.readModel(str(path))
    highs.run()
    return dict(zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True))


def overhead(bench):
    """Python without a policy, from a file to its values, beside the solver's own binding"""

    def whole_and_outside(call, path):
        _searches.clear()
        seconds = timed(call, path)[0]
        return seconds, seconds - sum(_searches)

    with patch("pyscipopt.Model", _TimedScip), patch("highspy.Highs", _TimedHighs):
        for label, path in (*bench.model_files(), ("large but trivial", _trivial(bench, 1))):
            for solver, bare in (("scip", _bare_scip), ("highs", _bare_highs)):
                pair = partial(rv.solve, solver=solver), bare
                rounds = [[whole_and_outside(c, path) for c in pair] for _ in range(bench.repeats)]
                (ours, our_share), (stock, its_share) = np.median(rounds, axis=0)
                # The search itself varies with the order in which a model was loaded.
                note = f"{1e3 * (our_share - its_share):+.0f} ms outside the search"
                show(f"{label}, {solver}", ours, stock, note)


def memory(bench):
    """1,000 solves in one process, after 100 that fill its caches"""
    problems = list(rv.generate("setcover", 20, bench.seed, scale=0.06))
    for solver, policy in (("scip", None), ("highs", None), ("scip", "no-learning")):
        sizes = []
        seconds = []
        for k in range(1100):
            seconds.append(timed(rv.solve, problems[k % len(problems)], solver, policy)[0])
            if k in (99, 1099):
                sizes.append(psutil.Process().memory_info().rss / 2**20)
        note = f"resident memory {sizes[1] - sizes[0]:+.1f} MB"
        show(f"{solver}, {policy or 'no policy'}", statistics.median(seconds), note=note)


def scaling(bench):
    """Our own time and memory at the usual size and at ten times that; no solver gets any time"""
    for label, prepare in (
        ("7 and 70 days", _longer),
        ("6 and 60 reservoirs, every feature", _wider),
        ("100,000 and a million nonzeros, SCIP", partial(_denser, "scip")),
        ("the same, HiGHS", partial(_denser, "highs")),
    ):
        (usual, usual_mb), (large, large_mb) = (_apart(prepare(bench, k)) for k in (1, 10))
        note = f"{usual_mb:.0f} MB; then {large:.2f} s and {large_mb:.0f} MB"
        show(label, usual, note=f"{note}: {large / usual:.1f}x and {large_mb / usual_mb:.1f}x")


def _longer(bench, times):
    return partial(hydro.schedule, *bench.hydro_inputs(7 * times), days=7 * times, time_limit=0)


def _wider(bench, copies):
    """Copies of the valley with every feature, each draining into the next."""
    lakes = []
    full = hydro.Valley.built_in("full")
    for k in range(copies):
        for lake in full.reservoirs:
            links = ("name", "downstream", "spill_to", "pump_from")
            own = {key: f"{getattr(lake, key)} {k}" for key in links if getattr(lake, key)}
            if lake.downstream is None and k + 1 < copies:
                own["downstream"] = f"{full.names[0]} {k + 1}"
            lakes.append(lake.model_copy(update=own))
    valley = hydro.Valley(name="chain", timezone=full.timezone, reservoirs=lakes)
    return partial(hydro.schedule, valley, *hydro.synthetic_series(valley, days=2), time_limit=0)


def _trivial(bench, times):
    """A file of 100,000 nonzeros or a multiple, whose optimum is zero: loading is all the work."""
    size = 10_000 * times
    rng = np.random.default_rng(bench.seed)
    matrix = random_array((size, size), density=10 / size, rng=rng)
    path = bench.scratch / f"{size}.mps"
    if not path.exists():
        problem = rv.Problem.from_arrays(rng.random(size), matrix, 0, 3, upper=1, integer=True)
        rv.write_problem(problem, path)
    return path


def _denser(solver, bench, times):
    """The limit is the solver's own, so that the model is still read and handed over."""
    limit = {"limits/time" if solver == "scip" else "time_limit": 0.0}
    return partial(rv.solve, _trivial(bench, times), solver, options=limit)


def _apart(call):
    """Seconds and added peak megabytes, in a copy of this process, which keeps no model."""

    def measure():
        before = resource.getrusage(resource.RUSAGE_SELF)
        began = time.perf_counter()
        call()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before.ru_maxrss
        answers.put((time.perf_counter() - began, peak / 1024))

    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=measure).start()
    return answers.get(timeout=600)
