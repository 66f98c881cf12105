"""The process that does one job. The job's folder comes on standard input; its end means stop."""

import gc
import os
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from resolvent.errors import EXPECTED_FAULTS
from resolvent_dashboard.jobs import ERROR, LOG, Job, as_uploaded
from resolvent_dashboard.runner import end_process_group
from resolvent_dashboard.tasks import Scheduling


def main() -> int:
    """Load the libraries, wait for one job, do it, and return the exit status."""
    given: Future[Job] = Future()
    stop = threading.Event()
    threading.Thread(target=_listen, args=(given, stop), daemon=True).start()
    gc.disable()
    from resolvent_dashboard import work  # slow to load, so we listen first

    if not given.done() or isinstance(given.result().task, Scheduling):
        work.warm_up()
    gc.freeze()
    gc.enable()
    job = given.result()
    with (job.folder / LOG).open("wb") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    try:
        work.do(job, stop)
    except EXPECTED_FAULTS as error:
        job.write(ERROR, as_uploaded(error, job.folder))
        return 2
    return 0


def _listen(given: Future[Job], stop: threading.Event) -> None:
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as orders:
        if line := orders.readline():
            given.set_result(Job.load(Path(os.fsdecode(line.rstrip(b"\n")))))
            orders.read()
    if line and isinstance(given.result().task, Scheduling):
        stop.set()  # it goes on to store its best plan
    else:
        end_process_group(os.getpid())  # the others store their work as they go
        os._exit(1)


if __name__ == "__main__":
    sys.exit(main())
