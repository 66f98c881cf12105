"""Jobs on disk. Each is a folder with its task, its input files and whatever it has produced."""

import json
import re
import shutil
import time
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from resolvent.errors import InputError, in_words
from resolvent.storage import plain_name, replacing
from resolvent_dashboard.tasks import Task

UPLOAD_LIMIT_MB = 200
REPORT = "report.json"
POLICY = "trained.policy"
SUMMARY = "summary.json"
VALLEY_PICTURE = "valley.svg.json"
PLAN_PICTURE = "plan.svg.json"
PROGRESS = "progress.json"
EVENTS = "events.json"
ERROR = "error.json"
LOG = "log.txt"

State = Literal["waiting", "running", "done", "stopped", "failed"]


class File(NamedTuple):
    """An uploaded file, held in memory."""

    name: str
    content: bytes


Files = Mapping[str, Sequence[File]]  # by role


class Job(BaseModel):
    """A task and its state. One without a task is a report or a policy opened from a file."""

    model_config = ConfigDict(frozen=True)

    folder: Path = Field(exclude=True)
    page: str
    title: str
    task: Task | None = Field(discriminator="kind")
    state: State
    message: str = ""
    created: float = Field(default_factory=time.time)
    started: float | None = None

    @classmethod
    def create(cls, parent: Path, page: str, title: str, task: Task | None, files: Files) -> Self:
        """Make the folder of a new job, with its input files. Nobody sees it until it is saved."""
        folder = parent / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}"
        folder.mkdir()
        try:
            for role, listed in files.items():
                store(folder / "inputs" / role, listed)
        except BaseException:
            shutil.rmtree(folder)
            raise
        state: State = "waiting" if task else "done"
        return cls(folder=folder, page=page, title=title, task=task, state=state)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the job that this folder holds."""
        stored = json.loads((folder / "job.json").read_bytes())
        return cls.model_validate(stored | {"folder": folder})

    @property
    def id(self) -> str:
        """Its folder's name, which sorts by age."""
        return self.folder.name

    @property
    def is_active(self) -> bool:
        """Whether it is waiting or running."""
        return self.state in ("waiting", "running")

    def save(self, **changes: Any) -> Self:
        """Store the job with these fields changed, and return it."""
        changed = self.model_copy(update=changes)
        self.write("job.json", changed.model_dump())
        return changed

    def inputs(self, role: str) -> list[Path]:
        """The paths of its input files in this role, such as "models"."""
        return sorted(self.folder.glob(f"inputs/{role}/*/*"))

    def files(self) -> Files:
        """All its input files, by role, to give to another job."""
        return {
            role.name: [File(path.name, path.read_bytes()) for path in self.inputs(role.name)]
            for role in self.folder.glob("inputs/*")
        }

    def write(self, name: str, document: object) -> None:
        """Store a JSON document in its folder, whole or not at all."""
        with replacing(self.folder / name) as draft:
            draft.write_text(json.dumps(document), encoding="utf-8")

    def read(self, name: str) -> Any:
        """A JSON document from its folder, or None until it has been written."""
        with suppress(FileNotFoundError):
            return json.loads((self.folder / name).read_bytes())


def saved_jobs(parent: Path) -> list[Job]:
    """The jobs in `parent`, oldest first. A folder with no job of this release is left alone."""
    jobs = []
    for folder in sorted(parent.iterdir()):
        with suppress(OSError, ValidationError, json.JSONDecodeError):
            jobs.append(Job.load(folder))
    return jobs


def store(folder: Path, files: Sequence[File]) -> list[Path]:
    """Write the files side by side under their own names, and return their paths.

    A namesake goes to the next numbered folder.
    """
    paths = []
    seen = Counter[str]()
    for name, content in files:
        own = PureWindowsPath(name).name
        path = folder / f"upload-{seen[own.casefold()]:05d}" / own
        seen[own.casefold()] += 1
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot keep {name}: {getattr(error, 'strerror', error)}") from None
        paths.append(path)
    return paths


def is_instance(name: str, uploaded: Sequence[str]) -> bool:
    """Whether an uploaded file is an instance to solve.

    A UAI model that comes with evidence is not one itself; each evidence file is.
    """
    stem = re.fullmatch(r"(.*\.)uai", plain_name(name))
    queries = (other for other in uploaded if plain_name(other).endswith(".evid"))
    return not (stem and any(query.startswith(stem[1]) for query in queries))


def as_uploaded(error: Exception, folder: Path) -> str:
    """The message, with each file under `folder` called by the name that the user knows."""
    return re.sub(re.escape(str(folder)) + r"\S*?upload-\d{5}[/\\]", "", in_words(error))
