import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import resolvent as rv
from branching_support import auction, bare
from patience import BUDGET, PATIENCE
from resolvent import pool as pool_module
from support import storage

pytestmark = pytest.mark.slow


def test_only_the_task_that_always_kills_its_process_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(pool_module, "_TIDYING_SECONDS", PATIENCE)

    def task(item):
        if item == "crash":
            while not (tmp_path / "waited").exists():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGKILL)
        if not (tmp_path / "waited").exists():  # so that the other worker's death finds it running
            (tmp_path / "waited").touch()
            time.sleep(PATIENCE)
        return item

    with rv.Pool(2) as pool, pytest.warns(UserWarning, match="task 1 is skipped") as warned:
        assert dict(pool.each(task, ["innocent", "crash", "next"])) == {0: "innocent", 2: "next"}
    assert len(warned) == 1
    assert "QueueFeederThread" not in [thread.name for thread in threading.enumerate()]


def test_workers_end_when_their_parent_is_killed():
    script = """import os, signal, resolvent as rv
list(rv.Pool(1).each(lambda parent: (os.kill(parent, 9), signal.pause()), [os.getpid()]))"""
    # This returns once every process that shares the output has gone.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert ended.returncode == -signal.SIGKILL


def test_workers_that_import_pyomo_leak_no_semaphore():
    script = """import importlib, resolvent as rv
with rv.Pool(1) as pool:
    list(pool.each(lambda name: importlib.import_module(name).__name__, ["pyomo.environ"]))"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A real scheduler on loopback, and a way to start workers that nothing restarts."""
    monkeypatch.setattr(pool_module, "_CONNECT_SECONDS", PATIENCE)
    with ExitStack() as stack:

        def dask(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def start_workers(count):
            from distributed import Client

            workers = [dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(count)]
            with Client(address, timeout=PATIENCE, set_as_default=False) as client:
                client.wait_for_workers(count, PATIENCE)
            return workers

        file = Path(tmp_path, "scheduler.json")
        scheduler = dask("scheduler", "--port", "0", "--scheduler-file", file)
        while scheduler.poll() is None and not (file.exists() and "}" in file.read_text()):
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield address, start_workers, scheduler


def test_a_cluster_loses_nothing_with_a_worker(cluster):
    address, start_workers, _ = cluster
    victim, _ = start_workers(2)
    models = [storage(seed, 48) for seed in range(8)]
    report = rv.compare(
        models, cluster=address, progress=False, on_progress=lambda report: victim.kill()
    )
    assert victim.wait() == -signal.SIGKILL and not report.interrupted and not report.disagreements
    assert [run.instance for run in report.runs[::2]] == [model.name for model in models]

    options = {"width": 8, "batch": 8, "updates": 10}
    models = [auction(seed) for seed in range(5)]
    terms = {"start_from": bare(None), "options": options, "cluster": address, "progress": False}
    policy = rv.train(models, "planbb", BUDGET, **terms)
    assert policy.history.curve[-1].steps == 10


def test_a_cluster_that_cannot_work_is_named(cluster, monkeypatch):
    address, _, scheduler = cluster
    monkeypatch.setattr(pool_module, "_FIRST_WORKER_SECONDS", 0.1)
    with pytest.raises(rv.InputError, match="has no workers"):
        rv.Pool(cluster=address)
    scheduler.kill()
    scheduler.wait()
    monkeypatch.setattr(pool_module, "_CONNECT_SECONDS", 0.5)
    with pytest.raises(rv.InputError, match="no Dask scheduler answers"):
        rv.Pool(cluster=address)
