"""Running a call that cannot be interrupted in a process of its own, which can be killed."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import TypeVar

Answer = TypeVar("Answer")

_POLL_SECONDS = 0.05


def call_until(call: Callable[[], Answer], must_stop: Callable[[], bool]) -> Answer | None:
    """The call's answer, or None if it had to stop or its process died."""
    with TemporaryFile() as request, TemporaryFile() as reply:
        pickle.dump(call, request)
        request.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, stdin=request, stdout=reply) as process:
            while process.poll() is None and not must_stop():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            process.kill()
        reply.seek(0)
        return None if process.returncode else pickle.load(reply)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
