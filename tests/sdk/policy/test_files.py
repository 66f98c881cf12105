import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings

import resolvent as rv
from branching_support import general_integers, optimum
from faults import damaged
from resolvent.solvers import get_backend
from support import ROOT, storage

STORED = ROOT / "tests" / "stored" / "version_1.policy"


def altered(tmp_path, members=None, **manifest):
    with zipfile.ZipFile(STORED) as original:
        content = {name: original.read(name) for name in original.namelist()}
    content["manifest.json"] = json.dumps(json.loads(content["manifest.json"]) | manifest)
    with zipfile.ZipFile(tmp_path / "altered.policy", "w") as copy:
        for name, member in (content | (members or {})).items():
            copy.writestr(name, member)
    return tmp_path / "altered.policy"


@pytest.mark.filterwarnings("error")
def test_a_version_1_policy_opens_whole():
    policy = rv.Policy.load(STORED)
    assert (policy.solver, policy.history.method) == ("scip", "primal")
    assert policy.settings == {"presolving/maxrestarts": 0}
    result = rv.solve(storage(99), policy=policy)
    assert (result.status, result.unused) == ("optimal", ())
    assert "predict" in result.stages


def test_saving_and_loading_changes_nothing(tmp_path):
    policy = rv.Policy.load(STORED)
    policy.save(tmp_path / "copy.policy")
    copy = rv.Policy.load(tmp_path / "copy.policy")
    assert (copy.name, copy.fingerprint, copy.history) == (
        "copy",
        policy.fingerprint,
        policy.history,
    )


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"version": 99}, "version 99.*upgrade"),
        ({"format": "other"}, "not a resolvent-policy"),
        ({"settings": {"numerics/epsilon": 1e-3}}, "may not set 'numerics/epsilon'"),
        ({"settings": {"limits/gap": 0.5}}, "may not set"),
        ({"settings": {"lp/pricing": "/etc"}}, "not '/etc'"),
        ({"parts": {"conditioner": "os:system"}}, "not registered"),
        ({"ladder": {"dives": 10**9}}, "ladder.dives"),
    ],
)
def test_a_manifest_is_checked_on_load(tmp_path, manifest, message):
    with pytest.raises(rv.InputError, match=message):
        rv.Policy.load(altered(tmp_path, **manifest))


def test_a_pickle_is_never_loaded(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with pytest.raises(rv.InputError, match="damaged"):
        rv.Policy.load(altered(tmp_path, {"conditioner/scale.npy": pickled.getvalue()}))


@pytest.mark.parametrize("length", [0, 100, -30])
def test_a_truncated_file_is_refused(tmp_path, length):
    (tmp_path / "cut.policy").write_bytes(STORED.read_bytes()[:length])
    with pytest.raises(rv.InputError, match="damaged"):
        rv.Policy.load(tmp_path / "cut.policy")


def test_a_users_own_part_cannot_be_stored(tmp_path):
    with pytest.raises(rv.InputError, match="is code"):
        rv.Policy(conditioner=object()).save(tmp_path / "own.policy")


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(rv.InputError, match="no-learning"):
        rv.solve(storage(0), policy="nolearning")


@pytest.mark.slow
def test_the_solver_takes_every_allowed_setting(solver):
    problem = storage(0, steps=6)
    optimum = rv.solve(problem, solver).objective
    for name, values in get_backend(solver).tunable.items():
        for value in values:
            get_backend(solver).check_options({name: value})
        policy = rv.Policy(solver=solver, settings={name: values[-1]})
        assert rv.solve(problem, policy=policy).objective == pytest.approx(optimum, rel=2e-4)


@pytest.mark.slow
@pytest.mark.filterwarnings("error:the brancher failed")
def test_a_version_2_policy_and_report_open_whole():
    policy = rv.Policy.load(STORED.with_name("version_2.policy"))
    assert policy.branching.simulations == 4 and policy.history.curve[0].metric == "nodes"
    result = rv.solve(general_integers(0), policy=policy, gap=0)
    assert result.objective == pytest.approx(optimum(general_integers, 0))
    assert result.nodes > 1 and result.unused == ()
    report = rv.Report.load(STORED.with_name("version_2.report"))
    assert (report.version, report.lp_method) == (2, "ipm")
    assert report.runs[0].residuals[-1].gap < 1e-8


@pytest.mark.slow
@settings(max_examples=100)
@given(content=damaged(STORED.read_bytes()))
def test_a_damaged_policy_opens_whole_or_is_refused(tmp_path, content):
    (tmp_path / "damaged.policy").write_bytes(content)
    with contextlib.suppress(rv.InputError):
        assert (
            rv.Policy.load(tmp_path / "damaged.policy").fingerprint
            == rv.Policy.load(STORED).fingerprint
        )


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_a_version_3_policy_opens_whole():
    policy = rv.Policy.load(STORED.with_name("version_3.policy"))
    assert (policy.conditioner.beam, policy.bounder.relaxation) == (2, "knapsacks")
    problem = next(rv.generate("multiknapsack", scale=0.2))
    result = rv.solve(problem, policy=policy, gap=0)
    assert result.objective == rv.solve(problem, "highs", gap=0).objective
    assert result.unused == () and {"predict", "bound", "solver"} <= set(result.stages)
