"""Parallel work, through one `concurrent.futures.Executor`: local processes, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from functools import cache
from itertools import islice
from typing import Any, Self, TypeVar

import loky
from loky.process_executor import TerminatedWorkerError

from resolvent.errors import InputError, needs_extra
from resolvent.pipeline import warm_up
from resolvent.registry import Registrations, adopt, registrations

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# By default, loky takes torch or a large tree for a leak, and restarts the worker.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 10
_TIDYING_SECONDS = 0.5
_WATCH_SECONDS = 0.5


class Pool:
    """Runs tasks in parallel, on `workers` processes or on the Dask cluster at `cluster`.

    By default there is one process for each core.
    """

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"workers must be at least 1, not {workers!r}")
        self._client = None if cluster is None else _connect(cluster)
        self._crashes: tuple[type[Exception], ...] = (TerminatedWorkerError,)
        available = loky.cpu_count()
        if self._client is not None:
            from distributed import KilledWorker

            self._crashes = (KilledWorker,)
            available = len(self._client.nthreads())
        self.workers: int = workers or available
        self._earlier_threads = set(threading.enumerate())

    def each(
        self,
        task: Callable[[Item], Answer],
        items: Iterable[Item],
        meanwhile: Callable[[], bool] | None = None,
    ) -> Iterator[tuple[int, Answer]]:
        """Yield (index, `task(item)`) as tasks finish. An item is drawn when a worker is free.

        A worker's death ends every running task, so each runs again alone; the one that then
        kills its worker is skipped, with a warning. While workers are busy, `meanwhile` is called
        for as long as it returns true; on this machine, it takes the place of one worker.
        """
        takes_a_core = meanwhile is not None and self._client is None
        slots = max(1, self.workers - takes_a_core)
        waiting = enumerate(items)
        running: dict[Future[Answer], tuple[int, Item]] = {}
        suspects: list[tuple[int, Item]] = []
        while True:
            is_retry = bool(suspects) and not running
            free = 0 if suspects else slots - len(running)
            starting = [suspects.pop()] if is_retry else islice(waiting, free)
            for index, item in starting:
                future = self._executor().submit(_warmed_up, task, item, registrations())
                running[future] = index, item
            if not running:
                return
            while meanwhile and not any(future.done() for future in running) and meanwhile():
                pass
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, item = running.pop(future)
                try:
                    answer = future.result()
                except self._crashes:
                    if is_retry:
                        name = getattr(item, "name", f"task {index}")
                        warnings.warn(f"workers keep dying; {name} is skipped", stacklevel=2)
                    else:
                        suspects.append((index, item))
                else:
                    yield index, answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        """End the local workers, even those at a task that was given up, or leave the cluster."""
        if self._client is None:
            self._executor().shutdown(kill_workers=True)  # type: ignore[call-arg]
            # Loky does not wait for the thread that frees its semaphores. An exit that cuts that
            # thread off makes Python report them as leaked.
            for thread in set(threading.enumerate()) - self._earlier_threads:
                if thread.name == "QueueFeederThread":
                    thread.join(_TIDYING_SECONDS)
        else:
            self._client.close()

    def _executor(self) -> Executor:
        """The cluster's, or else loky's: it replaces a broken pool and needs no main guard."""
        if self._client is not None:
            return self._client.get_executor(pure=False)
        return loky.get_reusable_executor(
            self.workers, timeout=30, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT
        )


def _connect(address: str) -> Any:
    with needs_extra("cluster", "a cluster"):
        from distributed import Client
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"the Dask scheduler at {address} has no workers") from None
    if max(client.nthreads().values()) > 1:  # solves in one process would be timed together
        client.close()
        raise InputError(f"start the workers of {address} with --nthreads 1")
    return client


def _serve(parent: int) -> None:
    """A worker ends with the process that it serves, even one that is killed, and not before."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # else Ctrl-C would store a half-done solve
    if os.name == "posix":  # which gives an orphan another parent
        threading.Thread(target=watch, daemon=True).start()
        # Importing Pyomo makes a lock. Under any other start method it is a named semaphore,
        # which outlives the worker when the pool kills it, and is reported as leaked.
        multiprocessing.set_start_method("fork", force=True)


_warm_up_once = cache(warm_up)


def _warmed_up(task: Callable[[Item], Answer], item: Item, registered: Registrations) -> Answer:
    adopt(registered)
    _warm_up_once()
    return task(item)
