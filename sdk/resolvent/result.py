"""What a solve returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from resolvent.errors import NoSolutionError


class Status(StrEnum):
    """What is known of the model once a solve has ended."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    NO_SOLUTION = "no_solution"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"


class StopReason(StrEnum):
    """Why a solve ended."""

    PROVEN = "proven"
    TIME_LIMIT = "time_limit"
    SOLVER_LIMIT = "solver_limit"  # one that was passed in `options`
    INTERRUPTED = "interrupted"  # Ctrl-C
    STOPPED = "stopped"  # by `stop`
    NUMERICAL = "numerical"  # the solver gave up, or its answer failed our check


class TracePoint(NamedTuple):
    """The best objective and bound known at a moment of the solve."""

    seconds: float
    objective: float | None
    bound: float | None


class Residuals(NamedTuple):
    """How far an LP method's iterate is from optimal. All three measures are relative."""

    iteration: int
    seconds: float
    primal: float
    dual: float
    gap: float


@dataclass(frozen=True)
class Estimate:
    """A prediction for an LP. Nothing about it is proven, and its point may break rows."""

    objective: float
    primal: float  # these three as in `Residuals`
    dual: float
    gap: float
    seconds: float
    values: Mapping[str, float] = field(repr=False)
    duals: Mapping[str, float] = field(repr=False)

    def __str__(self) -> str:
        return _labelled(
            {
                "status": "estimate, not proven",
                "objective": f"{self.objective:.6g}",
                "residuals": f"primal {self.primal:.2g}, dual {self.dual:.2g}, gap {self.gap:.2g}",
                "time": f"{self.seconds:.3f} s",
            }
        )

    def summary(self) -> dict[str, Any]:
        """The scalar fields, ready for JSON."""
        names = ("objective", "primal", "dual", "gap", "seconds")
        return {"status": "estimate"} | {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Result:
    """The answer of one solve.

    Objective and bound are in the model's own sense, constant included; None if unknown.
    """

    status: Status
    stop_reason: StopReason
    solver: str
    objective: float | None
    bound: float | None = None
    seconds: float = 0.0
    nodes: int = 0
    iterations: int = 0
    unused: tuple[str, ...] = ()
    stages: Mapping[str, float] = field(default_factory=dict, repr=False)
    trace: tuple[TracePoint, ...] = field(default=(), repr=False)
    values: Mapping[str, float] = field(default_factory=dict, repr=False)
    duals: Mapping[str, float] = field(default_factory=dict, repr=False)
    lp_method: str | None = None
    fallbacks: tuple[str, ...] = ()  # "cold" after a useless start, "simplex" after a failed method
    residuals: tuple[Residuals, ...] = field(default=(), repr=False)

    @property
    def has_solution(self) -> bool:
        """Whether a feasible point was found."""
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)

    @property
    def gap(self) -> float | None:
        """The proven distance from the optimum, relative to the objective."""
        if self.objective is None or self.bound is None:
            return None
        distance = abs(self.objective - self.bound)
        if not self.objective:
            return 0.0 if self.status is Status.OPTIMAL else math.inf
        return distance / abs(self.objective)

    def require_solution(self) -> Self:
        """Return this result, or raise NoSolutionError if it has no feasible point."""
        if not self.has_solution:
            raise NoSolutionError(f"no solution: the status is {self.status} ({self.stop_reason})")
        return self

    def __str__(self) -> str:
        lines = {"status": f"{self.status} ({self.stop_reason})"}
        if self.objective is not None:
            lines["objective"] = f"{self.objective:.10g}"
        if self.bound is not None:
            lines["bound"] = f"{self.bound:.10g}"
        if self.gap is not None:
            lines["gap"] = f"{self.gap:.2g}"
        lines["time"] = f"{self.seconds:.2f} s on {self.solver}, {self.nodes} nodes"
        if self.lp_method:
            lines["time"] = f"{self.seconds:.3f} s, {self.iterations} {self.lp_method} iterations"
        if self.fallbacks:
            lines["fallbacks"] = ", ".join(self.fallbacks)
        if self.unused:
            lines["unused"] = ", ".join(self.unused)
        return _labelled(lines)

    def summary(self) -> dict[str, Any]:
        """The scalar fields, ready for JSON."""
        names = ("status", "stop_reason", "solver", "objective", "bound", "gap", "seconds")
        details = ("nodes", "iterations", "unused", "lp_method", "fallbacks")
        fields = {name: getattr(self, name) for name in (*names, *details)}
        return fields | {"gap": None if self.gap == math.inf else self.gap, "stages": self.stages}


def _labelled(lines: Mapping[str, str]) -> str:
    return "\n".join(f"{label:<11}{text}" for label, text in lines.items())
