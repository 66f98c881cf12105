"""What the package needs of its libraries, and their older releases silently lack."""

import os
import sys
import time

import pytest

import resolvent as rv


@pytest.mark.slow
def test_a_worker_that_grows_large_is_kept():
    def task(megabytes):
        sys.held = b"x" * megabytes * 2**20
        time.sleep(1.1)  # loky looks for a leak at most once a second
        return os.getpid()

    with rv.Pool(1) as pool:
        workers = {pid for _, pid in pool.each(task, [0, 400, 0])}
    assert len(workers) == 1


@pytest.mark.parametrize("command", ["solve", "estimate", "train", "compare", "generate"])
def test_a_missing_argument_is_named(cli, command):
    code, _, err = cli(command)
    assert code == 2 and "Missing argument" in err
