"""What a set of paired runs shows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from resolvent import verdict
from resolvent.comparison.agreement import Agreement
from resolvent.pairing import Gain
from resolvent.result import Residuals, Status, StopReason, TracePoint

DEFAULT = "default"  # the name of the solver left to itself


class Run(BaseModel):
    """One solve of one instance."""

    model_config = ConfigDict(frozen=True)

    instance: str
    maximize: bool
    solver: str
    policy: str
    status: Status
    stop_reason: StopReason
    objective: float | None
    bound: float | None
    seconds: float = Field(ge=1e-9, le=1e9)
    nodes: int
    iterations: int
    stages: dict[str, float]
    trace: tuple[TracePoint, ...]
    unused: tuple[str, ...]
    agreement: Agreement | None = None
    fallbacks: tuple[str, ...] = ()
    residuals: tuple[Residuals, ...] = ()


@dataclass(frozen=True)
class Summary:
    """One policy on one solver, against that solver's default on the same instances."""

    solver: str
    policy: str
    instances: int
    proven: int
    seconds: float  # geometric mean
    speed_up: float  # geometric mean
    interval: tuple[float, float] | None  # 95%; None for a single instance
    wins: int
    worst_instance: str
    worst_speed_up: float
    nodes: float  # median
    iterations: float  # mean
    fallbacks: int  # the runs with any
    stages: dict[str, float]  # mean seconds
    agreement: Agreement | None


def summarise(runs: Sequence[Run]) -> list[Summary]:
    """One summary for each solver and policy, in the order of their first runs."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.solver, run.policy].append(run)
    default = {(run.solver, run.instance): run.seconds for run in runs if run.policy == DEFAULT}
    summaries = []
    for (solver, policy), group in groups.items():
        pairs = np.array([(default[solver, run.instance], run.seconds) for run in group])
        ratios = pairs[:, 0] / pairs[:, 1]
        gain = Gain.of(pairs)
        stages = dict.fromkeys(stage for run in group for stage in run.stages)
        summary = Summary(
            solver=solver,
            policy=policy,
            instances=len(group),
            proven=sum(run.status not in (Status.FEASIBLE, Status.NO_SOLUTION) for run in group),
            seconds=geometric_mean(run.seconds for run in group),
            speed_up=gain.speed_up,
            interval=gain.interval,
            wins=int((ratios > 1).sum()),
            worst_instance=group[ratios.argmin()].instance,
            worst_speed_up=float(ratios.min()),
            nodes=median(run.nodes for run in group),
            iterations=fmean(run.iterations for run in group),
            fallbacks=sum(bool(run.fallbacks) for run in group),
            stages={s: fmean(run.stages.get(s, 0.0) for run in group) for s in stages},
            agreement=Agreement.pooled([run.agreement for run in group if run.agreement]),
        )
        summaries.append(summary)
    return summaries


def disagreements(runs: Sequence[Run]) -> list[str]:
    """The instances on which one run found what another had ruled out."""
    found: dict[str, float] = defaultdict(lambda: math.inf)
    proven: dict[str, float] = defaultdict(lambda: -math.inf)
    for run in runs:
        sign = -1 if run.maximize else 1
        objective = math.inf if run.objective is None else sign * run.objective
        bound = -math.inf if run.bound is None else sign * run.bound
        objective = -1e300 if run.status is Status.UNBOUNDED else objective
        bound = math.inf if run.status is Status.INFEASIBLE else bound
        found[run.instance] = min(found[run.instance], objective)
        proven[run.instance] = max(proven[run.instance], bound)
    return [name for name in found if verdict.contradicts(found[name], proven[name])]
