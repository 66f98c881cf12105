"""The SCIP back end."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, islice, repeat
from typing import Any

import numpy as np
import pyscipopt
from pyscipopt import SCIP_EVENTTYPE, SCIP_PARAMSETTING, SCIP_STAGE

from resolvent.arrays import Floats, entry_rows
from resolvent.errors import InputError
from resolvent.problem import INFINITE, Problem
from resolvent.solvers.protocol import Backend, Capability, End, Job, Outcome, Setting
from resolvent.solvers.scip_pseudocosts import read_pseudocosts, seed_pseudocosts

_EMPHASIS = ("default", "fast", "off", "aggressive")
_TUNABLE: dict[str, tuple[Setting, ...]] = {
    "presolving/emphasis": _EMPHASIS[:3],
    "heuristics/emphasis": _EMPHASIS,
    "separating/emphasis": _EMPHASIS,
    "presolving/maxrestarts": (-1, 0),
    "separating/maxrounds": (-1, 0, 1),
    "separating/maxroundsroot": (-1, 3, 10),
    "separating/maxstallroundsroot": (10, 3),
    "separating/aggregation/freq": (10, -1),
    "separating/gomory/freq": (10, -1),
    "separating/zerohalf/freq": (10, -1),
    "separating/oddcycle/freq": (-1, 0, 10),
    "propagating/probing/maxprerounds": (-1, 0),
    "nodeselection/dfs/stdpriority": (0, 1_000_000),
    "conflict/enable": (True, False),
    "misc/usesymmetry": (7, 0),
    "lp/scaling": (1, 0),
    "lp/pricing": ("l", "q", "d"),
    "branching/relpscost/minreliable": (1.0, 0.0),
    "branching/relpscost/maxreliable": (5.0, 1.0, 0.0),
    "branching/relpscost/sbiterquot": (0.5, 0.05),
    "branching/relpscost/sbiterofs": (100000, 1000, 0),
    "branching/relpscost/initcand": (100, 10),
}
_LEAN: dict[str, Setting] = {
    "presolving/emphasis": "fast",
    "presolving/maxrestarts": 0,
    "heuristics/emphasis": "off",
    "separating/emphasis": "off",
    "conflict/enable": False,
    "misc/usesymmetry": 0,
    "branching/relpscost/maxreliable": 1.0,
    "branching/relpscost/sbiterquot": 0.05,
    "branching/relpscost/sbiterofs": 1000,
    "branching/relpscost/initcand": 10,
}
_NO_HEURISTICS: dict[str, Setting] = {"heuristics/emphasis": "off"}
_NO_STRONG_BRANCHING: dict[str, Setting] = {
    "branching/relpscost/minreliable": 0.0,
    "branching/relpscost/maxreliable": 0.0,
}
# Defaults guard against every kind of hard model. On a known family, less of each often pays.
_QUICK = _LEAN | {"heuristics/emphasis": "fast", "lp/pricing": "d"}
_ROOT_CUTS: dict[str, Setting] = _QUICK | {
    "separating/emphasis": "default",
    "separating/maxrounds": 0,
}
_PRESETS: dict[str, dict[str, Setting]] = {
    "no cuts": _QUICK,
    "few cuts": _ROOT_CUTS | {"separating/emphasis": "fast", "separating/maxroundsroot": 10},
    "root cuts": _ROOT_CUTS | {"separating/maxstallroundsroot": 3, "separating/gomory/freq": -1},
    "sparse cuts": _ROOT_CUTS
    | {
        "separating/aggregation/freq": -1,
        "separating/gomory/freq": -1,
        "separating/oddcycle/freq": 0,
    },
    "careful": {"heuristics/emphasis": "fast", "misc/usesymmetry": 0, "separating/maxrounds": 0},
}
_VARIATIONS: dict[str, dict[str, Setting]] = {
    "depth first": {"nodeselection/dfs/stdpriority": 1_000_000},
    "cuts in the tree": {"separating/maxrounds": 1},
    "unscaled": {"lp/scaling": 0},
}
_ENDS = {
    "optimal": End.SOLVED,
    "gaplimit": End.SOLVED,
    "infeasible": End.INFEASIBLE,
    "unbounded": End.UNBOUNDED_IF_FEASIBLE,
    "inforunbd": End.UNBOUNDED_IF_FEASIBLE,
    "timelimit": End.TIME_LIMIT,
    "unknown": End.FAILED,
}
# Settings that stand for a whole group of SCIP's parameters, as in its interactive shell.
_EMPHASES = {
    "presolving/emphasis": "setPresolve",
    "heuristics/emphasis": "setHeuristics",
    "separating/emphasis": "setSeparating",
}
# After a failed check, SCIP would ask its LP solver for more digits than it has, which it prints.
_STRICT = {"numerics/feastol": 1e-9, "lp/checkprimfeas": False, "lp/checkstability": False}
# These two steps take time and memory in proportion to the coefficients: up to minutes, gigabytes.
_LARGE_COEFFICIENT = 1e5
_FOR_LARGE_COEFFICIENTS = {
    "constraints/knapsack/dualpresolving": False,
    "constraints/linear/rangedrowpropagation": False,
}
_POLL_SECONDS = 0.05
_LOADED_AT_ONCE = 10_000


class _StoppedError(Exception):
    """The job was stopped while its model was being loaded."""


class Scip(Backend):
    """SCIP, through PySCIPOpt."""

    name = "scip"
    title = "SCIP"
    capabilities = Capability.BRANCHING | Capability.OFFSET | Capability.PSEUDOCOSTS
    tunable = _TUNABLE
    presets = _PRESETS
    variations = _VARIATIONS
    lean = _LEAN
    plain = _LEAN | _NO_STRONG_BRANCHING | {"presolving/emphasis": "off", "lp/pricing": "d"}
    without_heuristics = _NO_HEURISTICS
    tuned_with_brancher = (
        "heuristics/emphasis",
        "separating/emphasis",
        "conflict/enable",
        "lp/pricing",
    )
    node_limit_option = "limits/totalnodes"
    gap_options = ("limits/gap", "limits/absgap")
    objective_options = ("limits/primal", "limits/dual")

    def check_options(self, options: Mapping[str, Setting]) -> None:
        """Try them on an empty model."""
        model = pyscipopt.Model()
        model.hideOutput()
        _set(model, options)

    def solve(self, job: Job) -> Outcome:
        """Load the problem afresh, and run the job."""
        model = pyscipopt.Model()
        try:
            return _solve(model, job)
        except _StoppedError:
            return Outcome(End.OTHER_LIMIT)
        finally:
            model.free()  # plug-ins and the model refer to each other


SCIP = Scip()


def _solve(model: pyscipopt.Model, job: Job) -> Outcome:
    model.hideOutput("display/verblevel" not in job.options)
    variables, rows = _load(model, job)
    _set(model, job.settings)
    if job.problem.is_lp:  # otherwise SCIP has no duals to give
        model.setPresolve(SCIP_PARAMSETTING.OFF)
        model.setHeuristics(SCIP_PARAMSETTING.OFF)
        model.disablePropagation()
        model.setParam("misc/usesymmetry", 0)
    elif job.start is not None:
        start = model.createSol()
        for variable, value in zip(variables, job.start.tolist(), strict=True):
            model.setSolVal(start, variable, value)
        model.addSol(start)
    _set(model, {**_controls(job), **job.options})
    if job.cutoff < INFINITE:
        model.setObjlimit(job.cutoff)
    if job.pseudocosts is not None:
        seed_pseudocosts(model, variables, job.pseudocosts)
    if job.attach:
        job.attach(model)
    reporter = _Reporter(job, variables)
    model.includeEventhdlr(reporter, "reporter", "passes on better points and bounds")
    try:
        with _interrupting(model, job):
            model.optimizeNogil()
    except MemoryError:
        raise
    except Exception:  # PySCIPOpt has no narrower class for numerical failures
        return Outcome(End.FAILED)
    end = _ENDS.get(model.getStatus(), End.OTHER_LIMIT)
    bound = model.getDualbound()
    has_bound = abs(bound) < INFINITE and end is not End.FAILED and not job.problem.is_lp
    point = _best_point(model, variables) if model.getNSols() else None
    has_duals = job.problem.is_lp and model.getStatus() == "optimal"
    has_counts = model.getStage() in (SCIP_STAGE.SOLVING, SCIP_STAGE.SOLVED)
    has_pseudocosts = has_counts and job.pseudocosts is not None
    return Outcome(
        end,
        point=point,
        bound=bound if has_bound else -math.inf,
        duals=_duals(model, job.problem, rows, point) if has_duals and point is not None else None,
        nodes=model.getNTotalNodes(),
        iterations=model.getNLPIterations() if has_counts else 0,
        pseudocosts=read_pseudocosts(model, variables, job.problem) if has_pseudocosts else None,
    )


def _load(model: pyscipopt.Model, job: Job) -> tuple[list[Any], list[Any]]:
    problem = job.problem

    def each(call: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
        """With `map` the loop runs in C, where no other thread gets a turn, so it pauses often."""
        calls = map(call, *arguments)
        answers = list[Any]()
        while block := list(islice(calls, _LOADED_AT_ONCE)):
            answers += block
            if len(block) == _LOADED_AT_ONCE and (job.should_stop() or job.seconds_left() <= 0):
                raise _StoppedError
        return answers

    kinds = np.where(problem.integer, "I", "C")
    kinds[problem.integer & (problem.lower >= 0) & (problem.upper <= 1)] = "B"
    columns = (kinds, _finite(problem.lower), _finite(problem.upper), problem.cost)
    names = map("x{}".format, count())
    variables = each(model.addVar, names, *(array.tolist() for array in columns))
    model.addObjoffset(problem.offset)
    # Empty rows that are then filled load several times faster than expressions.
    sides = _finite(problem.row_lower).tolist(), _finite(problem.row_upper).tolist()
    empty = map(pyscipopt.ExprCons, repeat(pyscipopt.Expr()), *sides)
    rows = each(model.addCons, empty, map("r{}".format, count()))
    owners = map(rows.__getitem__, entry_rows(problem.matrix).tolist())
    used = map(variables.__getitem__, problem.matrix.indices.tolist())
    each(model.addCoefLinear, owners, used, problem.matrix.data.tolist())
    return variables, rows


def _finite(bounds: Floats) -> Floats:
    return np.clip(bounds, -INFINITE, INFINITE)


def _controls(job: Job) -> dict[str, Setting]:
    controls: dict[str, Setting] = {
        "limits/time": float(np.clip(job.seconds_left(), 0.0, INFINITE)),
        "lp/threads": job.threads,
        "randomization/randomseedshift": job.seed,
        "misc/catchctrlc": False,
    }
    if not job.problem.is_lp:
        controls |= {"limits/gap": job.gap, "limits/absgap": job.absolute_gap}
    if job.node_limit is not None:
        controls["limits/totalnodes"] = job.node_limit
    if job.strict:
        controls |= _STRICT
    if abs(job.problem.matrix.data).max(initial=0.0) >= _LARGE_COEFFICIENT:
        controls |= _FOR_LARGE_COEFFICIENTS
    if not job.presolve:
        controls["presolving/emphasis"] = "off"
    return controls


def _set(model: pyscipopt.Model, options: Mapping[str, Setting]) -> None:
    for name in sorted(options, key=lambda name: name not in _EMPHASES):
        value = options[name]
        try:
            if name in _EMPHASES:
                getattr(model, _EMPHASES[name])(getattr(SCIP_PARAMSETTING, str(value).upper()))
            else:
                model.setParam(name, value)
        except KeyError:
            raise InputError(f"SCIP has no option {name!r}") from None
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise InputError(f"SCIP's option {name!r} cannot be {value!r}") from None


def _best_point(model: pyscipopt.Model, variables: list[Any]) -> Floats:
    best = model.getBestSol()
    return np.array([best[variable] for variable in variables])


def _duals(model: pyscipopt.Model, problem: Problem, rows: list[Any], point: Floats) -> Floats:
    """SCIP makes a bound of a row with one variable, so its dual hides in the reduced cost."""
    matrix = problem.matrix
    duals = np.array([model.getDualsolLinear(row) for row in rows])
    reduced_costs = problem.cost - duals @ matrix
    activity = matrix @ point
    for i in np.flatnonzero(np.diff(matrix.indptr) == 1):
        j = matrix.indices[matrix.indptr[i]]
        coefficient = matrix.data[matrix.indptr[i]]
        slope = reduced_costs[j] / coefficient
        side = problem.row_lower[i] if slope > 0 else problem.row_upper[i]
        if math.isclose(activity[i], side, rel_tol=1e-7, abs_tol=1e-7):
            duals[i] = duals[i] + slope
            reduced_costs[j] = 0.0
    return duals


class _Reporter(pyscipopt.Eventhdlr):
    def __init__(self, job: Job, variables: list[Any]) -> None:
        self._job = job
        self._variables = variables

    def eventinit(self) -> None:
        self.model.catchEvent(SCIP_EVENTTYPE.BESTSOLFOUND, self)
        # Not DUALBOUNDIMPROVED: it also fires, with false bounds, while a tree is torn down.
        self.model.catchEvent(SCIP_EVENTTYPE.LPEVENT, self)

    def eventexec(self, event: Any) -> None:
        if event.getType() == SCIP_EVENTTYPE.BESTSOLFOUND:
            self._job.on_point(_best_point(self.model, self._variables))
        elif abs(bound := self.model.getDualbound()) < INFINITE:
            self._job.on_bound(bound)
        if self._job.should_stop():
            _interrupt(self.model)


def _interrupt(model: pyscipopt.Model) -> None:
    """SCIP refuses this between its stages, so then it is left to the next poll."""
    if model.getStage() in (SCIP_STAGE.PRESOLVING, SCIP_STAGE.SOLVING):
        with suppress(Exception):  # from another thread, the stage may just have ended
            model.interruptSolve()


@contextmanager
def _interrupting(model: pyscipopt.Model, job: Job) -> Iterator[None]:
    """Pass a request to stop on to SCIP, which may go for seconds without calling Python."""
    finished = threading.Event()

    def poll() -> None:
        while not finished.wait(_POLL_SECONDS):
            if job.should_stop():
                _interrupt(model)

    watcher = threading.Thread(target=poll, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
