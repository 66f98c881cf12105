"""A memory's folder: `memory.json`, and for each family its latest states and its models.

Every file appears whole or not at all. Writers take a lock; readers need none.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from resolvent.errors import InputError
from resolvent.memory import entries
from resolvent.memory.ledger import Ledger
from resolvent.memory.signature import Signature
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.reuse.experience import Experience
from resolvent.reuse.labels import Labels
from resolvent.storage import MEGABYTE, check_format, read_bytes, replacing

FORMAT = "resolvent-memory"
VERSION = 1
LIMIT_MB = 256
MOST_MODELS = 400  # of one family
MOST_FAMILIES = 50
_MARKER = "memory.json"
_DAMAGED = "damaged"
_STATES_KEPT = 2  # so that damage to the latest loses one solve
_LOCK_SECONDS = 10
_FAMILY = re.compile(r"family-(\d{1,9})")
_ENTRY = re.compile(r"(state|model)-(\d{1,9})\.npz")
_DRAFT = re.compile(r"\.[0-9a-f]{8}\.((state|model)-\d+\.npz|memory\.json)")

Content = TypeVar("Content")


@dataclass(frozen=True)
class Family:
    """One family, as of its latest state."""

    number: int
    folder: Path
    state: Path | None  # None if every state is lost, and only models are left
    ledger: Ledger


def is_memory(path: Path) -> bool:
    """Whether this is a memory's folder, even if its marker is lost."""
    return (path / _MARKER).is_file() or any(path.glob("family-*/*-*.npz"))


