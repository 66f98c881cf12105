"""Running a solve on its own thread, so that the caller's thread can hear Ctrl-C."""

import atexit
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from resolvent.engine.blas import one_blas_thread
from resolvent.engine.record import Record
from resolvent.result import StopReason, TracePoint

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.8
_THREAD_NAME = "resolvent"


@one_blas_thread()
def supervise(
    works: Sequence[Callable[[], None]],
    record: Record,
    on_progress: Callable[[TracePoint], object] | None,
    stop: Callable[[], bool] | None,
) -> int:
    """Return when the work ends, or soon after it must stop even if a solver is slow to.

    Several works run side by side until one proves the result, and its number is returned.
    The user's callbacks run on the caller's thread, and their exceptions stop the solve.
    """
    if stop is not None and stop():
        record.stop_reason = StopReason.STOPPED
    reported = len(record.trace)
    futures = [_started(work) for work in works]
    running = set(futures)
    winner = 0
    leave_at = math.inf
    while running and time.perf_counter() < leave_at:
        try:
            done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                future.result()
                if record.is_proven():
                    running = set()
                    winner = futures.index(future)
            while on_progress is not None and reported < len(record.trace):
                reported += 1
                on_progress(record.trace[reported - 1])
            if stop is not None and record.stop_reason is None and stop():
                record.stop_reason = StopReason.STOPPED
        except KeyboardInterrupt:
            record.stop_reason = StopReason.INTERRUPTED
        except BaseException:
            record.stop_reason = StopReason.STOPPED
            raise
        if running and record.must_stop():
            leave_at = min(leave_at, time.perf_counter() + _GRACE_SECONDS)
    if running:
        record.keep_previewed_bound()
    record.stop_reason = record.stop_reason or StopReason.NUMERICAL  # which ends any other work
    return winner


def winding_down() -> list[threading.Thread]:
    """The threads of solves that are over, but whose solver is still deep in a long step."""
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


def _started(work: Callable[[], None]) -> Future[None]:
    """On a daemon thread, since neither solver can be stopped inside the LP of a MILP."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(None)

    threading.Thread(target=run, name=_THREAD_NAME, daemon=True).start()
    return future


@atexit.register
def _let_solvers_finish() -> None:
    """One that is about to end must not come back to an interpreter that is shutting down."""
    for thread in winding_down():
        thread.join(_GRACE_SECONDS)
