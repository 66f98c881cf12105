"""Importing this module registers `SolverFactory("resolvent")` with both of Pyomo's factories."""

import dataclasses
import importlib.metadata
from collections.abc import Mapping, Sequence
from typing import Any

from pyomo.common.collections import ComponentMap
from pyomo.common.config import ConfigValue
from pyomo.contrib.solver.common import util
from pyomo.contrib.solver.common.base import Availability, LegacySolverWrapper, SolverBase
from pyomo.contrib.solver.common.config import BranchAndBoundConfig
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
from pyomo.contrib.solver.common.solution_loader import SolutionLoader

from resolvent.console import out
from resolvent.errors import InputError
from resolvent.modeling.compiled import CompiledModel
from resolvent.pipeline import solve
from resolvent.policy.policy import as_policy
from resolvent.result import Result, Status, StopReason

_CONDITIONS = {
    Status.OPTIMAL: TerminationCondition.convergenceCriteriaSatisfied,
    Status.INFEASIBLE: TerminationCondition.provenInfeasible,
    Status.UNBOUNDED: TerminationCondition.unbounded,
}
_LIMITS = {
    StopReason.TIME_LIMIT: TerminationCondition.maxTimeLimit,
    StopReason.SOLVER_LIMIT: TerminationCondition.iterationLimit,
    StopReason.INTERRUPTED: TerminationCondition.interrupted,
}
_SOLUTIONS = {Status.OPTIMAL: SolutionStatus.optimal, Status.FEASIBLE: SolutionStatus.feasible}


class _Config(BranchAndBoundConfig):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.declare("policy", ConfigValue(domain=as_policy))
        self.declare("solver", ConfigValue(domain=str))
        self.declare("gap", ConfigValue(domain=float, default=1e-4))
        self.declare("seed", ConfigValue(domain=int, default=0))
        self.declare("lp_method", ConfigValue(domain=str))
        self.declare("warmstart", ConfigValue(domain=bool, default=False))


class Resolvent(SolverBase):
    """After a solve, `result` holds Resolvent's own Result."""

    CONFIG = _Config()
    result: Result | None = None

    def available(self) -> Availability:
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, importlib.metadata.version("resolvent").split(".")[:3]))

    def solve(self, model: Any, **keywords: Any) -> Results:
        config = self.config(value=keywords, preserve_implicit=True)
        if config.abs_gap is not None:
            raise InputError("abs_gap is not supported; give rel_gap")
        compiled = CompiledModel(model)
        problem = compiled.problem()
        known = zip(problem.names, compiled.variables, strict=True) if config.warmstart else ()
        self.result = result = solve(
            problem,
            config.solver,
            config.policy,
            config.gap if config.rel_gap is None else config.rel_gap,
            config.time_limit,
            config.threads or 1,
            config.seed,
            start={name: variable.value for name, variable in known if variable.value is not None},
            options=config.solver_options.value(),
            lp_method=config.lp_method,
            on_progress=out.print if config.tee else None,
        )
        if config.raise_exception_on_nonoptimal_result and result.status is not Status.OPTIMAL:
            raise util.NoOptimalSolutionError
        results = Results()
        results.solver_name, results.solver_config = self.name, config
        unproven = _LIMITS.get(result.stop_reason, TerminationCondition.error)
        results.termination_condition = _CONDITIONS.get(result.status, unproven)
        results.solution_status = _SOLUTIONS.get(result.status, SolutionStatus.noSolution)
        results.incumbent_objective, results.objective_bound = result.objective, result.bound
        results.timing_info.wall_time = result.seconds
        results.solution_loader = _Loader(compiled, result)
        if config.load_solutions:
            compiled.load(result.values, result.duals)
        return results


class _LegacyResolvent(LegacySolverWrapper, Resolvent):
    def solve(self, model: Any, *args: Any, warmstart: bool = False, **keywords: Any) -> Any:
        # Pyomo's wrapper writes each call's limits and options into the lasting configuration.
        lasting = self.config
        object.__setattr__(self, "config", lasting(preserve_implicit=True))
        self.config.warmstart |= warmstart
        try:
            return super().solve(model, *args, **keywords)
        finally:
            object.__setattr__(self, "config", lasting)

    def set_options(self, options: Any) -> None:
        if options != f"solver={self.config.solver}":  # the factory repeats that keyword, as text
            super().set_options(options)

    def warm_start_capable(self) -> bool:
        return True


@dataclasses.dataclass
class _Loader(SolutionLoader):
    _compiled: CompiledModel
    _result: Result

    def get_number_of_solutions(self) -> int:
        return int(self._result.has_solution)

    def get_vars(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self._result.has_solution:
            raise util.NoSolutionError
        return _chosen(self._compiled.variables, self._result.values, vars_to_load)

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self._result.duals:
            raise util.NoDualsError
        return _chosen(self._compiled.constraints, self._result.duals, cons_to_load)

    def load_import_suffixes(self) -> None:
        self._compiled.load_duals(self._result.duals)


def _chosen(
    members: Sequence[Any], numbers: Mapping[str, float], wanted: Sequence[Any] | None
) -> Mapping[Any, float]:
    every = ComponentMap(zip(members, numbers.values(), strict=True))
    return every if wanted is None else ComponentMap((member, every[member]) for member in wanted)


SolverFactory.register("resolvent", doc="SCIP or HiGHS, guided by a learned policy")(
    Resolvent, _LegacyResolvent
)
