import contextlib
import csv
import gzip
import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
from resolvent.io.sources import each_problem
from resolvent.storage import write_bytes
from support import SHARED, needs_shared

PAIR = "MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n\n2\n0.4 0.6\n\n6\n0.1 0.2 0.7\n0 0.9 0.1\n"


@pytest.fixture
def model(tmp_path):
    (tmp_path / "pair.uai").write_text(PAIR)
    return tmp_path / "pair.uai"


def explanation(query):
    return rv.assignment(rv.solve(query, "highs"))


@pytest.mark.parametrize("seed", range(40))
def test_a_query_agrees_with_brute_force(model, seed):
    rng = np.random.default_rng(seed)
    states = rng.integers(1, 4, 5)
    scopes = [rng.permutation(5)[: rng.integers(0, 5)] for _ in range(rng.integers(0, 7))]
    tables = [rng.uniform(-0.4, 3, states[scope]).clip(0) for scope in scopes]
    numbers = [[5], states, [len(scopes)], *([len(s), *s] for s in scopes)]
    numbers += [[table.size, *table.flat] for table in tables]
    model.write_text("MARKOV " + " ".join(map(str, itertools.chain(*numbers))))
    evidence = {v: rng.integers(states[v]) for v in rng.permutation(5)[: seed % 3]}

    def value(point):
        agrees = all(point[v] == state for v, state in evidence.items())
        entries = (t[tuple(point[v] for v in s)] for s, t in zip(scopes, tables, strict=True))
        return agrees * math.prod(entries)

    best = max(map(value, itertools.product(*map(range, states))))
    result = rv.solve(rv.read_uai(model, evidence), ("scip", "highs")[seed % 2], gap=0)
    if best:
        assert result.objective == pytest.approx(math.log(best), abs=1e-6)
        assert value(rv.assignment(result)) == pytest.approx(best)
    else:
        assert result.status == "infeasible"


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("name", ["water", "Grids_12", "Promedus_24"])
def test_published_models_have_their_values(name):
    with (SHARED / "instances/answers.csv").open() as file:
        answers = {row["file"]: row["objective"] for row in csv.DictReader(file)}
    result = rv.solve(SHARED / f"instances/uai/{name}.uai", gap=0)
    assert result.status == "optimal"
    assert result.objective == pytest.approx(float(answers[f"uai/{name}.uai"]), abs=1e-5)


def test_evidence_changes_only_bounds(model):
    free, observed = rv.read_uai(model), rv.read_uai(model, {0: 1, 1: 0})
    assert free.names == observed.names and (free.matrix != observed.matrix).nnz == 0
    assert (free.shape[1], free.integer.sum()) == (5 + 5, 5)  # the zero entry has no column
    assert rv.solve(observed).status == "infeasible"


@pytest.mark.parametrize("text", ["1 1 2", "1\n1 2\n", "1\n1 1 2\n", "2 1 2 0 0", "2\n1 2\n0 0"])
def test_both_evidence_layouts_are_read(model, tmp_path, text):
    (tmp_path / "seen").write_text(text)
    assert explanation(rv.read_uai(model, tmp_path / "seen")) == {0: 0, 1: 2}


def test_a_folder_has_one_query_for_each_evidence_file(model, tmp_path):
    (tmp_path / "alone.uai.gz").write_bytes(gzip.compress(PAIR.encode()))
    (tmp_path / "pair.uai.evid").write_text("1 1 2")
    (tmp_path / "pair.2.evid").write_text("1 1 0")
    found = {query.name: explanation(query) for query in each_problem(tmp_path)}
    assert found == {"alone": {0: 1, 1: 1}, "pair": {0: 0, 1: 2}, "pair.2": {0: 0, 1: 0}}
    assert explanation(model) == found["pair"]
    assert explanation(rv.read_uai(model, {})) == found["alone"]
    model.unlink()
    with pytest.raises(rv.InputError, match=r"its model pair\.uai is not beside it"):
        list(each_problem(tmp_path))


