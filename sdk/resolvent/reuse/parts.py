"""The parts that put a family's experience to use, one for each option of `Reuse`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from resolvent.decomposition.detection import decompose
from resolvent.engine.stages import Part, SolveState, Stage
from resolvent.lp.paths import Chains
from resolvent.lp.relaxation import LPSolution
from resolvent.reuse import points
from resolvent.reuse.experience import Experience
from resolvent.reuse.kinds import row_classes
from resolvent.reuse.options import Reuse
from resolvent.reuse.root import LazyRoot, holdable_rows
from resolvent.solvers.protocol import Capability


class Recall:
    """What the parts of one solve share: the matched experience, and the root LP."""

    def __init__(self, experience: Experience, reuse: Reuse) -> None:
        self._experience = experience
        self.reuse = reuse
        self._root: LazyRoot | None = None
        self.vertex: LPSolution | None = None

    def parts(self, wants_basis: bool) -> Iterator[Part]:
        """Those that are turned on, in the order in which they run within their stages."""
        reuse = self.reuse
        chosen = {
            Pseudocosts: reuse.pseudocosts,
            Decomposition: reuse.blocks,
            Basis: wants_basis,
            PathCuts: reuse.path_cuts,
            Points: reuse.points != "off",
            LazyRows: reuse.lazy_rows,
        }
        return (part(self) for part, is_on in chosen.items() if is_on)

    def experience(self, state: SolveState) -> Experience:
        """The experience, in the order of this solve's problem."""
        self._experience = self._experience.matched(state.problem)
        return self._experience

    def root(self, state: SolveState) -> LazyRoot:
        """The root LP, which is solved on first use. `vertex` is its solution, if it has one."""
        if self._root is None:
            known = self.experience(state)
            may_hold = self.reuse.lazy_rows and not state.record.is_badly_scaled
            is_held = known.idle_rows & holdable_rows(state.problem) & may_hold
            self._root = LazyRoot(state.record, is_held, known.statuses)
            self.vertex = self._root.open()
        return self._root


@dataclass(frozen=True)
class _Recalled(Part):
    is_for_own_family = True
    gives_bound: ClassVar[bool] = False
    recall: Recall

    def fits(self, state: SolveState) -> bool:
        """Only a MILP; and if it gives a bound, not one on which round-off could bend that."""
        return not (state.problem.is_lp or (self.gives_bound and state.record.is_badly_scaled))


class Pseudocosts(_Recalled):
    """The solver branches by what it has learned before, and reports what it learns now."""

    role = "pseudocosts"
    stage = Stage.SETUP
    needs = Capability.PSEUDOCOSTS

    def apply(self, state: SolveState) -> None:
        """Each that is known counts as reliable, so lean presets do no strong branching on it."""
        state.solver = replace(state.solver, pseudocosts=self.recall.experience(state).pseudocosts)


class Decomposition(_Recalled):
    """Branch and price, from the latest multipliers."""

    role = "blocks"
    gives_bound = True
    stage = Stage.START

    def apply(self, state: SolveState) -> None:
        """Without blocks that raise the bound, it is unused."""
        multipliers = self.recall.experience(state).multipliers
        if not decompose(state.solver, row_classes(state.problem), multipliers):
            state.record.unused.append(self.role)


class Basis(_Recalled):
    """An LP, or the root of the ladder, from the latest basis."""

    role = "relaxation"
    stage = Stage.RELAXATION

    def fits(self, state: SolveState) -> bool:
        """Any problem."""
        return True

    def apply(self, state: SolveState) -> None:
        """Solve it, and leave a MILP's root to the ladder."""
        none = np.zeros(state.problem.shape[0], bool)
        root = LazyRoot(state.record, none, self.recall.experience(state).statuses)
        state.root = root.lp, root.open()


class PathCuts(_Recalled):
    """Path inequalities, derived from today's rows."""

    role = "path_cuts"
    gives_bound = True
    stage = Stage.HEURISTICS

    def apply(self, state: SolveState) -> None:
        """Leave the tight ones to the solver."""
        recall = self.recall
        root = recall.root(state)
        if recall.vertex is None or (chains := Chains.find(state.problem)) is None:
            state.record.unused.append(self.role)
        elif (vertex := root.cut(chains, recall.vertex)) is not None:
            recall.vertex = vertex
            state.record.prove(vertex.bound)
            state.remaining = root.with_tight_cuts(state.remaining)


class Points(_Recalled):
    """Earlier solutions, repaired for today."""

    role = "points"
    stage = Stage.HEURISTICS

    def apply(self, state: SolveState) -> None:
        """With a point in hand, the solver's own heuristics may go."""
        recall = self.recall
        problem = state.problem
        is_integer = problem.integer
        root = recall.root(state)
        earlier = recall.experience(state).points[:, is_integer]
        if recall.vertex is None or not len(earlier):
            return
        relaxed = recall.vertex.point[is_integer]
        bounds = problem.lower[is_integer], problem.upper[is_integer]
        candidates = points.nearest(earlier, relaxed, *bounds)
        points.repair(state.solver, root, candidates)
        if recall.reuse.points == "search" and not state.record.is_over():
            points.search(state.solver, root, candidates, relaxed)
        if state.record.point is not None and not recall.reuse.heuristics:
            state.suggest(state.solver.backend.without_heuristics)


class LazyRows(_Recalled):
    """The rows that neither recent solves nor today's root have needed."""

    role = "lazy_rows"
    gives_bound = True
    stage = Stage.BOUND

    def apply(self, state: SolveState) -> None:
        """Hold them back from the solver."""
        root = self.recall.root(state)
        if self.recall.vertex is not None and root.is_held.any():
            state.is_held = root.is_held
