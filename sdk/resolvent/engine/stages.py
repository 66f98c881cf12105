"""The stages of one solve, and what a part of a policy may do in its own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, ClassVar

import numpy as np

from resolvent.arrays import Bools, Floats
from resolvent.engine.proof import prove, prove_lazily
from resolvent.engine.record import Record
from resolvent.engine.solver import Solver
from resolvent.problem import Problem
from resolvent.solvers import check_settings
from resolvent.solvers.protocol import Capability, Setting

OWN_STAGES = frozenset(
    {"load", "start", "settings", "relaxation", "predict", "dive", "cuts", "windows", "search"}
    | {"bound", "simplex", "solver", "memory", "trials", "points", "pseudocosts", "lazy_rows"}
    | {"path_cuts", "blocks"}
)
"""The names in `result.stages` that the SDK uses, and that no role may take."""


class Stage(IntEnum):
    """In the order in which they run. The solver's proof comes after them all."""

    SETUP = 1  # the solver's settings and plug-ins
    START = 2  # points that need no LP
    RELAXATION = 3  # the root LP
    HEURISTICS = 4  # points and cuts from the root LP
    BOUND = 5  # other bounds


@dataclass
class SolveState:
    """One solve in progress. Its methods are advice: none of them can change the answer."""

    solver: Solver
    remaining: Problem  # what is left to prove: the problem, with any valid cuts and fixings
    root: Any = None  # the loaded relaxation and its solution, once a part has solved it
    is_held: Bools | None = None  # the model's rows that the solver gets only once they are broken

    @property
    def record(self) -> Record:
        """The incumbent, the bound and the clock."""
        return self.solver.record

    @property
    def problem(self) -> Problem:
        """The model as a minimisation, with an added integer for each semi-continuous variable."""
        return self.record.problem

    def offer(self, point: Floats) -> bool:
        """Keep the point if it passes the check and is the best so far. Say whether it passes."""
        return self.record.offer(np.asarray(point, float))

    def explore(self, lower: Floats, upper: Floats, nodes: int = 100) -> None:
        """Let the solver look for points within these bounds, for so many nodes."""
        self.solver.explore(self.problem, np.asarray(lower, float), np.asarray(upper, float), nodes)

    def suggest(self, settings: Mapping[str, Setting]) -> None:
        """Give the solver these settings, which must be on its allow-list."""
        check_settings(self.solver.backend.name, settings)
        self.solver = replace(self.solver, settings={**self.solver.settings, **settings})


class Part:
    """One piece of a policy's advice. It declares when it runs, and what it needs of a solver."""

    role: ClassVar[str]
    """Its name in `result.unused`, and in a policy, which holds one part for each role."""
    stage: ClassVar[Stage] = Stage.START
    needs: ClassVar[Capability] = Capability(0)
    is_for_own_family: ClassVar[bool] = False
    """Whether it can lose without limit on models unlike those that it was trained on."""

    def fits(self, state: SolveState) -> bool:
        """Whether it applies to this problem. If not, it is named in `result.unused`."""
        return True

    def apply(self, state: SolveState) -> None:
        """Give the advice."""
        raise NotImplementedError

    def run(self, state: SolveState) -> None:
        """`apply`, timed as a stage of the result. If it raises, the solve goes on without it."""
        with state.record.stage(self.role):
            try:
                self.apply(state)
            except Exception as error:
                state.record.drop(self.role, error)


def run_stages(solver: Solver, parts: Iterable[Part], is_own_family: bool) -> None:
    """Run each part in its stage, and then the solver, until the solve is over."""
    state = SolveState(solver, solver.record.problem)
    record = state.record
    for part in sorted(parts, key=lambda part: part.stage):
        is_supported = part.needs in solver.backend.capabilities
        if not (
            is_supported and (is_own_family or not part.is_for_own_family) and part.fits(state)
        ):
            record.unused.append(part.role)
        elif not record.is_over():
            part.run(state)
    if state.is_held is not None and not record.is_over():
        cuts = state.remaining.shape[0] - len(state.is_held)
        with record.stage("solver"):
            prove_lazily(state.solver, state.remaining, np.pad(state.is_held, (0, cuts)))
    if not record.is_over():
        with record.stage("solver"):
            prove(state.solver, state.remaining)