def test_a_model_and_its_evidence_may_be_packed(tmp_path):
    write_bytes(tmp_path / "pair.uai.xz", PAIR.encode("utf-16"))
    write_bytes(tmp_path / "pair.uai.evid.zip", b"1 1 2")
    write_bytes(tmp_path / "pair.2.evid.bz2", b"1 1 0")
    found = {query.name: explanation(query) for query in each_problem(tmp_path)}
    assert found == {"pair": {0: 0, 1: 2}, "pair.2": {0: 0, 1: 0}}
    assert explanation(tmp_path / "pair.uai.xz") == found["pair"]


def test_the_command_prints_the_assignment_and_keeps_its_inputs(cli, model, tmp_path):
    seen = tmp_path / "pair.1.evid"
    seen.write_text("1 1 2")
    assert "assignment 0=1 1=1" in cli("solve", model)[1]
    answer = json.loads(cli("solve", model, "--evidence", seen, "--json")[1])
    assert answer["assignment"] == {"0": 0, "1": 2}
    assert answer["objective"] == pytest.approx(math.log(0.28))
    assert "also an input" in cli("solve", model, "--evidence", seen, "--out", seen)[2]
    assert "also an input" in cli("compare", tmp_path, "--out", model)[2]
    seen.write_text("2 0 1 1 0")
    code, out, _ = cli("solve", seen, "--json")
    assert (code, json.loads(out)["assignment"]) == (1, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must begin with MARKOV"),
        (PAIR[:-9], "cut short.*table of factor 1"),
        (PAIR + "7", "line 14: expected the end of the file, not '7'"),
        (PAIR.replace("0.4", "0,4"), "line 9: expected a number.*'0,4'"),
        (PAIR.replace("0.4", "-0.4"), "line 9: expected a number, zero or more"),
        (PAIR.replace("2 0 1", "2 0 2"), "line 6: expected a whole number from 0 to 1"),
        (PAIR.replace("2 0 1", "2 1 1"), "twice"),
        (PAIR.replace("\n6\n", "\n5\n"), "line 11: expected 6 for the size"),
        ("MARKOV 3 1000 1000 1000 1 3 0 1 2", "limit of 5,000,000"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(model, text, message):
    model.write_text(text)
    with pytest.raises(rv.InputError, match=message):
        rv.as_problem(model)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("2 0 1", "cut short"),
        ("1 2 0", "evid: the evidence names the variable 2"),
        ("1 0 2", "variable 0 the state 2"),
        ("2 0 1 0 0", "two different states"),
        ("2\n1 1 1\n0\n", "holds 2 queries"),
    ],
)
def test_bad_evidence_is_refused_with_its_cause(model, text, message):
    model.with_suffix(".uai.evid").write_text(text)
    with pytest.raises(rv.InputError, match=message):
        rv.as_problem(model)


WORDS = st.sampled_from(
    ["", "0", "1", "2", "3", "1.5", "-1", "nan", "1e999", "1e30", "#", "é", "\n"]
)


@pytest.mark.slow
@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, 19), WORDS, max_size=3), st.lists(WORDS, max_size=6))
def test_damaged_files_are_read_or_refused(model, changes, evidence):
    words = [changes.get(k, word) for k, word in enumerate(PAIR.split())]
    model.write_text(" ".join(words), encoding="utf-8")
    model.with_suffix(".uai.evid").write_text(" ".join(evidence), encoding="utf-8")
    with contextlib.suppress(rv.InputError):
        assert np.isfinite(rv.as_problem(model).cost).all()


def test_grid_queries_share_a_network_and_survive_a_file(tmp_path):
    a, b = rv.generate("grid", 2, scale=0.3)
    assert np.array_equal(a.cost, b.cost) and not np.array_equal(a.lower, b.lower)
    rv.write_problem(a, tmp_path / "a.lp")
    assert explanation(tmp_path / "a.lp") == explanation(a)
    with pytest.raises(rv.InputError, match="not the whole-number solution of an MPE query"):
        explanation(rv.Problem.from_arrays([1]))
