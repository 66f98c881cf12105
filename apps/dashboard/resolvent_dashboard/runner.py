"""The queue. Jobs run one at a time, each in a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from resolvent.errors import InputError, in_words
from resolvent_dashboard.jobs import ERROR, LOG, Files, Job, saved_jobs
from resolvent_dashboard.tasks import Task

FIRST_PAGE_SECONDS = 1.0  # for which the browser has the cores to itself
_GRACE_SECONDS = 30  # for a stopped schedule to draw its best plan


class Runner:
    """Queues and runs the jobs of one folder. Every browser tab shares it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder.resolve() / "runs"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._claim = FileLock(self.folder / ".lock", thread_local=False)
        try:
            self._claim.acquire(blocking=False)
        except Timeout:
            raise InputError(f"another dashboard is using {folder}") from None
        self._lock = threading.RLock()
        self._queue = ThreadPoolExecutor(1)
        self._worker: subprocess.Popen[bytes] | None = None  # at a job, or ready for the next
        self._stopping: set[str] = set()
        self._unsaved: dict[str, Job] = {}  # failures that a full disk had no room for
        self._awake = False
        self._closed = False
        for job in self.jobs():
            if job.is_active:
                job.save(state="stopped", message="The dashboard ended before this run did.")

    def jobs(self, page: str | None = None) -> list[Job]:
        """The jobs of one page, or of all, oldest first."""
        jobs = (self._unsaved.get(job.id, job) for job in saved_jobs(self.folder))
        return [job for job in jobs if page in (None, job.page)]

    def current(self, job: Job) -> Job:
        """The job as it stands now."""
        return self._unsaved.get(job.id) or Job.load(job.folder)

    def submit(self, page: str, title: str, task: Task | None, files: Files) -> Job:
        """Store a new job, and queue it if it has a task."""
        job = Job.create(self.folder, page, title, task, files).save()
        if task:
            self._queue.submit(self._run, job)
        return job

    def submit_once(self, page: str, title: str, task: Task) -> None:
        """Give a page something to show, the first time that it is ever opened."""
        with self._lock, suppress(FileExistsError):
            (self.folder / f".opened-{page}").touch(exist_ok=False)
            self.submit(page, title, task, {})

    def stop(self, job: Job) -> None:
        """Stop a waiting or running job. What it has finished is kept."""
        with self._lock, suppress(FileNotFoundError):
            job = self.current(job)
            if job.state == "waiting":
                job.save(state="stopped")
            elif job.state == "running" and self._worker:
                self._stopping.add(job.id)
                _dismiss(self._worker)

    def remove(self, job: Job) -> None:
        """Delete a job with its files, unless it is waiting or running."""
        with self._lock, suppress(FileNotFoundError):
            if not self.current(job).is_active:
                shutil.rmtree(job.folder)

    def wake(self) -> None:
        """Prepare the first worker, once the browser has had the cores to draw its first page."""
        with self._lock:
            if not (self._closed or self._awake):
                self._awake = True
                self._queue.submit(time.sleep, FIRST_PAGE_SECONDS)
                self._queue.submit(self.prepare)

    def prepare(self) -> subprocess.Popen[bytes] | None:
        """Have a worker load the solvers before it is needed."""
        with self._lock:
            if not self._closed and self._worker is None:
                command = [sys.executable, "-P", "-m", "resolvent_dashboard.worker"]
                self._worker = subprocess.Popen(
                    command, 0, stdin=subprocess.PIPE, start_new_session=True
                )
            return self._worker

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._closed = True
            worker = self._worker
            for job in self.jobs():
                self.stop(job)
            if worker:
                _dismiss(worker)
        self._queue.shutdown()
        if worker:
            worker.wait()
        self._claim.release()

    def _run(self, job: Job) -> None:
        try:
            self._hand_to_worker(job)
        except OSError as error:
            failure = {"state": "failed", "message": in_words(error)}
            self._unsaved[job.id] = job.model_copy(update=failure)

    def _hand_to_worker(self, job: Job) -> None:
        with self._lock:
            if self._worker and self._worker.poll() is not None:  # it died while it stood by
                self._worker = None
            worker = self.prepare()
            if not (worker and worker.stdin) or job not in self.jobs():  # stopped while it waited
                return
            job = job.save(state="running", started=time.time())
            with suppress(BrokenPipeError):
                worker.stdin.write(os.fsencode(job.folder) + b"\n")
        status = worker.wait()
        end_process_group(worker.pid)  # a crashed training leaves its helpers behind
        with self._lock:
            worker.stdin.close()
            self._worker = None
            if job.id in self._stopping:
                job.save(state="stopped")
            elif status:
                job.save(state="failed", message=job.read(ERROR) or _crash(job, status))
            else:
                job.save(state="done")
            self.prepare()


def end_process_group(leader: int) -> None:
    """Terminate a process and, where the system has process groups, its children."""
    with suppress(OSError):
        getattr(os, "killpg", os.kill)(leader, signal.SIGTERM)


def _dismiss(worker: subprocess.Popen[bytes]) -> None:
    """A worker stops when its input closes, as it also does if the dashboard is killed."""
    if worker.stdin:
        worker.stdin.close()
    timer = threading.Timer(_GRACE_SECONDS, worker.kill)
    timer.daemon = True
    timer.start()


def _crash(job: Job, status: int) -> str:
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"the solver's process ended unexpectedly ({cause}); its output is in {job.folder / LOG}"
