"""The HiGHS back end."""

import math
from collections.abc import Mapping
from typing import Any

import highspy
import numpy as np

from resolvent.errors import InputError
from resolvent.io.to_highs import to_highs
from resolvent.solvers.protocol import Backend, Capability, End, Job, Outcome, Setting

_TUNABLE: dict[str, tuple[Setting, ...]] = {
    "presolve": ("choose", "off"),
    "mip_allow_restart": (True, False),
    "mip_detect_symmetry": (True, False),
    "mip_heuristic_effort": (0.05, 0.0, 0.3),
    "mip_heuristic_run_feasibility_jump": (True, False),
    "mip_heuristic_run_rins": (True, False),
    "mip_heuristic_run_rens": (True, False),
    "mip_heuristic_run_root_reduced_cost": (True, False),
    "mip_allow_cut_separation_at_nodes": (True, False),
    "mip_pscost_minreliable": (8, 2, 1, 0),
    "mip_pool_soft_limit": (10000, 100, 1),
    "mip_lp_age_limit": (10, 2),
}
_NO_HEURISTICS: dict[str, Setting] = {
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
_LEAN = _NO_HEURISTICS | {"mip_allow_restart": False, "mip_detect_symmetry": False}
_PRESETS: dict[str, dict[str, Setting]] = {
    "root cuts": _LEAN | {"mip_pscost_minreliable": 1, "mip_allow_cut_separation_at_nodes": False},
    "lean": _LEAN | {"mip_pscost_minreliable": 2},
    "careful": {
        "mip_pscost_minreliable": 1,
        "mip_allow_restart": False,
        "mip_heuristic_run_feasibility_jump": False,
    },
}
_VARIATIONS: dict[str, dict[str, Setting]] = {"no presolve": {"presolve": "off"}}
_STATUS = highspy.HighsModelStatus
_ENDS = {
    _STATUS.kOptimal: End.SOLVED,
    _STATUS.kInfeasible: End.INFEASIBLE,
    _STATUS.kUnbounded: End.UNBOUNDED_IF_FEASIBLE,
    _STATUS.kUnboundedOrInfeasible: End.UNBOUNDED_IF_FEASIBLE,
    _STATUS.kTimeLimit: End.TIME_LIMIT,
    _STATUS.kIterationLimit: End.OTHER_LIMIT,
    _STATUS.kSolutionLimit: End.OTHER_LIMIT,
    _STATUS.kObjectiveBound: End.OTHER_LIMIT,
    _STATUS.kObjectiveTarget: End.OTHER_LIMIT,
    _STATUS.kInterrupt: End.OTHER_LIMIT,
}
_STRICT = {"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}


class Highs(Backend):
    """HiGHS, through highspy."""

    name = "highs"
    title = "HiGHS"
    capabilities = Capability.OFFSET
    tunable = _TUNABLE
    presets = _PRESETS
    variations = _VARIATIONS
    lean = _LEAN
    plain = _LEAN | {"presolve": "off"}
    without_heuristics = _NO_HEURISTICS | {"mip_heuristic_effort": 0.0}
    node_limit_option = "mip_max_nodes"
    gap_options = ("mip_rel_gap", "mip_abs_gap")
    objective_options = ("objective_target", "objective_bound")

    def check_options(self, options: Mapping[str, Setting]) -> None:
        """Try them on an empty model."""
        highs = highspy.Highs()
        highs.setOptionValue("log_to_console", False)
        _set(highs, options)

    def solve(self, job: Job) -> Outcome:
        """Load the problem afresh, and run the job."""
        highs = to_highs(job.problem)
        is_lp = job.problem.is_lp
        _set(highs, {**job.settings, **_controls(job), **job.options})
        if job.start is not None and not is_lp:
            highs.setSolution(len(job.start), np.arange(len(job.start), dtype=np.int32), job.start)
        _watch(highs, job)
        highs.resetThreadScheduler(True)  # else the thread count of an earlier run stays binding
        highs.run()
        highs.resetThreadScheduler(True)
        info = highs.getInfo()
        solution = highs.getSolution()
        end = _ENDS.get(highs.getModelStatus(), End.FAILED)
        found = info.primal_solution_status == highspy.kSolutionStatusFeasible
        is_relaxed = is_lp or job.options.get("solve_relaxation")
        has_duals = is_relaxed and end is End.SOLVED and solution.dual_valid
        # A run that failed, or that never began its search, leaves a bound of zero.
        has_bound = not is_relaxed and end is not End.FAILED and info.mip_node_count >= 0
        counts = (info.simplex_iteration_count, info.ipm_iteration_count, info.pdlp_iteration_count)
        return Outcome(
            end,
            point=np.array(solution.col_value) if found or end is End.SOLVED else None,
            bound=info.mip_dual_bound if has_bound and info.valid else -math.inf,
            duals=np.array(solution.row_dual) if has_duals else None,
            nodes=max(0, info.mip_node_count),
            iterations=sum(max(0, count) for count in counts),
        )


HIGHS = Highs()


def _controls(job: Job) -> dict[str, Setting]:
    controls: dict[str, Setting] = {
        "mip_rel_gap": job.gap,
        "mip_abs_gap": job.absolute_gap,
        "time_limit": max(0.0, job.seconds_left()),
        "threads": job.threads,
        "random_seed": job.seed,
    }
    if job.node_limit is not None:
        controls["mip_max_nodes"] = job.node_limit
    if not job.presolve:
        controls["presolve"] = "off"
    return controls | (_STRICT if job.strict else {})


def _set(highs: highspy.Highs, options: Mapping[str, Setting]) -> None:
    for name, value in options.items():
        if highs.getOptionType(name)[0] == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS has no option {name!r}")
        if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS's option {name!r} cannot be {value!r}")


def _watch(highs: highspy.Highs, job: Job) -> None:
    def improved(event: Any) -> None:
        job.on_point(np.array(event.data_out.mip_solution))

    def poll_lp(event: Any) -> None:
        if job.should_stop():
            event.interrupt()

    def poll_mip(event: Any) -> None:
        job.on_bound(event.data_out.mip_dual_bound)
        poll_lp(event)

    if job.problem.is_lp:
        highs.cbSimplexInterrupt.subscribe(poll_lp)
        highs.cbIpmInterrupt.subscribe(poll_lp)
        highs.cbPdlpInterrupt.subscribe(poll_lp)
    else:
        highs.cbMipImprovingSolution.subscribe(improved)
        highs.cbMipInterrupt.subscribe(poll_mip)
