"""A Policy is a bundle of optional parts. Each gives advice; none can change an answer."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from resolvent.bounding.bounder import Bounder
from resolvent.branching import rules
from resolvent.branching.options import Branching
from resolvent.branching.rules import Brancher
from resolvent.engine.stages import OWN_STAGES, Part, Stage
from resolvent.errors import InputError, explain
from resolvent.heuristics.conditioner import Conditioner, NearestInteger
from resolvent.heuristics.ladder import Ladder
from resolvent.lp.start import LPStart
from resolvent.method import METHODS
from resolvent.policy import archive, roles
from resolvent.policy.fingerprint import fingerprint, with_earlier_name
from resolvent.policy.history import History
from resolvent.registry import Registry
from resolvent.reuse.experience import Experience
from resolvent.reuse.options import Reuse
from resolvent.reuse.parts import Recall
from resolvent.solvers import check_settings
from resolvent.solvers.protocol import Capability, Setting
from resolvent.storage import PathLike


@dataclass(frozen=True, kw_only=True, eq=False)
class Policy:
    """With a conditioner, a MILP goes up the ladder; an LP start serves its root, or an LP."""

    name: str = "policy"
    solver: str | None = None
    conditioner: Conditioner | None = None
    ladder: Ladder = field(default_factory=Ladder)
    lp_start: LPStart | None = None
    brancher: Brancher | None = None
    branching: Branching = field(default_factory=Branching)
    bounder: Bounder | None = None
    experience: Experience | None = None
    reuse: Reuse = field(default_factory=Reuse)
    settings: Mapping[str, Setting] = field(default_factory=dict)
    parts: Sequence[Part] = ()  # advice of any other kind
    history: History | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", dict(self.settings))
        object.__setattr__(self, "parts", tuple(self.parts))
        check_settings(self.solver, self.settings)
        taken = {*archive.ROLES, *OWN_STAGES}
        for part in self.parts:
            if not (isinstance(part, Part) and getattr(part, "role", "").isidentifier()):
                raise InputError(
                    f"{type(part).__name__} must be an rv.Part, with a word as its role; "
                    "a conditioner, an LP start or a brancher goes in the field of that name"
                )
            if not isinstance(part.stage, Stage):
                raise InputError(f"{part.role}'s stage must be an rv.Stage, not {part.stage!r}")
            if part.role in taken:
                raise InputError(
                    f"the role {part.role!r} is taken; give {type(part).__name__} another"
                )
            taken.add(part.role)

    @property
    def by_role(self) -> dict[str, object]:
        """Each object that gives advice."""
        built_in = {role: getattr(self, role) for role in archive.ROLES}
        filled = {role: advice for role, advice in built_in.items() if advice is not None}
        return filled | {part.role: part for part in self.parts}

    def with_part(self, part: Part) -> Self:
        """The same policy with this part, in place of any that has its role."""
        return replace(self, parts=[*(p for p in self.parts if p.role != part.role), part])

    def all_parts(self, lp_method: str | None = None) -> Iterator[Part]:
        """What a solve runs: a part for each built-in role that is filled, and the others."""
        if self.settings:
            yield roles.SettingsPart(self.solver, self.settings)
        if self.brancher:
            yield roles.BranchingPart(self.brancher, self.branching)
        has_own_start = bool(self.lp_start or lp_method)
        wants_basis = bool(self.experience) and self.reuse.basis and not has_own_start
        if (has_own_start or self.conditioner) and not wants_basis:
            yield roles.RelaxationPart(self.lp_start, lp_method, self.conditioner is not None)
        if self.conditioner:
            branching = None if self.brancher else self.branching
            yield roles.LadderPart(self.conditioner, self.ladder, branching)
        if self.bounder:
            yield roles.BoundPart(self.bounder)
        if self.experience:
            yield from Recall(self.experience, self.reuse).parts(wants_basis)
        yield from self.parts

    @property
    def needs(self) -> Capability:
        """What its parts need of a solver. Those that reuse experience can do without."""
        return reduce(
            or_, (part.needs for part in replace(self, experience=None).all_parts()), Capability(0)
        )

    @property
    def gives_advice(self) -> bool:
        """Whether it differs from the solver left to itself."""
        return bool(self.settings or self.by_role)

    @property
    def fingerprint(self) -> str:
        """Equal for policies that give the same advice."""
        options: tuple[object, ...] = self.ladder, self.branching, sorted(self.settings.items())
        options += (self.reuse,) if self.experience else ()
        return with_earlier_name(fingerprint(options, self.by_role), self)

    def planning(self, simulations: int | None) -> Self:
        """The same policy with this many look-aheads at each node. None changes nothing."""
        if simulations is None:
            return self
        try:
            effort = Branching(**{**dict(self.branching), "simulations": simulations})
        except ValidationError as error:
            raise InputError(explain(error)) from None
        if simulations and not isinstance(self.brancher, rules.Planning):
            raise InputError(f"simulations need a policy trained with planbb, not {self.name}")
        return replace(self, branching=effort)

    def save(self, path: PathLike) -> None:
        """Write the policy file."""
        archive.write(path, vars(self), self.by_role)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a policy file of this release or an earlier one."""
        return cls(name=Path(path).stem, **archive.read(path))

    def __str__(self) -> str:
        reused = f"\n  it reuses: {self.reuse}" if self.experience else ""
        return f"{self.name}: {self.history or 'not trained'}{reused}"


_PLAIN = {
    policy.name: policy
    for policy in (
        Policy(name="no-learning", conditioner=NearestInteger()),
        Policy(name="random", brancher=rules.Random()),
        Policy(name="pseudocost", brancher=rules.Pseudocost()),
        Policy(name="strong", brancher=rules.Strong()),
    )
}


def _untrained() -> Iterator[Mapping[str, Policy | str]]:
    yield {name: method.untrained for name, method in METHODS.items() if method.untrained}


BUILT_IN: Registry[Policy] = Registry("policy", "resolvent.policies", Policy, _PLAIN, _untrained)
PolicyLike = Policy | PathLike | None


def as_policy(policy: PolicyLike) -> Policy:
    """A Policy, from itself, a built-in name, a path, or None for the solver's defaults."""
    if policy is None:
        return Policy(name="default")
    if isinstance(policy, Policy):
        return policy
    if not isinstance(policy, str | os.PathLike):
        raise InputError(f"a policy is a Policy, a path or a name, not a {type(policy).__name__}")
    if isinstance(policy, str) and not Path(policy).suffix and policy in BUILT_IN:
        return BUILT_IN[policy]
    if Path(policy).is_dir():
        raise InputError(f"{policy} is a folder; a memory goes in `memory`, or in an rv.Memory")
    if not Path(policy).exists():
        raise InputError(
            f"{policy} is neither a file nor a built-in policy ({', '.join(BUILT_IN)})"
        )
    return Policy.load(policy)
