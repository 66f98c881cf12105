"""Each fault gets a clear message, and nothing is lost."""

import contextlib
import gzip
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
from faults import damaged, full_disk
from resolvent.comparison import runner
from resolvent.io import reading
from resolvent.solvers import get_backend
from support import ROOT, knapsack

STORED = ROOT / "tests" / "stored"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models").mkdir()
    for name in "abc":
        rv.write_problem(knapsack(), tmp_path / "models" / f"{name}.mps")
    return tmp_path / "models"


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
def test_a_model_that_is_cut_anywhere_is_refused(tmp_path, suffix):
    rv.write_problem(knapsack(), path := tmp_path / f"a{suffix}")
    content = path.read_bytes().rstrip()
    for length in range(0, len(content), 3):
        path.write_bytes(content[:length])
        with pytest.raises(rv.InputError, match=path.name):
            rv.as_problem(path)


@pytest.mark.parametrize("name", ["z.mps", "z.lp", "z.uai", "z.mps.gz"])
@pytest.mark.parametrize("content", [b"", b"time,price\n2025-01-01,3\n", b"PK\3\4\xff\xfe\0"])
def test_every_command_names_an_empty_or_foreign_model(cli, folder, name, content):
    (folder / name).write_bytes(content)
    train = ("train", folder, "--out", folder / "new.policy")
    for command in (("solve", folder / name), ("compare", folder), train):
        code, _, err = cli(*command)
        assert code == 2 and err.startswith("error: ") and name in err


@pytest.mark.parametrize("wrong", ["version_2.report", "a.mps"])
def test_every_command_names_a_file_that_is_no_policy(cli, folder, wrong):
    path = (folder if wrong == "a.mps" else STORED) / wrong
    for command in (
        ("solve", folder / "b.mps", "--policy"),
        ("estimate", folder / "b.mps", "--policy"),
        ("compare", folder, "--policy"),
        ("train", folder, "--out", folder / "new.policy", "--from"),
        ("hydro", "schedule", "--days", 1, "--policy"),
    ):
        code, _, err = cli(*command, path)
        assert code == 2 and f"{wrong} is not a policy file" in err


@pytest.mark.parametrize("name", ["version_1.report", "version_2.report"])
@settings(max_examples=100)
@given(data=st.data())
def test_a_damaged_report_is_shown_or_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data.draw(damaged((STORED / name).read_bytes())))
    with contextlib.suppress(rv.InputError):
        assert "objectives" in str(rv.Report.load(tmp_path / name)).lower()


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "damaged"), ("[" * 10**5, "damaged"), ('{"format": "resolvent-report"}', "no format")],
    ids=["empty", "nested", "no version"],
)
def test_json_that_is_no_report_is_refused(tmp_path, text, message):
    (tmp_path / "a.report").write_text(text)
    with pytest.raises(rv.InputError, match=message):
        rv.Report.load(tmp_path / "a.report")


@pytest.mark.parametrize("name", ["a.mps", "a.mps.gz"])
def test_a_file_past_its_limit_is_never_held_in_memory(tmp_path, monkeypatch, name):
    monkeypatch.setattr(reading, "LIMIT_MB", 16)
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(b" " * 2**20) * 17)
    tracemalloc.start()
    try:
        with pytest.raises(rv.InputError, match="limit of 16 MB"):
            rv.as_problem(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["old.policy", "old.report", "old.mps"])
def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, name):
    save = {
        "old.policy": rv.Policy.load(STORED / "version_1.policy").save,
        "old.report": rv.Report.load(STORED / "version_1.report").save,
        "old.mps": lambda path: rv.write_problem(knapsack(), path),
    }[name]
    (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match=f"cannot write .*{name}"), full_disk():
        save(tmp_path / name)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.slow
def test_a_kill_while_writing_leaves_the_old_file(tmp_path):
    script = """import os, resolvent.storage as storage
with storage.replacing("kept") as draft:
    draft.write_text("ha")
    os.kill(os.getpid(), 9)"""
    (tmp_path / "kept").write_text("old")
    assert subprocess.call([sys.executable, "-c", script], cwd=tmp_path) == -signal.SIGKILL
    assert (tmp_path / "kept").read_text() == "old"