class Folder:
    """Messages about damage gather in `notes`."""

    def __init__(self, path: Path, limit_mb: float | None) -> None:
        self.path = path
        self.notes: list[str] = []
        self._unreadable = set[Path]()  # which a read-only folder cannot set aside
        try:
            names = [entry.name for entry in path.iterdir()]
        except FileNotFoundError:
            names = []
        except NotADirectoryError:
            raise InputError(f"{path} is a file, but a memory is a folder") from None
        except OSError as error:
            raise InputError(f"cannot use {path} as a memory: {error.strerror}") from None
        if not all(name.startswith(".") for name in names) and not is_memory(path):
            raise InputError(f"{path} is not a memory, and holds other files; name a new folder")
        self._stored_limit = self._read_marker()
        self.limit_mb = limit_mb or self._stored_limit or LIMIT_MB
        # What was stored under a wider limit is not damaged.
        self._largest = int(max(self.limit_mb, self._stored_limit or 0, LIMIT_MB) * MEGABYTE)

    def families(self) -> Iterator[Family]:
        """Each family that has a readable state, or at least a model."""
        for number, folder in self._family_folders():
            for state in reversed(_entries(folder, "state")):
                if ledger := self._read(entries.read_ledger, state):
                    yield Family(number, folder, state, ledger)
                    break
            else:
                models = (
                    self._read(entries.read_model, p) for p in _entries(folder, "model")[::-1]
                )
                if latest := next(filter(None, models), None):
                    standard = standard_form(latest)
                    signature = Signature.of(standard, Labels.of(standard))
                    yield Family(number, folder, None, Ledger(signature=signature))

    def is_latest(self, family: Family | None) -> bool:
        """Whether nothing has been added to this family since it was read."""
        return family is not None and _entries(family.folder, "state")[-1:] == [family.state]

    def experience(self, family: Family) -> Experience | None:
        """None if its state turns out to be damaged, or has just gone."""
        if family.state is None:
            return Experience.empty()
        return self._read(entries.read_experience, family.state)

    def model_files(self, family: Family) -> list[Path]:
        """Oldest first."""
        return _entries(family.folder, "model")

    def models(self, family: Family) -> Iterator[Problem]:
        """Oldest first."""
        return filter(None, (self._read(entries.read_model, p) for p in self.model_files(family)))

    def size(self) -> int:
        """The bytes that it takes."""
        return sum(status.st_size for status in self._files().values())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the folder if need be, and keep other writers out."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=_LOCK_SECONDS):
            if self._stored_limit != self.limit_mb or not (self.path / _MARKER).exists():
                marker = {"format": FORMAT, "version": VERSION, "limit_mb": self.limit_mb}
                with replacing(self.path / _MARKER) as draft:
                    draft.write_text(json.dumps(marker, indent=2), encoding="utf-8")
                self._stored_limit = self.limit_mb
            yield

    def add(
        self, family: Family | None, ledger: Ledger, learned: Experience, model: Problem
    ) -> None:
        """Store a solve, of a new family if None, and make room. Call it while `writing`."""
        limit = self.limit_mb * MEGABYTE
        if learned.size > limit / (_STATES_KEPT + 1):
            self._make_room(None)
            raise OSError(f"what it has learned is too large for its limit of {self.limit_mb:g} MB")
        last = max((number for number, _ in self._family_folders()), default=0)
        folder = self.path / f"family-{family.number if family else last + 1}"
        folder.mkdir(exist_ok=True)
        stored = _entries(folder, "state")[-1:] + _entries(folder, "model")[-1:]
        number = 1 + max((int(path.stem.partition("-")[2]) for path in stored), default=0)
        if entries.model_size(model) < limit / (_STATES_KEPT + 1):
            entries.write_model(folder / f"model-{number:06d}.npz", model)
        entries.write_state(folder / f"state-{number:06d}.npz", ledger, learned)
        for kind, kept in (("state", _STATES_KEPT), ("model", MOST_MODELS)):
            for path in _entries(folder, kind)[:-kept]:
                path.unlink(missing_ok=True)
        self._make_room(folder)

    def _make_room(self, spared: Path | None) -> None:
        """What a kill left goes first, then damage, old models, and the families longest unused."""
        files = self._files()
        oldest_first = sorted(files, key=lambda path: files[path].st_mtime_ns)
        excess = sum(status.st_size for status in files.values()) - self.limit_mb * MEGABYTE
        damaged = [path for path in oldest_first if path.parent.name == _DAMAGED]
        models = [path for path in oldest_first if path.name.startswith("model-")]
        drafts = [path for path in files if _DRAFT.fullmatch(path.name)]
        for path in dict.fromkeys(drafts + damaged + models):
            if excess > 0 or path in drafts:
                path.unlink(missing_ok=True)
                excess -= files.pop(path).st_size
        states = [p for p in reversed(oldest_first) if p.name.startswith("state-") and p in files]
        others = [*dict.fromkeys(p.parent for p in states if _FAMILY.fullmatch(p.parent.name))]
        while others and (excess > 0 or len(others) > MOST_FAMILIES):
            if (folder := others.pop()) != spared:
                excess -= sum(files[path].st_size for path in files if path.parent == folder)
                shutil.rmtree(folder, ignore_errors=True)

    def _files(self) -> dict[Path, os.stat_result]:
        """Ours alone."""
        files: dict[Path, os.stat_result] = {}
        folders = [self.path, self.path / _DAMAGED, *(f for _, f in self._family_folders())]
        for folder in filter(Path.is_dir, folders):
            for entry in os.scandir(folder):
                is_ours = _ENTRY.search(entry.name) or entry.name.endswith(_MARKER)
                with suppress(FileNotFoundError):
                    files |= {folder / entry.name: entry.stat()} if is_ours else {}
        return files

    def _family_folders(self) -> list[tuple[int, Path]]:
        matches = (_FAMILY.fullmatch(path.name) for path in self.path.glob("family-*/"))
        return sorted((int(match[1]), self.path / match[0]) for match in matches if match)

    def _read(self, read: Callable[[Path, int], Content], path: Path) -> Content | None:
        try:
            return None if path in self._unreadable else read(path, self._largest)
        except FileNotFoundError:  # another process has made room
            pass
        except OSError as error:
            self.notes.append(f"cannot read {path}: {error.strerror}")
        except entries.DamagedError as error:
            self._set_aside(path, str(error))
        self._unreadable.add(path)
        return None

    def _read_marker(self) -> float | None:
        """The limit that it states."""
        path = self.path / _MARKER
        if not path.exists():
            return None
        try:
            marker = json.loads(read_bytes(path, 1))
        except ValueError as error:
            if not self._family_folders():
                raise InputError(f"{path} is not a {FORMAT} file") from None
            self._set_aside(path, str(error))
            return None
        check_format(path, marker, FORMAT, VERSION)
        limit = marker.get("limit_mb")
        return limit if isinstance(limit, int | float) and 0 < limit < float("inf") else None

    def _set_aside(self, path: Path, reason: str) -> None:
        target = self.path / _DAMAGED / "-".join(path.relative_to(self.path).parts)
        try:
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
        except OSError:
            self.notes.append(f"{path} is damaged ({reason}), and is not used")
        else:
            self.notes.append(f"{path} is damaged ({reason}), and is set aside as {target}")


def _entries(folder: Path, kind: str) -> list[Path]:
    """Oldest first."""
    names = []
    with suppress(FileNotFoundError):
        names = os.listdir(folder)  # noqa: PTH208, since paths are slow to make
    matches = [match for match in map(_ENTRY.fullmatch, names) if match and match[1] == kind]
    return [folder / match[0] for match in sorted(matches, key=lambda match: int(match[2]))]
