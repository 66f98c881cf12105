"""What a solver is asked, and what it answers. It only ever sees the standard form."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import Any

import numpy as np

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.problem import Problem

Setting = bool | int | float | str


class Capability(Flag):
    """What a solver offers beyond solving, and a part of a policy may need."""

    BRANCHING = auto()  # a job's `attach` is given a PySCIPOpt model, to add a rule to
    OFFSET = auto()  # it counts `problem.offset` in its bound and its gap
    PSEUDOCOSTS = auto()  # it starts from a job's pseudocosts, and reports its own


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run of a solver, on a minimisation without semi-continuous variables."""

    problem: Problem
    gap: float
    absolute_gap: float
    seconds_left: Callable[[], float]  # asked once the model is loaded, which takes time too
    threads: int = 1
    seed: int = 0
    settings: Mapping[str, Setting] = field(default_factory=dict)  # a policy's
    options: Mapping[str, Setting] = field(default_factory=dict)  # the user's; these win
    start: Floats | None = None
    cutoff: float = math.inf  # only better points are wanted; a solver may ignore it
    pseudocosts: Floats | None = None  # (2, variables): down and up; NaN where unknown
    node_limit: int | None = None
    strict: bool = False  # tight tolerances, after a point has failed our check
    presolve: bool = True
    attach: Callable[[Any], None] | None = None  # adds plug-ins, with Capability.BRANCHING
    on_point: Callable[[Floats], object] = lambda point: None
    on_bound: Callable[[float], object] = lambda bound: None  # for show; the Outcome has the proof
    should_stop: Callable[[], bool] = lambda: False


class End(Enum):
    """Why a run ended."""

    SOLVED = auto()
    INFEASIBLE = auto()
    UNBOUNDED_IF_FEASIBLE = auto()
    TIME_LIMIT = auto()
    OTHER_LIMIT = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Outcome:
    """What a run found. Its point counts only once it has passed the check."""

    end: End
    point: Floats | None = None
    bound: float = -math.inf  # of a MILP; an LP's is recomputed from its duals
    duals: Floats | None = None  # of a solved LP: the objective's slope in each row's bound
    nodes: int = 0
    iterations: int = 0
    pseudocosts: Floats | None = None  # if the job had any: (3, variables), with the branchings

    def __post_init__(self) -> None:
        if not isinstance(self.end, End):
            raise InputError(f"an Outcome's end must be an rv.End, not {self.end!r}")
        object.__setattr__(self, "bound", -math.inf if self.bound is None else float(self.bound))
        for name in ("point", "duals"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.asarray(values, float))


class Backend:
    """A solver. One needs only a `name` and `solve`; the rest lets policies do more with it."""

    name: str
    title = ""
    """Its name as its makers spell it, if that differs."""
    capabilities = Capability(0)
    tunable: Mapping[str, Sequence[Setting]] = {}
    """The allow-list of settings, default first. None is a tolerance, a limit or a path."""
    presets: Mapping[str, Mapping[str, Setting]] = {}
    """Settings that often beat the defaults on a known family, by name, the likeliest first."""
    variations: Mapping[str, Mapping[str, Setting]] = {}
    """Changes that any preset may gain by, by name."""
    lean: Mapping[str, Setting] = {}
    """Settings for small problems, on which the defaults spend too much."""
    plain: Mapping[str, Setting] = {}
    """Settings for branch and bound alone, on a problem that we have made tight ourselves."""
    without_heuristics: Mapping[str, Setting] = {}
    """What to add once a good point is in hand."""
    tuned_with_brancher: Sequence[str] = ()
    """The settings whose worth changes when a cheaper rule makes larger trees affordable."""
    gap_options: tuple[str | None, str | None] = (None, None)
    """Its names for the relative and the absolute gap."""
    objective_options: Sequence[str] = ()
    """The options whose values are values of the objective."""
    node_limit_option: str | None = None

    def check_options(self, options: Mapping[str, Setting]) -> None:
        """Raise InputError for an option or a value that the solver does not know."""
        for name in options.keys() - self.tunable.keys():
            raise InputError(f"{self.name} has no option {name!r}")

    def solve(self, job: Job) -> Outcome:
        """Run the job."""
        raise NotImplementedError