@pytest.mark.parametrize("ending", [KeyboardInterrupt, MemoryError])
def test_a_comparison_that_is_cut_off_keeps_its_runs_and_the_old_report(
    cli, folder, tmp_path, monkeypatch, ending
):
    def cut_off(problem, *arguments, **terms):
        if problem.name == "c":
            raise ending
        return rv.solve(problem, *arguments, **terms)

    out, unfinished = tmp_path / "a.report", tmp_path / "a.report.partial"
    out.write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(runner, "solve", cut_off)
        code, _, err = cli("compare", folder, "--out", out)
    expected = (130, unfinished.name) if ending is KeyboardInterrupt else (2, "out of memory")
    assert code == expected[0] and expected[1] in err and out.read_text() == "old"
    assert {run.instance for run in rv.Report.load(unfinished).runs} == {"a", "b"}
    assert cli("compare", folder, "--out", out)[0] == 0
    assert len(rv.Report.load(out).runs) == 6 and not unfinished.exists()


def test_ctrl_c_in_training_says_how_to_go_on(cli, folder, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(rv.Pool, "each", interrupted)
    (out := folder / "old.policy").write_text("old")
    code, _, err = cli("train", folder, "--out", out, "--method", "primal")
    assert (code, out.read_text()) == (130, "old") and "the same command resumes" in err


def test_an_input_is_known_under_another_name(cli, folder, tmp_path):
    (tmp_path / "link").symlink_to(folder / "a.mps")
    policy = tmp_path / "a.policy"
    policy.write_bytes((STORED / "version_1.policy").read_bytes())
    for command in (
        ("solve", folder / "a.mps", "--out", tmp_path / "link"),
        ("solve", folder / "a.mps", "--policy", policy, "--out", policy),
        ("compare", folder, "--policy", policy, "--out", folder / ".." / "a.policy"),
        ("train", folder, "--from", policy, "--out", policy),
    ):
        code, _, err = cli(*command)
        assert code == 2 and "also an input" in err


def test_generate_names_a_folder_that_is_a_file(cli, folder):
    code, _, err = cli("generate", "knapsack", folder / "a.mps")
    assert (code, err) == (2, f"error: {folder / 'a.mps'}: File exists\n")


@pytest.fixture
def sloppy_solvers(monkeypatch):
    """Every solver answers with all ones, which overfills the knapsack."""

    def sloppy(honest, job):
        outcome = honest(replace(job, on_point=lambda point: None))
        return replace(outcome, point=np.ones(job.problem.shape[1]))

    for backend in map(get_backend, ("scip", "highs")):
        monkeypatch.setattr(backend, "solve", partial(sloppy, backend.solve))


def test_branching_finds_the_optimum_behind_a_point_that_breaks_a_row(solver, sloppy_solvers):
    result = rv.solve(knapsack(), solver)
    assert (result.status, result.values) == ("optimal", {"a": 0, "b": 1, "c": 1})


def test_a_point_that_cannot_be_repaired_is_never_given_out(cli, folder, solver, sloppy_solvers):
    (out := folder / "old.sol").write_text("old")
    code, text, _ = cli("solve", folder / "a.mps", "--relax", "--solver", solver, "--out", out)
    assert (code, out.read_text()) == (1, "old") and "no_solution (numerical)" in text


@pytest.mark.parametrize("seed", range(12))
def test_a_badly_scaled_model_is_solved_with_a_point_that_holds(solver, seed):
    rng = np.random.default_rng(seed)
    rows, columns = 10.0 ** rng.integers(-5, 6, (6, 1)), 10.0 ** rng.integers(-4, 5, 10)
    whole = np.arange(10) < 5
    columns[whole] = 1
    matrix, known = rng.normal(size=(6, 10)) * rows * columns, rng.integers(0, 4, 10) / columns
    cost, sides = rng.normal(size=10) * columns, matrix @ known
    lower = np.where(np.arange(6) < 3, sides, -np.inf)
    problem = rv.Problem.from_arrays(cost, matrix, lower, sides, 0, 3 / columns, whole)
    result = rv.solve(problem, solver)
    assert result.status == "optimal"
    assert result.objective <= cost @ known + 1e-3
    point = np.array(list(result.values.values()))
    slack = 1e-6 * np.maximum(1, abs(matrix) @ point)
    assert np.all((lower - slack <= matrix @ point) & (matrix @ point <= sides + slack))
