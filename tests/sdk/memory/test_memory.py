import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyomo.environ as pyo
import pytest

import resolvent as rv
import resolvent.plugin
from daily import depots, lots, orders, unnamed
from patience import BUDGET, PATIENCE
from resolvent.memory import entries, folder, learning
from resolvent.memory.strategy import Strategy, strategies
from resolvent.presolve.standard import standard_form
from resolvent.reuse.experience import Experience
from support import ROOT, brute_force, knapsack, random_milp


def small(day):
    return depots(day, 3, 4)


def filled(path, days=3, family=small):
    for day in range(days):
        rv.solve(family(day), memory=path)
    return path


def counts(path):
    return [(family.solves, family.models) for family in rv.Memory(path).summary().families]


def test_a_memory_is_made_on_first_use_and_keeps_each_model(tmp_path):
    path = tmp_path / "deep" / "depots.memory"
    result = rv.solve(knapsack(), memory=path)
    assert (result.status, result.objective) == ("optimal", 26)
    assert result.seconds >= sum(result.stages.values()) > result.stages["memory"] > 0
    marker = json.loads((path / "memory.json").read_text())
    assert marker == {"format": "resolvent-memory", "version": 1, "limit_mb": 256}
    (kept,) = rv.Memory(path).models()
    assert (kept.fingerprint, kept.names) == (knapsack().fingerprint, knapsack().names)


def test_families_are_kept_apart_even_without_names(tmp_path):
    for day in range(2):
        for problem in (small(day), orders(day), unnamed(small(day)), unnamed(lots(day, 1, 5))):
            rv.solve(problem, memory=tmp_path)
    rv.solve(rv.relax(small(0)), memory=tmp_path)
    assert counts(tmp_path) == [(2, 2)] * 4 + [(1, 1)]
    assert [problem.name for problem in rv.Memory(tmp_path).models(2)] == ["orders_0", "orders_1"]
    with pytest.raises(rv.InputError, match="no family 9; its numbers are 1, 2"):
        rv.Memory(tmp_path).models(9)


