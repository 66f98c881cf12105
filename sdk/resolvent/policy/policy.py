"""A Policy is a bundle of optional parts. Each gives advice; none can change an answer."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import ValidationError

from resolvent.backends.protocol import Setting
from resolvent.bounding.bounder import Bounder
from resolvent.branching import rules
from resolvent.branching.effort import Branching
from resolvent.branching.rules import Brancher
from resolvent.branching.splits import GmiStrong
from resolvent.conditioning.conditioner import Conditioner, NearestInteger
from resolvent.conditioning.ladder import Ladder
from resolvent.errors import InputError, explain
from resolvent.policy import archive
from resolvent.policy.allowed import check_settings
from resolvent.policy.history import History
from resolvent.relaxation.start import LPStart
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
    settings: Mapping[str, Setting] = field(default_factory=dict)
    history: History | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", dict(self.settings))
        check_settings(self.solver, self.settings)

    @property
    def gives_advice(self) -> bool:
        return bool(self.settings) or any(getattr(self, role) for role in archive.PARTS)

    @property
    def fingerprint(self) -> str:
        """Equal for policies that give the same advice."""
        digest = hashlib.sha256(
            repr((self.ladder, self.branching, sorted(self.settings.items()))).encode()
        )
        # Windows and a bounder count only if present, as stored checkpoints are named without them.
        digest.update(bytes(self.ladder.windows))
        for role in archive.PARTS:
            if (part := getattr(self, role)) is None and role == "bounder":
                continue
            digest.update(type(part).__name__.encode())
            for value in getattr(part, "__dict__", {}).values():
                is_array = isinstance(value, np.ndarray)
                digest.update(value.tobytes() if is_array else repr(value).encode())
        return digest.hexdigest()[:32]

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
        archive.write(path, vars(self))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls(name=Path(path).stem, **archive.read(path))

    def __str__(self) -> str:
        return f"{self.name}: {self.history or 'not trained'}"


BUILT_IN = {
    policy.name: policy
    for policy in (
        Policy(name="no-learning", conditioner=NearestInteger()),
        Policy(name="random", brancher=rules.Random()),
        Policy(name="pseudocost", brancher=rules.Pseudocost()),
        Policy(name="strong", brancher=rules.Strong()),
        Policy(name="gmi-strong", brancher=GmiStrong()),
    )
}
PolicyLike = Policy | PathLike | None


def as_policy(policy: PolicyLike) -> Policy:
    if policy is None:
        return Policy(name="default")
    if isinstance(policy, Policy):
        return policy
    if not isinstance(policy, str | os.PathLike):
        raise InputError(f"a policy is a Policy, a path or a name, not a {type(policy).__name__}")
    if isinstance(policy, str) and policy in BUILT_IN:
        return BUILT_IN[policy]
    if not Path(policy).exists():
        raise InputError(
            f"{policy} is neither a file nor a built-in policy ({', '.join(BUILT_IN)})"
        )
    return Policy.load(policy)
