"""What a page may ask a worker to do. The files that go with a task are in its job."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

import resolvent as rv

# Sources of instances. Any other is a family's name.
HYDRO_CASES = "hydro cases"
FILES = "files"

# Policies that a task may name.
DEFAULT = "default"
NO_LEARNING = "no-learning"
SHIPPED = "shipped"


def _default_solver() -> str:
    """The first of the SDK's solvers. It is looked up late, since that loads NumPy."""
    return next(iter(rv.SOLVERS))


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Instances(_Frozen):
    """Which models to take: built-in hydro cases, uploaded files, or a family."""

    source: str = HYDRO_CASES
    count: int = 8
    seed: int = 1
    size: str = "test"
    days: int = 7

    def __str__(self) -> str:
        if self.source == FILES:
            return f"{self.count} uploaded {'file' if self.count == 1 else 'files'}"
        if self.source == HYDRO_CASES:
            return f"{self.count} built-in {self.days}-day hydro cases (seed {self.seed})"
        return f"{self.count} {self.source} instances ({self.size}, seed {self.seed})"


class Comparison(_Frozen):
    """Time policies beside the default solver. Takes the files `models` and `policies`."""

    kind: Literal["comparison"] = "comparison"
    instances: Instances = Instances()
    policies: tuple[str, ...] = (NO_LEARNING, SHIPPED)
    solvers: tuple[str, ...] = Field(default_factory=lambda: (_default_solver(),))
    gap: float = 1e-4
    time_limit: float = 60
    lp_method: str | None = None  # with one, a MILP stands for its relaxation
    trained_by: str | None = None  # a job ahead in the queue, whose policy also takes part


class Scheduling(_Frozen):
    """Schedule a valley.

    Takes `valley`, `prices`, `inflows`, `state`, `outages`, `water_values` and `policies`.
    """

    kind: Literal["scheduling"] = "scheduling"
    built_in: str = "ain"  # the valley, if there is no file
    edits: dict[str, dict[str, float | None]] = {}  # by reservoir and key of the valley file
    price_options: dict[str, Any] = {}
    inflow_options: dict[str, Any] = {}
    start: str | None = None
    days: int | None = None
    step: str | None = None
    policies: tuple[str, ...] = (SHIPPED,)  # one, or none if it is a file
    solver: str = Field(default_factory=_default_solver)
    gap: float | None = None  # as in `hydro.schedule`
    time_limit: float = 300
    baseline_of: str | None = None  # the job that this one repeats with the default solver


class Training(_Frozen):
    """Train a policy. Takes the files `models` and `policies`; a policy is the one to add to."""

    kind: Literal["training"] = "training"
    name: str
    instances: Instances
    method: str = "auto"
    policies: tuple[str, ...] = ()
    solver: str = Field(default_factory=_default_solver)
    gap: float = 1e-4
    budget: float = 120
    relax: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.method} on {self.instances}"


Task = Comparison | Scheduling | Training
