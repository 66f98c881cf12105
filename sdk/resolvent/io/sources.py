"""Whatever a user calls a model, as a Problem."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from resolvent.errors import InputError
from resolvent.io import reading, uai
from resolvent.problem import Problem
from resolvent.storage import PathLike, plain_name

if TYPE_CHECKING:
    from resolvent.io.pyomo.compiled import CompiledModel

Model = Any  # a Problem, a path or a Pyomo model; Pyomo has no type annotations
Models = PathLike | Iterable[Model]
SUFFIXES = (*reading.SUFFIXES, uai.MODEL_SUFFIX)


def as_problem(model: Model) -> Problem:
    """A snapshot of a Pyomo model, or the content of an MPS, LP or UAI file."""
    return open_model(model)[0]


def open_model(model: Model) -> tuple[Problem, "CompiledModel | None"]:
    """The problem and, for a Pyomo model, the way back to its variables."""
    if isinstance(model, Problem):
        return model, None
    if isinstance(model, str | os.PathLike):
        return _read_file(Path(model)), None
    if not hasattr(model, "component_objects"):
        kind = type(model).__name__
        raise InputError(f"a model is a Pyomo model, a path or a Problem, not a {kind}")
    from resolvent.io.pyomo.compiled import CompiledModel  # files need no Pyomo, which loads slowly

    compiled = CompiledModel(model)
    return compiled.problem(), compiled


def _read_file(path: Path) -> Problem:
    if _is_evidence(path):
        name = Path(plain_name(path)).stem.removesuffix(uai.MODEL_SUFFIX)
        return replace(uai.read_uai(uai.model_of(path), path), name=name)
    _, suffix = reading.file_format(path, SUFFIXES)
    return uai.read_uai(path) if suffix == uai.MODEL_SUFFIX else reading.read_problem(path)


def _suffix(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


def _is_evidence(path: Path) -> bool:
    return _suffix(path) == uai.EVIDENCE_SUFFIX


def is_query(path: Path) -> bool:
    """Whether the file is a UAI model or its evidence."""
    return _suffix(path) in (uai.MODEL_SUFFIX, uai.EVIDENCE_SUFFIX)


def files_read(*paths: Path) -> list[Path]:
    """These model files, and the ones beside them that are read with them."""
    beside = (uai.model_of(p) if _is_evidence(p) else uai.default_evidence(p) for p in paths)
    return [*paths, *filter(None, beside)]


def model_files(folder: PathLike) -> list[Path]:
    """The folder's instances, by name. A UAI model with evidence files is one for each of them."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder")
    visible = [path for path in Path(folder).iterdir() if not path.name.startswith(".")]
    models = {path for path in visible if _suffix(path) in SUFFIXES}
    queries = set(filter(_is_evidence, visible))
    with_evidence = set(map(uai.model_of, queries))
    files = sorted(queries | (models - with_evidence))
    if not files:
        raise InputError(f"{folder} holds no model files ({', '.join(SUFFIXES)}, packed or not)")
    return files


def each_problem(models: Models) -> Iterator[Problem]:
    """Yield a Problem for each file of a folder, or for each of several models.

    Each model is copied as it is yielded, so a generator may change and yield the same one.
    """
    if isinstance(models, Problem) or hasattr(models, "component_objects"):
        raise InputError("models must be a folder or an iterable of models, not a single model")
    if isinstance(models, str | os.PathLike):
        models = model_files(models)
    for model in models:
        yield as_problem(model)
