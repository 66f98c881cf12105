"""The built-in roles of a policy, each as the part that runs it in a solve.

A method fills a role with an object of one method, such as a brancher with `score`. These parts
time their own stages and guard each call of that object, so they override `run`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from resolvent.bounding.bounder import Bounder, tighten
from resolvent.branching.hook import attacher
from resolvent.branching.options import Branching
from resolvent.branching.rules import Brancher
from resolvent.engine.stages import Part, SolveState, Stage
from resolvent.heuristics.conditioner import Conditioner, Guiding
from resolvent.heuristics.ladder import Ladder
from resolvent.heuristics.root import RootHeuristics
from resolvent.lp.methods import solve_lp
from resolvent.lp.root import solve_root
from resolvent.lp.start import LPStart
from resolvent.solvers.protocol import Capability, Setting


@dataclass(frozen=True)
class SettingsPart(Part):
    """Options from the allow-list of one solver."""

    role = "settings"
    stage = Stage.SETUP
    is_for_own_family = True
    solver: str | None
    settings: Mapping[str, Setting]

    def fits(self, state: SolveState) -> bool:
        """Only the solver that they were chosen for."""
        return self.solver == state.solver.backend.name

    def run(self, state: SolveState) -> None:
        """Hand them to every later run of the solver."""
        state.suggest(self.settings)


@dataclass(frozen=True)
class BranchingPart(Part):
    """A brancher, as a rule in the solver's tree."""

    role = "brancher"
    stage = Stage.SETUP
    needs = Capability.BRANCHING
    is_for_own_family = True
    brancher: Brancher
    options: Branching

    def fits(self, state: SolveState) -> bool:
        """Only a MILP."""
        return not state.problem.is_lp

    def run(self, state: SolveState) -> None:
        """Attach it to the solver's proof."""
        attach = attacher(self.brancher, self.options, state.solver.seed, state.record)
        state.solver = replace(state.solver, attach=attach)


@dataclass(frozen=True)
class RelaxationPart(Part):
    """An LP, or a MILP's root, from a predicted start if there is one."""

    role = "lp_start"
    stage = Stage.RELAXATION
    lp_start: LPStart | None
    lp_method: str | None
    has_ladder: bool

    def fits(self, state: SolveState) -> bool:
        """Without a ladder, a MILP's root is the solver's own affair."""
        return state.problem.is_lp or self.has_ladder

    def run(self, state: SolveState) -> None:
        """Solve it, and leave a MILP's root to the next stage."""
        if self.lp_method:
            solve_lp(state.record, self.lp_method, self.lp_start)
        elif self.lp_start or not state.problem.is_lp:
            with state.record.stage("relaxation"):
                state.root = solve_root(state.record, self.lp_start)


@dataclass(frozen=True)
class LadderPart(Part):
    """A conditioner, with the ladder of cuts, dives and searches that it guides."""

    role = "conditioner"
    stage = Stage.HEURISTICS
    conditioner: Conditioner
    ladder: Ladder
    branching: Branching | None  # for the conditioner's own rule; None if the policy has a brancher

    def fits(self, state: SolveState) -> bool:
        """Only a MILP."""
        return not state.problem.is_lp

    def run(self, state: SolveState) -> None:
        """Go up the ladder, and leave its binding cuts to the solver."""
        if state.root is None or state.root[1] is None:
            return
        lp, root = state.root
        state.remaining = RootHeuristics(
            self.ladder, self.conditioner, state.solver, lp, root
        ).run()
        can_branch = Capability.BRANCHING in state.solver.backend.capabilities
        if not (can_branch and self.branching) or state.record.is_over():
            return
        if isinstance(self.conditioner, Guiding) and (rule := self.conditioner.guide(root)):
            BranchingPart(rule, self.branching).run(state)


@dataclass(frozen=True)
class BoundPart(Part):
    """A Lagrangian bound, and the variables that it fixes."""

    role = "bounder"
    stage = Stage.BOUND
    bounder: Bounder

    def run(self, state: SolveState) -> None:
        """Raise the bound, and narrow what is left to prove."""
        with state.record.stage("bound"):
            state.remaining = tighten(self.bounder, state.solver, state.remaining)
