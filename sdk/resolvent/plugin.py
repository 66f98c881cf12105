"""Importing this module registers `SolverFactory("resolvent")` with both of Pyomo's factories."""

import importlib.metadata
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from pyomo.common.collections import ComponentMap
from pyomo.common.config import Bool, ConfigValue
from pyomo.common.timing import HierarchicalTimer
from pyomo.contrib.solver.common import util
from pyomo.contrib.solver.common.base import Availability, LegacySolverWrapper, SolverBase
from pyomo.contrib.solver.common.config import BranchAndBoundConfig
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
from pyomo.contrib.solver.common.solution_loader import SolutionLoader
from pyomo.core.base import SymbolMap
from pyomo.core.base.label import NumericLabeler
from pyomo.core.base.suffix import active_import_suffix_generator
from pyomo.core.staleflag import StaleFlagManager

from resolvent.errors import InputError
from resolvent.io.pyomo.compiled import CompiledModel
from resolvent.io.pyomo.solution import Pairs, PyomoSolution, load_values
from resolvent.pipeline import solve
from resolvent.policy.policy import as_policy
from resolvent.result import Result, Status, StopReason, TracePoint

_CONDITIONS = {
    Status.OPTIMAL: TerminationCondition.convergenceCriteriaSatisfied,
    Status.INFEASIBLE: TerminationCondition.provenInfeasible,
    Status.UNBOUNDED: TerminationCondition.unbounded,
}
_LIMITS = {
    StopReason.TIME_LIMIT: TerminationCondition.maxTimeLimit,
    StopReason.SOLVER_LIMIT: TerminationCondition.iterationLimit,
    StopReason.INTERRUPTED: TerminationCondition.interrupted,
    StopReason.STOPPED: TerminationCondition.interrupted,
}
_SOLUTIONS = {Status.OPTIMAL: SolutionStatus.optimal, Status.FEASIBLE: SolutionStatus.feasible}
# These are about model files, of which we write none.
_IGNORED_KEYWORDS = {"keepfiles", "solnfile", "solver_io", "writer_config", "file_determinism"}


class _Config(BranchAndBoundConfig):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.declare("policy", ConfigValue(domain=as_policy))
        self.declare("memory", ConfigValue())
        self.declare("solver", ConfigValue(domain=str))
        self.declare("gap", ConfigValue(domain=float, default=1e-4))
        self.declare("seed", ConfigValue(domain=int, default=0))
        self.declare("lp_method", ConfigValue(domain=str))
        self.declare("warmstart", ConfigValue(domain=Bool, default=False))
        self.declare("logfile", ConfigValue(domain=Path))
        self.declare("report_timing", ConfigValue(domain=Bool, default=False))


class Resolvent(SolverBase):
    """The solver for `pyomo.contrib.solver`. After a solve, `result` holds Resolvent's Result."""

    CONFIG = _Config()
    result: Result | None = None

    def available(self) -> Availability:
        """Whether it can solve: always, since the built-in solvers are installed with it."""
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        """Resolvent's version."""
        return tuple(map(int, importlib.metadata.version("resolvent").split(".")[:3]))

    def solve(self, model: Any, **keywords: Any) -> Results:
        """Solve the model. The keywords override `config` for this call."""
        results = self._results(model, keywords)
        if results.solver_config.load_solutions:
            results.solution_loader.load_solution()
        return results

    def _results(self, model: Any, keywords: Mapping[str, Any]) -> Results:
        """Solve the model, load nothing, and leave all its variables stale."""
        started = datetime.now(UTC)
        self.result = None
        config = self._configured(keywords)
        timer = config.timer or HierarchicalTimer()
        with _timed(timer, "compile"):
            compiled = CompiledModel(model)
            problem = compiled.problem()
        with _timed(timer, "solve"), _progress(config) as progress:
            result = solve(
                problem,
                solver=config.solver,
                policy=config.policy,
                gap=config.gap if config.rel_gap is None else config.rel_gap,
                time_limit=config.time_limit,
                threads=config.threads or 1,
                seed=config.seed,
                memory=config.memory,
                start=compiled.start() if config.warmstart else None,
                options=config.solver_options.value(),
                lp_method=config.lp_method,
                on_progress=progress.report,
                stop=lambda: progress.is_gap_closed,
            )
            progress.write(str(result))
        self.result = compiled.without_unused(result)
        StaleFlagManager.mark_all_as_stale()
        if config.report_timing:
            print(timer)

        status = Status.OPTIMAL if _is_within(result, config.abs_gap) else result.status
        if config.raise_exception_on_nonoptimal_result and status is not Status.OPTIMAL:
            raise util.NoOptimalSolutionError
        results = Results()
        results.solver_name = self.name
        results.solver_version = self.version()
        results.solver_config = config
        results.solver_log = progress.log.getvalue()
        unproven = _LIMITS.get(result.stop_reason, TerminationCondition.error)
        results.termination_condition = _CONDITIONS.get(status, unproven)
        results.solution_status = _SOLUTIONS.get(status, SolutionStatus.noSolution)
        if compiled.objective is not None:
            results.incumbent_objective = result.objective
            results.objective_bound = result.bound
        results.timing_info.start_timestamp = started
        results.timing_info.wall_time = (datetime.now(UTC) - started).total_seconds()
        results.timing_info.timer = timer
        solution = compiled.solution(result.values, result.duals)
        results.solution_loader = _Loader(solution, result.has_solution)
        return results

    def _configured(self, keywords: Mapping[str, Any]) -> Any:
        """A copy of `config` with these keywords. The call's options add to the lasting ones."""
        for keyword in keywords.keys() - self.config.keys():
            raise InputError(f"unknown keyword {keyword!r}; choose from {', '.join(self.config)}")
        options = self.config.solver_options.value() | dict(keywords.get("solver_options") or {})
        return self.config(value={**keywords, "solver_options": options})


