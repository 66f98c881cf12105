"""A way to solve a family's models: a solver, a preset of its settings, and what is reused."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any, Literal, NamedTuple

import numpy as np

from resolvent.decomposition.detection import possible_blocks
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.lp.paths import Chains
from resolvent.policy.policy import Policy
from resolvent.presolve.rescaling import is_badly_scaled
from resolvent.problem import Problem
from resolvent.reuse.experience import Experience
from resolvent.reuse.kinds import row_classes
from resolvent.reuse.options import Reuse
from resolvent.reuse.root import holdable_rows
from resolvent.solvers import DEFAULT_SOLVER, get_backend, title_of
from resolvent.solvers.protocol import Capability

STOCK = "stock"
_LEAST_HELD = 0.15  # of the matrix's entries, for holding rows back to be worth a trial


class Strategy(NamedTuple):
    """With a solver alone, it is the solver's defaults, or the user's policy if there is one."""

    solver: str
    preset: str = STOCK
    variations: tuple[str, ...] = ()
    ladder: bool = False
    points: Literal["off", "repair", "search"] = "off"  # this and the rest as in `Reuse`
    heuristics: bool = True
    pseudocosts: bool = False
    lazy_rows: bool = False
    basis: bool = False
    path_cuts: bool = False
    blocks: bool = False

    @property
    def is_stock(self) -> bool:
        """Whether it changes nothing."""
        return self == Strategy(self.solver)

    @property
    def reuse(self) -> Reuse:
        """What it takes from the experience."""
        return Reuse(**{name: getattr(self, name) for name in Reuse.model_fields})

    def is_next_to(self, other: "Strategy") -> bool:
        """Whether it has no variations, or the other's preset and all but one of its variations."""
        changes = set(self.variations) ^ set(other.variations)
        return not self.variations or (self[:2] == other[:2] and len(changes) <= 1)

    def is_available(self, solvers: Sequence[str]) -> bool:
        """Whether it is for one of these solvers, which still has its preset and variations."""
        if self.solver not in solvers:
            return False
        backend = get_backend(self.solver)
        has_preset = self.preset == STOCK or self.preset in backend.presets
        return has_preset and all(name in backend.variations for name in self.variations)

    def applied_to(self, base: Policy, experience: Experience) -> Policy:
        """The policy that follows it, with the learned parts of `base`."""
        backend = get_backend(self.solver)
        own = base.settings if base.solver == self.solver else {}
        settings = dict(own if self.preset == STOCK else backend.presets[self.preset])
        for name in self.variations:
            settings |= backend.variations[name]
        # What has been timed on this family needs no guard against another.
        history = base.history if self.is_stock else None
        policy = replace(base, solver=self.solver, settings=settings, history=history)
        if self.ladder and base.conditioner is None:
            policy = replace(policy, conditioner=NearestInteger())
        reuse = base.reuse if self.reuse == Reuse() else self.reuse
        return policy if reuse == Reuse() else replace(policy, experience=experience, reuse=reuse)

    def parts(self) -> list[str]:
        """What it reuses or adds, by the names of the stages."""
        switches = ("ladder", "pseudocosts", "lazy_rows", "basis", "path_cuts", "blocks")
        return ["points"] * (self.points != "off") + [n for n in switches if getattr(self, n)]

    def __str__(self) -> str:
        title = title_of(self.solver)
        if self.is_stock:
            return f"stock {title}"
        settings = ", ".join([self.preset, *self.variations])
        parts = ", ".join(filter(None, ["ladder" * self.ladder, str(self.reuse)]))
        return f"{title} ({settings})" + f" with {parts}" * bool(parts)


def strategies(
    problem: Problem, known: Experience, solvers: Sequence[str], is_tight: bool
) -> list[Strategy]:
    """All that could apply to this problem, given the experience that is matched with it.

    The ladder is among them if the relaxation `is_tight`.
    """
    stock = [Strategy(solver) for solver in solvers]
    if problem.is_lp:
        return [*stock, Strategy(solvers[0], basis=True)]
    held = known.idle_rows & holdable_rows(problem)
    is_safe = not is_badly_scaled(problem)
    may_hold = np.diff(problem.matrix.indptr)[held].sum() > _LEAST_HELD * problem.matrix.nnz
    starts = [("off", True), *product(("repair", "search"), (True, False))]
    choices = product(
        starts if len(known.points) else starts[:1],
        (False, True) if is_safe and may_hold else (False,),
        (False, True) if is_safe and Chains.find(problem) else (False,),
    )
    reuses: list[dict[str, Any]] = [
        {"points": points, "heuristics": heuristics, "lazy_rows": lazy, "path_cuts": cuts}
        for (points, heuristics), lazy, cuts in choices
    ]
    bases = [base for solver in solvers for base in _bases(solver)]
    found = [base._replace(**reuse) for base in bases for reuse in reuses]
    if is_tight:
        found += [one._replace(ladder=True, basis=b) for one in stock for b in (False, True)]
    if is_safe and any(possible_blocks(problem, row_classes(problem))):
        solver = DEFAULT_SOLVER if DEFAULT_SOLVER in solvers else solvers[0]
        found.append(Strategy(solver, blocks=True))
    return list(dict.fromkeys(stock + found))


def _bases(solver: str) -> Iterator[Strategy]:
    """Each preset with each choice of variations, and with pseudocosts where they are taken."""
    backend = get_backend(solver)
    has_pseudocosts = Capability.PSEUDOCOSTS in backend.capabilities
    yield Strategy(solver, pseudocosts=has_pseudocosts)
    for preset, count in product(backend.presets, range(len(backend.variations) + 1)):
        for variations in combinations(backend.variations, count):
            yield Strategy(solver, preset, variations, pseudocosts=has_pseudocosts)
