import json
import subprocess
import sys

import pytest

import resolvent as rv
from support import knapsack, market_split, storage


@pytest.fixture
def model(tmp_path):
    rv.write_problem(knapsack(), tmp_path / "model.mps")
    return tmp_path / "model.mps"


def test_solve_prints_json_and_writes_the_values(cli, model, solver, tmp_path):
    code, out, _ = cli("solve", model, "--solver", solver, "--json", "--out", tmp_path / "a.sol")
    assert (code, json.loads(out)["objective"], json.loads(out)["status"]) == (0, 26, "optimal")
    assert (tmp_path / "a.sol").read_text() == "=obj= 26.0\na 0.0\nb 1.0\nc 1.0\n"


@pytest.mark.slow
def test_the_exit_status_tells_the_outcome(cli, tmp_path):
    rv.write_problem(rv.Problem.from_arrays([1], [[1]], row_upper=-1), tmp_path / "none.lp")
    code, out, _ = cli("solve", tmp_path / "none.lp")
    assert code == 1 and "infeasible" in out
    rv.write_problem(market_split(), tmp_path / "hard.mps")
    limited = ("solve", tmp_path / "hard.mps", "--option", "limits/nodes=20")
    assert (cli(*limited)[0], cli(*limited, "--strict")[0]) == (0, 1)
    code, _, err = cli("solve", tmp_path / "missing.mps")
    assert code == 2 and "missing.mps" in err


def test_an_output_never_replaces_an_input(cli, model):
    before = model.read_text()
    for command in (("solve", model), ("train", model.parent), ("compare", model.parent)):
        code, _, err = cli(*command, "--out", model)
        assert code == 2 and "also an input" in err
    assert model.read_text() == before


@pytest.mark.slow
def test_train_then_compare(cli, tmp_path):
    for seed in range(4):
        rv.write_problem(storage(seed), tmp_path / f"{seed}.mps")
    policy, report = tmp_path / "a.policy", tmp_path / "a.report"
    code, out, _ = cli(
        "train", tmp_path, "--out", policy, "--method", "basis", "--solver", "highs", "--workers", 1
    )
    assert code == 0 and "basis: kept" in out
    code, out, _ = cli("compare", tmp_path, "--policy", policy, "--json", "--out", report)
    summaries = json.loads(out)["summaries"]
    assert code == 0
    assert [(s["solver"], s["policy"]) for s in summaries] == [("highs", "default"), ("highs", "a")]
    assert len(rv.Report.load(report).runs) == 8


def test_an_unknown_family_lists_the_known_ones(cli, tmp_path):
    code, _, err = cli("generate", "sudoku", tmp_path)
    assert code == 2 and "hydro" in err


@pytest.mark.slow
def test_help_loads_no_slow_library():
    script = (
        "import sys, resolvent.cli as c; c.build_app(); print({'numpy', 'rich'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
