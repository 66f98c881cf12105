import errno
import subprocess
import sys
import time

import pytest

import resolvent as rv
from patience import BUDGET, PATIENCE
from resolvent_dashboard.jobs import REPORT, File, Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import FILES, Comparison, Instances
from support import knapsack, market_split


@pytest.fixture
def runner(tmp_path):
    with Runner(tmp_path / "kept") as runner:
        yield runner


def model_file(problem, path):
    rv.write_problem(problem, path)
    return File(path.name, path.read_bytes())


def compare(runner, *models):
    instances = Instances(source=FILES, count=len(models))
    task = Comparison(instances=instances, policies=["no-learning"], time_limit=BUDGET)
    return runner.submit("compare", "test", task, {"models": models})


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(job):
    wait_until(lambda: not Job.load(job.folder).is_active)
    return Job.load(job.folder)


def instances_of(job):
    return {run.instance for run in rv.Report.load(job.folder / REPORT).runs}


@pytest.mark.slow
def test_a_crash_or_a_stop_loses_no_finished_work_and_jobs_take_turns(runner, tmp_path):
    easy = model_file(knapsack(), tmp_path / "easy.mps")
    hard = model_file(market_split(), tmp_path / "hard.mps")
    crashed, dropped, stopped = (compare(runner, easy, hard) for _ in range(3))

    wait_until((crashed.folder / REPORT).exists)
    assert [job.state for job in runner.jobs()] == ["running", "waiting", "waiting"]
    runner.stop(dropped)
    runner.remove(dropped)
    runner.remove(crashed)  # not while it runs
    runner.prepare().kill()
    assert "ended unexpectedly" in ended(crashed).message

    wait_until((stopped.folder / REPORT).exists)
    runner.stop(stopped)
    ended(stopped)
    assert [job.state for job in runner.jobs()] == ["failed", "stopped"]
    assert instances_of(crashed) == instances_of(stopped) == {"easy"}


@pytest.mark.slow
def test_a_full_disk_fails_a_job_with_a_message_and_the_queue_goes_on(
    runner, tmp_path, monkeypatch
):
    easy, save = model_file(knapsack(), tmp_path / "easy.mps"), Job.save

    def save_once(job, **changes):
        if changes:
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(job)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "save", save_once)
        job = compare(runner, easy)
        wait_until(lambda: not runner.current(job).is_active)
    assert [(j.state, j.message) for j in runner.jobs()] == [("failed", "No space left on device")]
    runner.remove(job)
    assert not job.folder.exists() and ended(compare(runner, easy)).state == "done"


@pytest.mark.slow
def test_a_bad_model_gets_the_command_lines_message(runner, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my model.mps").write_bytes(b"ROWS\n X oops\n")
    job = ended(compare(runner, File("my model.mps", b"ROWS\n X oops\n")))
    assert cli("solve", "my model.mps") == (2, "", f"error: {job.message}\n")


def test_an_upload_stays_inside_its_job_and_beside_its_namesake(runner):
    names = ["../../a.mps", r"C:\models\a.mps", "/a.mps"]
    job = runner.submit("compare", "", None, {"models": [File(n, n.encode()) for n in names]})
    assert job.files() == {"models": [File("a.mps", name.encode()) for name in names]}
    with pytest.raises(rv.InputError, match="cannot keep"):
        runner.submit("compare", "", None, {"models": [File("a" * 300, b"")]})
    assert list(runner.folder.glob("2*")) == [job.folder]


def test_a_folder_has_one_dashboard_and_outlives_it(tmp_path):
    with Runner(tmp_path) as first:
        with pytest.raises(rv.InputError, match="another dashboard"):
            Runner(tmp_path)
        cut_off = first.submit("compare", "cut off", None, {})
    cut_off.save(state="running")
    (first.folder / "stray").mkdir()
    with Runner(tmp_path) as second:
        assert [(job.title, job.state) for job in second.jobs()] == [("cut off", "stopped")]
    assert first.folder.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_the_command_loads_no_streamlit_until_it_runs_and_names_a_missing_extra():
    script = (
        "import sys; sys.modules['streamlit'] = None; "
        "from resolvent.cli import main; main(['dashboard', '--no-browser'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[dashboard]"' in done.stderr