@pytest.mark.parametrize("seed", range(30))
def test_any_model_gets_its_right_answer_from_one_shared_memory(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(learning, "_TOO_QUICK", 0.0)
    for problem in (random_milp(seed), random_milp(seed + 100), random_milp(seed)):
        result, best = rv.solve(problem, memory=tmp_path, gap=0), brute_force(problem)
        assert result.status == ("infeasible" if best is None else "optimal")
        assert best is None or result.objective == pytest.approx(best, abs=1e-5)


def test_models_without_rows_or_variables_are_kept_too(tmp_path):
    for cost in ([], [], [1.0], [2.0]):
        assert rv.solve(rv.Problem.from_arrays(cost, offset=3), memory=tmp_path).objective == 3


@pytest.mark.slow
@pytest.mark.parametrize("family", [depots, orders, lots])
@pytest.mark.parametrize("seed", range(4))
def test_a_hostile_memory_cannot_change_an_answer(tmp_path, monkeypatch, family, seed):
    """Its arrays are noise of every size, and it is made to use each part."""
    rng = np.random.default_rng(seed)
    (state,) = filled(tmp_path, 1, family).glob("*/state-*")
    ledger, known = entries.read_ledger(state, 2**30), entries.read_experience(state, 2**30)
    arrays = known.to_arrays()
    for key in ("columns_lines", "rows_lines", "columns_data", "rows_data"):
        values = [0, 0, 1, 1, -1, 0.5, 7, -1e9, 3e38, np.inf, np.nan][: 4 + 3 * seed]
        arrays[key] = rng.choice(values, arrays[key].shape).astype("f4")
    today = family(1)
    possible = strategies(standard_form(today), known.matched(today), ["scip", "highs"], True)
    everything = {"points": "search", "heuristics": False, "lazy_rows": True, "path_cuts": True}
    forced = [
        Strategy("scip", "no cuts", pseudocosts=True, **everything),
        Strategy("highs", blocks=True, ladder=True, basis=True, **everything),
        *(possible[k] for k in rng.choice(len(possible), 2)),
    ]
    best = rv.solve(today, gap=0).objective
    for strategy in forced:
        shutil.rmtree(state.parent)
        state.parent.mkdir()
        entries.write_state(state, ledger, Experience.from_arrays(arrays))
        monkeypatch.setattr(learning, "leader_of", lambda *_, chosen=strategy: chosen)
        result = rv.solve(today, memory=tmp_path, gap=0)
        assert (result.status, result.objective) == ("optimal", pytest.approx(best))
        assert result.bound <= best + 1e-6


def cut_short(content):
    return content[: len(content) // 2]


def flipped(content):
    middle = content.index(b"columns_lines.npy") + 200
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [cut_short, flipped, lambda content: b""])
def test_a_damaged_state_is_set_aside_and_costs_one_solve(tmp_path, damage):
    state = filled(tmp_path) / "family-1" / "state-000003.npz"
    state.write_bytes(damaged := damage(state.read_bytes()))
    with pytest.warns(UserWarning, match=r"state-000003\.npz is damaged .* set aside"):
        assert rv.solve(small(3), memory=tmp_path).status == "optimal"
    assert (tmp_path / "damaged" / "family-1-state-000003.npz").read_bytes() == damaged
    assert counts(tmp_path) == [(3, 4)]


def test_the_models_outlive_the_loss_of_every_state(tmp_path):
    for state in filled(tmp_path).glob("*/state-*"):
        state.unlink()
    assert counts(tmp_path) == [(0, 3)] and "3 models" in str(rv.Memory(tmp_path).summary())
    rv.solve(small(3), memory=tmp_path)
    assert [problem.name[-1] for problem in rv.Memory(tmp_path).models()] == [*"0123"]


def test_a_limit_that_is_lowered_is_kept_at_once(tmp_path):
    with pytest.warns(UserWarning, match="too large"):
        rv.solve(small(3), memory=rv.Memory(filled(tmp_path), 0.002))
    assert rv.Memory(tmp_path).summary().size_mb <= 0.002


def test_a_pickle_is_never_loaded(tmp_path):
    state = filled(tmp_path, 1) / "family-1" / "state-000001.npz"
    np.savez(state, **dict(np.load(state)) | {"rows_lines": np.array([print], object)})
    with pytest.warns(UserWarning, match="damaged .*pickle"):
        rv.solve(small(1), memory=tmp_path)


def test_a_damaged_model_or_marker_is_set_aside(tmp_path):
    (filled(tmp_path) / "family-1" / "model-000002.npz").write_text("oops")
    with pytest.warns(UserWarning, match=r"model-000002\.npz is damaged"):
        assert [problem.name for problem in rv.Memory(tmp_path).models()] == [
            "depots_0",
            "depots_2",
        ]
    (tmp_path / "memory.json").write_text('{"format": "resolv')
    with pytest.warns(UserWarning, match="memory.json is damaged"):
        rv.solve(small(3), memory=tmp_path)
    assert counts(tmp_path) == [(4, 3)]


def test_what_is_not_a_memory_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path, message in ((tmp_path, "holds other files"), (tmp_path / "notes.txt", "is a file")):
        with pytest.raises(rv.InputError, match=message):
            rv.solve(knapsack(), memory=path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with pytest.raises(rv.InputError, match="cannot use"):
        rv.solve(knapsack(), memory=tmp_path / ("x" * 300))
    for bad in (True, "", 3):
        with pytest.raises(rv.InputError, match="a memory is"):
            rv.solve(knapsack(), memory=bad)
    with pytest.raises(rv.InputError, match="limit_mb"):
        rv.Memory(tmp_path, limit_mb=0)


def test_a_memory_from_a_later_release_is_refused(tmp_path):
    (filled(tmp_path, 1) / "memory.json").write_text('{"format":"resolvent-memory","version":2}')
    with pytest.raises(rv.InputError, match=r"version 2.*upgrade"):
        rv.solve(small(1), memory=tmp_path)


def test_it_stays_within_its_limit_by_forgetting_old_models(tmp_path):
    rv.solve(small(0), memory=rv.Memory(tmp_path, limit_mb=0.05))
    (tmp_path / "family-1" / "mine.txt").write_text("x" * 99)
    for day in range(1, 12):
        rv.solve(small(day), memory=tmp_path)
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        assert sum(path.stat().st_size for path in files) <= 0.05 * 2**20 + 99
    ((solves, models),) = counts(tmp_path)
    assert solves == 12 > models > 1 and rv.Memory(tmp_path).models()[-1].name == "depots_11"
    assert (tmp_path / "family-1" / "mine.txt").exists()


def test_the_family_that_was_longest_unused_makes_room(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FAMILIES", 2)
    for problem in (small(0), knapsack(), small(1), lots(0, 1, 4)):
        rv.solve(problem, memory=tmp_path)
    assert [family.number for family in rv.Memory(tmp_path).summary().families] == [1, 3]


def test_a_solve_that_cannot_be_kept_still_gives_its_answer(tmp_path, monkeypatch):
    with pytest.warns(UserWarning, match="did not keep this solve: .* too large for its limit"):
        assert rv.solve(depots(0), memory=rv.Memory(tmp_path / "a", 0.001)).status == "optimal"

    def full(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    filled(tmp_path / "b")
    monkeypatch.setattr(np, "savez", full)
    with pytest.warns(UserWarning, match="No space left"):
        assert rv.solve(small(3), memory=tmp_path / "b").status == "optimal"
    assert counts(tmp_path / "b") == [(3, 3)]


def in_a_process(path, code):
    head = f"import os, sys, resolvent as rv\nfrom daily import depots\npath = {str(path)!r}\n"
    return subprocess.run([sys.executable, "-c", head + code], cwd=ROOT / "tests", timeout=PATIENCE)


@pytest.mark.slow
def test_two_processes_lose_none_of_each_others_solves(tmp_path):
    code = "for day in range(15): rv.solve(depots(day, 3, 4), memory=path)"
    with ThreadPoolExecutor(2) as pool:
        ends = list(pool.map(in_a_process, [tmp_path] * 2, [code] * 2))
    assert [end.returncode for end in ends] == [0, 0] and counts(tmp_path) == [(30, 30)]


@pytest.mark.slow
@pytest.mark.parametrize("written", [0, 1])
def test_a_kill_while_writing_loses_that_solve_alone(tmp_path, written):
    code = f"""
import pathlib
replace, left = pathlib.Path.replace, [None] * {written}
pathlib.Path.replace = lambda *paths: (left.pop(), replace(*paths)) if left else os._exit(9)
rv.solve(depots(3, 3, 4), memory=path)"""
    assert in_a_process(filled(tmp_path), code).returncode == 9
    assert list(tmp_path.glob("*/.*.npz"))
    rv.solve(small(4), memory=tmp_path)
    assert counts(tmp_path) == [(4, 4 + written)] and not list(tmp_path.glob("*/.*.npz"))


def test_a_solve_that_is_stopped_with_nothing_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "_TOO_QUICK", 0.0)
    result = rv.solve(depots(0), memory=tmp_path, stop=lambda: True)
    assert result.stop_reason == "stopped" and "trials" not in result.stages
    assert "no solves yet" in str(rv.Memory(tmp_path).summary())


def test_the_plug_in_takes_a_memory(tmp_path):
    m = pyo.ConcreteModel()
    m.x = pyo.Var(within=pyo.Integers, bounds=(0.5, 4))
    m.cost = pyo.Objective(expr=m.x)
    pyo.SolverFactory("resolvent", memory=tmp_path).solve(m)
    pyo.SolverFactory("resolvent").solve(m, memory=rv.Memory(tmp_path))
    pyo.SolverFactory("resolvent", memory=tmp_path).solve(m, memory=None)
    assert m.x.value == 1 and counts(tmp_path) == [(2, 2)]


def test_the_commands_fill_and_describe_a_memory(cli, tmp_path):
    for day in range(2):
        rv.write_problem(small(day), tmp_path / f"day{day}.mps")
        assert cli("solve", tmp_path / f"day{day}.mps", "--memory", tmp_path / "m")[0] == 0
    assert "2 solves and 2 models, the latest named day1" in cli("memory", tmp_path / "m")[1]
    described = json.loads(cli("memory", tmp_path / "m", "--json")[1])
    assert [solve["model"] for solve in described["families"][0]["history"]] == ["day0", "day1"]
    marker = tmp_path / "m" / "memory.json"
    assert cli("solve", tmp_path / "day0.mps", "--memory", marker.parent, "--out", marker)[0] == 2
    assert cli("compare", marker.parent, "--policy", "memory")[0] == 0
    assert cli("memory", tmp_path / "none")[0] == cli("memory", tmp_path)[0] == 2


def test_compare_starts_a_memory_empty_and_leaves_the_users_as_it_was(tmp_path):
    mine = rv.Memory(filled(tmp_path, 2))
    report = rv.compare(map(small, range(3)), ["memory", mine], progress=False)
    assert [s.policy for s in report.summaries] == ["default", "memory", "memory (2)"]
    assert all("memory" in s.stages for s in report.summaries[1:]) and not report.disagreements
    assert counts(tmp_path) == [(2, 2)]
    with pytest.raises(rv.InputError, match="cannot use workers"):
        rv.compare([small(0)], ["memory"], workers=2)


@pytest.mark.slow
def test_train_takes_a_memorys_models(cli, tmp_path):
    path = filled(tmp_path / "m", 4)
    rv.solve(knapsack(), memory=path)
    for given in (path, rv.Memory(path)):
        history = rv.train(given, "ladder", BUDGET, workers=1, progress=False).history
        assert (history.models, history.trained_on[:20]) == (4, "depots_0 to depots_3")
    assert "on 4 models" in cli("train", path, "--method", "ladder", "--out", tmp_path / "p")[1]


def test_a_policy_and_a_memory_work_together(tmp_path):
    result = rv.solve(replace(depots(0), name="=x"), policy="no-learning", memory=tmp_path)
    assert result.status == "optimal" and "dive" in result.stages


def test_a_memory_of_format_version_1_opens_whole(tmp_path):
    path = shutil.copytree(ROOT / "tests" / "stored" / "version_1.memory", tmp_path / "m")
    (family,) = rv.Memory(path).summary().families
    assert (family.solves, family.models) == (6, 6) and family.trials and family.strategy
    assert rv.Memory(path).models()[5].fingerprint == small(5).fingerprint
    known = entries.read_experience(path / "family-1" / "state-000006.npz", 2**30)
    assert known.matched(small(6)).points.shape == (6, 15)
    assert rv.solve(small(6), memory=path).status == "optimal" and counts(path) == [(7, 7)]
