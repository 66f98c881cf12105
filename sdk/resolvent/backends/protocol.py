"""What a solver is asked, and what it answers. It only ever sees the standard form."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from resolvent.arrays import Floats
from resolvent.problem import Problem

Setting = bool | int | float | str


@dataclass(frozen=True, kw_only=True)
class Job:
    problem: Problem
    gap: float
    absolute_gap: float
    seconds_left: Callable[[], float]  # asked once the model is loaded, which takes time too
    threads: int = 1
    seed: int = 0
    settings: Mapping[str, Setting] = field(default_factory=dict)  # a policy's
    options: Mapping[str, Setting] = field(default_factory=dict)  # the user's; these win
    start: Floats | None = None
    node_limit: int | None = None
    strict: bool = False  # tight tolerances, after a point has failed our check
    presolve: bool = True
    attach: Callable[[Any], None] | None = None  # adds plug-ins, where the solver `can_branch`
    on_point: Callable[[Floats], object] = lambda point: None
    on_bound: Callable[[float], object] = lambda bound: None  # for show; the Outcome has the proof
    should_stop: Callable[[], bool] = lambda: False


class End(Enum):
    SOLVED = auto()
    INFEASIBLE = auto()
    UNBOUNDED_IF_FEASIBLE = auto()
    TIME_LIMIT = auto()
    OTHER_LIMIT = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Outcome:
    end: End
    point: Floats | None = None
    bound: float = -math.inf  # of a MILP; an LP's is recomputed from its duals
    duals: Floats | None = None  # of a solved LP: the objective's slope in each row's bound
    nodes: int = 0
    iterations: int = 0


class Backend(Protocol):
    name: str
    can_branch: bool
    lean: Mapping[str, Setting]  # for small problems, on which the defaults spend too much
    gap_options: tuple[str, str]  # its names for the relative and the absolute gap
    objective_options: tuple[str, ...]  # those whose values are values of the objective

    def check_options(self, options: Mapping[str, Setting]) -> None:
        """Raise InputError for an option or a value that the solver does not know."""

    def solve(self, job: Job) -> Outcome: ...
