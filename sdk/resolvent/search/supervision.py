"""Running a solve on its own thread, so that the caller's thread can hear Ctrl-C."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from resolvent.result import StopReason, TracePoint
from resolvent.search.record import Record

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.8


_libraries = cache(ThreadpoolController)


@contextmanager
def _without_blas_threads() -> Iterator[None]:
    """Our dense products are too small to share out, and idle BLAS threads spin on other cores."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@_without_blas_threads()
def supervise(
    works: Sequence[Callable[[], None]],
    record: Record,
    on_progress: Callable[[TracePoint], object] | None,
    stop: Callable[[], bool] | None,
) -> int:
    """Return when the work ends, or soon after it is told to stop even if a solver is slow to.

    Several works run side by side until one proves the result, and its number is returned.
    The user's callbacks run on the caller's thread, and their exceptions stop the solve.
    """
    if stop is not None and stop():
        record.stop_reason = StopReason.STOPPED
    threads = ThreadPoolExecutor(len(works), thread_name_prefix="resolvent")
    futures = [threads.submit(work) for work in works]
    threads.shutdown(wait=False)
    reported, leave_at, running, winner = 0, math.inf, set(futures), 0
    while running and time.perf_counter() < leave_at:
        try:
            done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                future.result()
                if record.is_proven():
                    running, winner = set(), futures.index(future)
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
        if record.stop_reason in (StopReason.STOPPED, StopReason.INTERRUPTED):
            leave_at = min(leave_at, time.perf_counter() + _GRACE_SECONDS)
    record.stop_reason = record.stop_reason or StopReason.NUMERICAL  # which ends any other work
    return winner
