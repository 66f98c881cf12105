"""The policy file: a zip archive of a JSON manifest and NumPy arrays. It never holds a pickle."""

import dataclasses
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from resolvent.branching.options import Branching
from resolvent.checkpoints import Arrays
from resolvent.errors import InputError, explain
from resolvent.heuristics.ladder import Ladder
from resolvent.method import PARTS
from resolvent.policy.history import History
from resolvent.policy.migrations import migrate
from resolvent.reuse.options import Reuse
from resolvent.solvers.protocol import Setting
from resolvent.storage import MEGABYTE, PathLike, check_format, read_bytes, replacing

FORMAT = "resolvent-policy"
VERSION = 4
LIMIT_MB = 256
_STORED_AS_JSON = ("solver", "ladder", "branching", "reuse", "settings", "history")

# Those that are fields of a Policy.
ROLES = ("conditioner", "lp_start", "brancher", "bounder", "experience")


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str = FORMAT
    version: int = VERSION
    solver: str | None
    parts: dict[str, str]
    ladder: Ladder
    branching: Branching = Branching()
    reuse: Reuse = Reuse()
    settings: dict[str, Setting]
    history: History | None


def write(path: PathLike, fields: Mapping[str, Any], parts: Mapping[str, object]) -> None:
    """Write the fields of a Policy, and its parts by role."""
    manifest = _Manifest(
        parts={role: _kind(role, part) for role, part in parts.items()},
        **{name: fields[name] for name in _STORED_AS_JSON},
    )
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", manifest.model_dump_json(indent=2))
        for role, part in parts.items():
            for name, array in arrays_of(part).items():
                with archive.open(f"{role}/{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)


def read(path: PathLike) -> dict[str, Any]:
    """Read the fields of a Policy from a file of this format version or an earlier one."""
    # A policy is itself a zip archive, and may be named so.
    content = read_bytes(path, LIMIT_MB, unpack=Path(path).suffix.lower() != ".zip")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in archive.infolist()) > LIMIT_MB * MEGABYTE:
            raise InputError(f"{path} unpacks to more than the limit of {LIMIT_MB} MB")
        header = json.loads(archive.read("manifest.json"))
        check_format(path, header, FORMAT, VERSION)
        manifest = _Manifest.model_validate(header)
        parts = {}
        for role, kind in manifest.parts.items():
            cls = _class_of(path, kind)
            parts[role] = _part(cls, migrate(kind, _read_arrays(archive, role), manifest.version))
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{path} is not a valid policy: {explain(error)}") from None
    except Exception as error:  # damage comes out of zipfile and NumPy as errors of any class
        raise InputError(f"{path} is not a policy file, or is damaged: {error}") from None
    others = [parts.pop(role) for role in [*parts] if role not in ROLES]
    fields = {key: value for key, value in manifest if key in _STORED_AS_JSON}
    return parts | {"parts": others} | fields


def arrays_of(part: Any) -> dict[str, Any]:
    """What is stored of a part: what its `to_arrays` gives, or else its dataclass fields."""
    if hasattr(part, "to_arrays"):
        values = part.to_arrays()
    elif dataclasses.is_dataclass(part):
        values = {field.name: getattr(part, field.name) for field in dataclasses.fields(part)}
    else:
        raise InputError(f"{type(part).__name__} must be a dataclass, or have to_arrays")
    arrays = {name: np.asarray(value) for name, value in values.items()}
    for name in (name for name, array in arrays.items() if array.dtype.hasobject):
        raise InputError(f"{type(part).__name__}.{name} must be an array, a number or a string")
    return arrays


def _kind(role: str, part: object) -> str:
    if (kind := PARTS.name_of(type(part))) is None:
        raise InputError(
            f"the {role}, of type {type(part).__name__}, is code, which a file cannot hold "
            "unless its class is registered in rv.PARTS"
        )
    return kind


def _class_of(path: PathLike, kind: str) -> Any:
    """A file names only a kind, so it can never choose what is imported."""
    if kind not in PARTS:
        raise InputError(
            f"{path} holds a part of the kind {kind!r}, which is not registered; "
            "import or install the package that defines it"
        )
    return PARTS[kind]


def _read_arrays(archive: zipfile.ZipFile, role: str) -> Arrays:
    members = (name for name in archive.namelist() if name.startswith(f"{role}/"))
    return {
        name.removeprefix(f"{role}/").removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
        for name in members
    }


def _part(cls: Any, arrays: Arrays) -> object:
    if hasattr(cls, "from_arrays"):
        return cls.from_arrays(arrays)
    values = {}
    for field in dataclasses.fields(cls):
        is_plain = getattr(field.type, "__name__", field.type) in ("int", "float", "str", "bool")
        array = arrays[field.name]
        values[field.name] = array.item() if is_plain and not array.ndim else array
    return cls(**values)
