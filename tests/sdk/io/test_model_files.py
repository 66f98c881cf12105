import gzip

import pytest

import resolvent as rv
from faults import full_disk
from resolvent.io import reading
from resolvent.io.sources import model_files
from resolvent.storage import write_bytes
from support import brute_force, knapsack, random_milp

MPS = """NAME tiny
ROWS
 N cost
 L limit
COLUMNS
 x cost 1 limit 1
 y cost 2 limit 1
RHS
 RHS limit 4
BOUNDS
 UP B y 3
ENDATA
"""


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".mps", ".lp"])
def test_a_written_model_has_the_same_optimum(tmp_path, suffix):
    for seed in range(40):
        problem, path = random_milp(seed), tmp_path / f"model{suffix}"
        rv.write_problem(problem, path)
        result = rv.solve(path, "highs", gap=0)
        assert result.objective == pytest.approx(brute_force(problem), abs=1e-5), seed


@pytest.mark.parametrize("suffix", [".mps.gz", ".LP.GZ", ".mps.bz2", ".lp.xz", ".mps.zip"])
def test_a_packed_model_is_written_listed_and_read(tmp_path, suffix):
    rv.write_problem(knapsack(), path := tmp_path / f"day.1{suffix}")
    (tmp_path / "notes.zip").touch()
    assert model_files(tmp_path) == [path]
    problem = rv.as_problem(path)
    assert (problem.name, problem.fingerprint) == ("day.1", knapsack().fingerprint)


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
def test_tiny_coefficients_and_empty_bounds_are_written(tmp_path, suffix):
    matrix = [[1e-13, -2.5e-200, 1]]
    bounds = {"upper": [-3, -3, 2], "integer": [False, True, False]}
    problem = rv.Problem.from_arrays([1, 1 / 3, 2], matrix, row_upper=4, **bounds)
    rv.write_problem(problem, tmp_path / f"model{suffix}")
    assert rv.as_problem(tmp_path / f"model{suffix}").fingerprint == problem.fingerprint


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_model_from_another_system_keeps_its_names(tmp_path, encoding, line_end):
    text = "* Coût, en €\n" + MPS.replace(" y ", " été\xa0") + "\x1a"
    (tmp_path / "model.mps").write_text(text, encoding, newline=line_end)
    assert rv.as_problem(tmp_path / "model.mps").names == ("x", "été")


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
def test_names_that_a_format_forbids_are_changed_and_stay_distinct(tmp_path, suffix):
    names = ["x[a b]", "x[a_b]", "end", "1st", "é", "flow(a,1)"]
    problem = rv.Problem.from_arrays(range(1, 7), [[1] * 6], 1, lower=1, names=names)
    rv.write_problem(problem, tmp_path / f"model{suffix}")
    result = rv.solve(tmp_path / f"model{suffix}")
    assert (result.objective, len(result.values), result.values["flow(a,1)"]) == (21, 6, 1)


@pytest.mark.parametrize(
    "text",
    [
        MPS.replace("ROWS", "OBJSENSE\n    MAX\nROWS"),
        MPS.replace("ROWS", "OBJSENSE MAXIMIZE\nROWS"),
        "*SENSE:Maximize\n" + MPS,
        "\ufeff" + MPS.replace("ROWS", "OBJSENSE MAX\nROWS").replace("\n", "\r\n"),
    ],
)
def test_every_way_to_say_maximise_is_heard(tmp_path, text):
    (tmp_path / "model.mps").write_bytes(text.encode())
    assert rv.solve(tmp_path / "model.mps").objective == 7


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mps", b"", "a.mps"),
        ("a.mps", MPS[:60].encode(), "cut short"),
        ("a.mps", MPS.replace("cost 2", "cost nan").encode(), '"nan" in place of a number'),
        ("a.mps", MPS.replace("cost 2", "cost 7_5").encode(), '"7_5" in place of a number'),
        ("a.lp", b"Maximize\n 2 (x + y)\nSubject To\n x <= 4\nEnd\n", "multiply them out"),
        ("a.mps", MPS.replace("2 limit", "2 other").encode(), '"other"'),
        ("a.mps", MPS.replace("ENDATA", "SOS\n S1 SOS s 1\n x 1\nENDATA").encode(), "SOS"),
        ("a.mps", MPS.replace("ENDATA", "QUADOBJ\n x x 1\nENDATA").encode(), "quadratic"),
        ("a.lp", b"max\n x\nst\n r: x + 1 <= 4\nend\n", "constant on the left.*line 4"),
        ("a.lp", b"max\n x\nst\n r: x <=", "line 4"),
        ("a.mps.gz", gzip.compress(MPS.encode(), mtime=0)[:-20], "cannot read"),
        ("a.txt", MPS.encode(), "must end in"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rv.InputError, match=message):
        rv.as_problem(tmp_path / name)


def test_the_size_limit_applies_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "LIMIT_MB", 1)
    (tmp_path / "a.mps.gz").write_bytes(gzip.compress(b" " * 3_000_000))
    with pytest.raises(rv.InputError, match="limit of 1 MB"):
        rv.as_problem(tmp_path / "a.mps.gz")


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zip"])
def test_a_failed_write_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match=f"cannot write .*{name}"), full_disk():
        write_bytes(tmp_path / name, MPS.encode())
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]