class _LegacyResolvent(LegacySolverWrapper, Resolvent):
    """The solver for `pyomo.environ.SolverFactory`."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**{key: keywords[key] for key in keywords.keys() - _IGNORED_KEYWORDS})

    def solve(self, model: Any, *, suffixes: Sequence[str] | None = None, **keywords: Any) -> Any:
        """Solve the model. A solve that finds no solution is a result here, not an error."""
        # Pyomo's own wrapper refuses `logfile` and `suffixes`, and keeps each call's limits.
        for suffix in set(suffixes or ()) - {"dual", "rc"}:
            raise InputError(f"the suffix {suffix!r} is not supported; choose from dual, rc")
        results = self._results(model, _as_config_keywords(keywords))
        loader = results.solution_loader
        legacy, entry = self._map_results(model, results)
        legacy.timing_info = results.timing_info.value()
        legacy._smap_id = None
        if results.solver_config.load_solutions:
            loader.numbers.load()
        elif loader.has_solution:
            wanted = {*(suffixes or ()), *dict(active_import_suffix_generator(model))}
            _store(loader.numbers, wanted, legacy, entry)
        return legacy

    def set_options(self, options: Any) -> None:
        """Take the options of the `pyomo` command."""
        if options != f"solver={self.config.solver}":  # the factory repeats that keyword, as text
            super().set_options(options)

    def has_capability(self, capability: str) -> bool:
        """Whether models with this feature can be solved."""
        return capability in ("linear", "integer")

    def warm_start_capable(self) -> bool:
        """Whether `solve` takes `warmstart`."""
        return True


def _as_config_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a legacy `solve`, as `config` knows them."""
    given = {
        key: x
        for key, x in keywords.items()
        if (x is not None or key in ("policy", "memory")) and key not in _IGNORED_KEYWORDS
    }
    for old, new in (("timelimit", "time_limit"), ("options", "solver_options")):
        if old in given and new in given:
            raise InputError(f"give {old} or {new}, not both")
        if old in given:
            given[new] = given.pop(old)
    return {"raise_exception_on_nonoptimal_result": False} | given


def _store(solution: PyomoSolution, suffixes: set[str], legacy: Any, entry: Any) -> None:
    """Put the solution into legacy results, for `model.solutions.load_from`."""
    symbols = entry.symbol_map = SymbolMap(NumericLabeler("x"))
    for variable, value in solution.values():
        entry.variable[symbols.getSymbol(variable)] = {"Value": value}
    for variable, cost in solution.reduced_costs() if "rc" in suffixes else ():
        entry.variable[symbols.getSymbol(variable)]["Rc"] = cost
    for constraint, dual in solution.duals() if "dual" in suffixes else ():
        if constraint.has_lb() or constraint.has_ub():  # legacy results know no free rows
            entry.constraint[symbols.getSymbol(constraint)] = {"Dual": dual}
    legacy.solution.insert(entry)
    legacy._smap_id = id(symbols)
    legacy._smap = symbols


class _Progress:
    """Writes each new objective and bound to the log, and watches the absolute gap."""

    def __init__(self, streams: Sequence[TextIO], abs_gap: float | None) -> None:
        self.log = io.StringIO()
        self.is_gap_closed = False
        self._streams = [self.log, *streams]
        self._abs_gap = abs_gap

    def report(self, point: TracePoint) -> None:
        self.is_gap_closed = _is_within(point, self._abs_gap)
        objective, bound = ("-" if x is None else f"{x:.10g}" for x in point[1:])
        self.write(f"{point.seconds:8.2f} s  objective {objective:<17} bound {bound}")

    def write(self, text: str) -> None:
        for stream in self._streams:
            print(text, file=stream, flush=True)


@contextmanager
def _progress(config: Any) -> Iterator[_Progress]:
    with ExitStack() as stack:
        streams = list(config.tee)
        if config.logfile is not None:
            streams.append(stack.enter_context(config.logfile.open("w", encoding="utf-8")))
        yield _Progress(streams, config.abs_gap)


@contextmanager
def _timed(timer: HierarchicalTimer, step: str) -> Iterator[None]:
    timer.start(step)
    try:
        yield
    finally:
        timer.stop(step)


def _is_within(state: Result | TracePoint, abs_gap: float | None) -> bool:
    if abs_gap is None or state.objective is None or state.bound is None:
        return False
    return abs(state.objective - state.bound) <= abs_gap


@dataclass
class _Loader(SolutionLoader):
    """Pyomo's interface to a solution."""

    numbers: PyomoSolution
    has_solution: bool

    def get_number_of_solutions(self) -> int:
        return int(self.has_solution)

    def get_vars(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self.has_solution:
            raise util.NoSolutionError
        return _chosen(self.numbers.values(), vars_to_load)

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self.numbers.has_duals:
            raise util.NoDualsError
        return _chosen(self.numbers.duals(), cons_to_load)

    def get_reduced_costs(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self.numbers.has_duals:
            raise util.NoReducedCostsError
        return _chosen(self.numbers.reduced_costs(), vars_to_load)

    def load_vars(self, vars_to_load: Sequence[Any] | None = None) -> None:
        load_values(self.get_vars(vars_to_load).items())

    def load_import_suffixes(self) -> None:
        self.numbers.load_suffixes()


def _chosen(pairs: Pairs, wanted: Sequence[Any] | None) -> Mapping[Any, float]:
    every = ComponentMap(pairs)
    if wanted is None:
        return every
    return ComponentMap((member, every[member]) for member in wanted if member in every)


SolverFactory.register("resolvent", doc="A MILP solver, guided by a learned policy")(
    Resolvent, _LegacyResolvent
)
