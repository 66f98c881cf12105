"""The policy file: a zip archive of a JSON manifest and NumPy arrays. It never holds a pickle."""

import dataclasses
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from resolvent.backends.protocol import Setting
from resolvent.branching.effort import Branching
from resolvent.conditioning.ladder import Ladder
from resolvent.errors import InputError, explain
from resolvent.policy.history import History
from resolvent.storage import MEGABYTE, PathLike, check_format, read_bytes, replacing

FORMAT, VERSION = "resolvent-policy", 3
LIMIT_MB = 256
_STORED_AS_JSON = ("solver", "ladder", "branching", "settings", "history")

# The parts that can be stored, by role and kind. Each is a dataclass of arrays and plain values.
PARTS = {
    "conditioner": {
        "nearest": "resolvent.conditioning.conditioner:NearestInteger",
        "network": "resolvent.conditioning.learned:LearnedConditioner",
        "l2c": "resolvent.conditioning.l2c:L2C",
    },
    "lp_start": {
        "bases": "resolvent.relaxation.bases:StoredBases",
        "statuses": "resolvent.relaxation.statuses:PredictedBases",
        "flow": "resolvent.relaxation.flow:Flow",
    },
    "brancher": {
        "random": "resolvent.branching.rules:Random",
        "pseudocost": "resolvent.branching.rules:Pseudocost",
        "strong": "resolvent.branching.rules:Strong",
        "ranker": "resolvent.branching.rules:Ranker",
        "imitation": "resolvent.branching.imitator:Imitator",
        "dqn": "resolvent.branching.agents:QAgent",
        "planbb": "resolvent.branching.agents:PlanningAgent",
        "generative": "resolvent.branching.imitator:Generator",
        "gmi-strong": "resolvent.branching.splits:GmiStrong",
    },
    "bounder": {
        "cold": "resolvent.bounding.bounder:ColdStart",
        "multipliers": "resolvent.bounding.learned:LearnedMultipliers",
    },
}


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str = FORMAT
    version: int = VERSION
    solver: str | None
    parts: dict[str, str]
    ladder: Ladder
    branching: Branching = Branching()
    settings: dict[str, Setting]
    history: History | None


def write(path: PathLike, fields: Mapping[str, Any]) -> None:
    parts = {role: fields[role] for role in PARTS if fields[role] is not None}
    manifest = _Manifest(
        parts={role: _kind(role, part) for role, part in parts.items()},
        **{name: fields[name] for name in _STORED_AS_JSON},
    )
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", manifest.model_dump_json(indent=2))
        for role, part in parts.items():
            for field in dataclasses.fields(part):
                with archive.open(f"{role}/{field.name}.npy", "w") as member:
                    np.save(member, getattr(part, field.name), allow_pickle=False)


def read(path: PathLike) -> dict[str, Any]:
    """The fields of a Policy."""
    # A policy is itself a zip archive, and may be named so.
    content = read_bytes(path, LIMIT_MB, unpack=Path(path).suffix.lower() != ".zip")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in archive.infolist()) > LIMIT_MB * MEGABYTE:
            raise InputError(f"{path} unpacks to more than the limit of {LIMIT_MB} MB")
        header = json.loads(archive.read("manifest.json"))
        check_format(path, header, FORMAT, VERSION)
        manifest = _Manifest.model_validate(header)
        parts = {role: _read_part(archive, role, kind) for role, kind in manifest.parts.items()}
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{path} is not a valid policy: {explain(error)}") from None
    except Exception as error:  # damage comes out of zipfile and NumPy as errors of any class
        raise InputError(f"{path} is not a policy file, or is damaged: {error}") from None
    return parts | {key: value for key, value in manifest if key in _STORED_AS_JSON}


def _kind(role: str, part: object) -> str:
    location = f"{type(part).__module__}:{type(part).__qualname__}"
    for kind, known in PARTS[role].items():
        if known == location:
            return kind
    raise InputError(f"a {role} of type {type(part).__name__} is code, which a file cannot hold")


def _read_part(archive: zipfile.ZipFile, role: str, kind: str) -> object:
    cls, values = resolve_name(PARTS[role][kind]), {}
    for field in dataclasses.fields(cls):
        array = np.load(io.BytesIO(archive.read(f"{role}/{field.name}.npy")))
        values[field.name] = array.item() if field.type in (int, float, str) else array
    return cls(**values)
