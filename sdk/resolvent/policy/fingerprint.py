"""A name for all the advice of a policy, under which work done with it is kept."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from resolvent.checkpoints import Digest
from resolvent.reuse.experience import Experience


def fingerprint(options: tuple[Any, ...], parts: Mapping[str, object]) -> str:
    """Equal for equal options, and parts of the same classes with the same fields."""
    digest = hashlib.sha256(repr(options).encode())
    for role, part in parts.items():
        digest.update(role.encode() + _content(part))
    return digest.hexdigest()[:32]


def with_earlier_name(name: str, policy: Any) -> Digest:
    """The fingerprint beside the one that checkpoints of release 0.4.0 were named after."""
    ladder = repr(policy.ladder).partition(", windows=")[0] + ")"
    options = f"({ladder}, {policy.branching!r}, {sorted(policy.settings.items())!r})"
    parts = [policy.conditioner, policy.lp_start, policy.brancher, *filter(None, [policy.bounder])]
    content = options.encode() + bytes(policy.ladder.windows) + b"".join(map(_content, parts))
    is_new = policy.parts or policy.experience
    return Digest(name, None if is_new else hashlib.sha256(content).hexdigest()[:32])


def _content(part: object) -> bytes:
    values = (
        part.to_arrays() if isinstance(part, Experience) else getattr(part, "__dict__", {})
    ).values()
    fields = (v.tobytes() if isinstance(v, np.ndarray) else repr(v).encode() for v in values)
    return type(part).__name__.encode() + b"".join(fields)
