"""The Memory: what it recalls for a solve, and what it keeps of it."""

import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path

import numpy as np

from resolvent.engine.blas import one_blas_thread
from resolvent.engine.record import Record
from resolvent.errors import InputError, in_words
from resolvent.io.sources import Models, each_problem
from resolvent.memory.folder import Family, Folder, is_memory
from resolvent.memory.learning import LearningSolve
from resolvent.memory.ledger import Ledger
from resolvent.memory.signature import Signature
from resolvent.memory.summary import FamilySummary, MemorySummary
from resolvent.policy.policy import Policy
from resolvent.policy.running import Request
from resolvent.problem import Problem
from resolvent.reuse.experience import Experience
from resolvent.reuse.labels import Labels
from resolvent.storage import MEGABYTE, PathLike

_EARLY_TRIALS = 30
_EARLY_SOLVES = 8  # the share of those trials that is left falls by 1/e in this many
_LATER_SOLVES = 50  # for each further trial


class Memory:
    """A folder that each solve learns from and adds to. It is made on first use.

    `limit_mb` caps its size, and stays with the folder; a new one has 256.
    """

    def __init__(self, path: PathLike, limit_mb: float | None = None) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InputError(f"a memory is an rv.Memory or a folder's path, not {path!r}")
        if limit_mb is not None and not (isinstance(limit_mb, Real) and 0 < limit_mb < math.inf):
            raise InputError(f"limit_mb must be a positive number, not {limit_mb!r}")
        self.path = Path(path)
        self._limit_mb = None if limit_mb is None else float(limit_mb)

    def __repr__(self) -> str:
        return f"Memory({str(self.path)!r})"

    def summary(self) -> MemorySummary:
        """What it holds, what it uses, and what that has saved."""
        with self._reading() as folder:
            families = tuple(
                FamilySummary.of(family.number, family.ledger, len(folder.model_files(family)))
                for family in folder.families()
            )
            size_mb = folder.size() / MEGABYTE
            return MemorySummary(str(self.path), size_mb, folder.limit_mb, families)

    def models(self, family: int | None = None) -> list[Problem]:
        """The models of one family, oldest first; by default, of the one with the most."""
        with self._reading() as folder:
            families = {found.number: found for found in folder.families()}
            if family is not None and family not in families:
                numbers = ", ".join(map(str, families)) or "none"
                raise InputError(f"{self.path} has no family {family!r}; its numbers are {numbers}")
            chosen = [families[family]] if family else families.values()
            largest = max(chosen, key=lambda one: len(folder.model_files(one)), default=None)
            return list(folder.models(largest)) if largest else []

    @contextmanager
    def _reading(self) -> Iterator[Folder]:
        if not self.path.exists():
            raise InputError(f"{self.path} does not exist; the first solve with it makes it")
        folder = Folder(self.path, self._limit_mb)
        yield folder
        for note in folder.notes:
            warnings.warn(note, stacklevel=4)


MemoryLike = Memory | PathLike


def problems_of(models: Models | Memory) -> Iterator[Problem]:
    """As `each_problem`, but a memory or its path gives the models that it holds."""
    if isinstance(models, str | os.PathLike) and is_memory(Path(models)):
        models = Memory(models)
    return each_problem(models.models() if isinstance(models, Memory) else models)


@one_blas_thread()
def solve_with(
    memory: MemoryLike, request: Request, base: Policy, solvers: Sequence[str]
) -> tuple[Record, str]:
    """Answer a request with one of these solvers, and let the memory learn from it."""
    memory = memory if isinstance(memory, Memory) else Memory(memory)
    loaded = request.seconds
    folder = Folder(memory.path, memory._limit_mb)
    standard = request.standard
    labels = Labels.of(standard)
    signature = Signature.of(standard, labels)

    def recall() -> tuple[Family | None, Ledger, Experience]:
        family, known = _most_alike(folder, standard, signature)
        known = known or base.experience or Experience.empty()
        ledger = family.ledger if family else Ledger(signature=signature)
        return family, ledger, known.matched(standard, labels)

    family, ledger, known = recall()
    learning = LearningSolve(request, base, solvers, ledger, known)
    recalled = request.seconds
    record, solver = learning.answer()
    record.stages |= {"load": loaded, "memory": recalled - loaded}
    answered = request.seconds
    learning.try_others(record, _trials_allowed(ledger.count + 1) - ledger.trials)
    if len(learning.timings) > 1:
        record.stages["trials"] = request.seconds - answered
    try:
        if learning.timings or record.point is not None:  # else it was stopped with nothing
            with record.stage("memory"), folder.writing():
                if not folder.is_latest(family):  # another process may have added to it meanwhile
                    family, ledger, known = recall()
                ledger = ledger.after(learning.entry(), signature)
                folder.add(family, ledger, known.after(learning.observed), request.problem)
    except OSError as error:
        folder.notes.append(f"the memory {memory.path} did not keep this solve: {in_words(error)}")
    record.warnings += folder.notes
    return record, solver


def _trials_allowed(solves: int) -> int:
    """In all, by this many solves."""
    return int(_EARLY_TRIALS * -math.expm1(-solves / _EARLY_SOLVES) + solves / _LATER_SOLVES)


def _most_alike(
    folder: Folder, standard: Problem, signature: Signature
) -> tuple[Family, Experience] | tuple[None, None]:
    """The family that this model belongs to, if any, with its experience."""
    while True:
        families = list(folder.families())
        likeness = [signature.likeness(standard, family.ledger.signature) for family in families]
        if not any(likeness):
            return None, None
        family = families[int(np.argmax(likeness))]
        if known := folder.experience(family):
            return family, known
