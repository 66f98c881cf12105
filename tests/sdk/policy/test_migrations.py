import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

import resolvent as rv
from resolvent.branching.observation import Observation
from support import ROOT

pytestmark = pytest.mark.slow

STORED = ROOT / "tests" / "stored"
# One observation, and what release 0.4.0 made of it with each stored policy.
ANSWERS = dict(np.load(STORED / "planbb_answers.npz"))
OBSERVATION = Observation(*(ANSWERS[name] for name in Observation._fields))._replace(
    matrix=csr_array(ANSWERS["matrix"])
)


def assert_answers_as_before(agent, name):
    node = SimpleNamespace(options=rv.Branching())
    plan = agent.plan(node, OBSERVATION, agent.predict(OBSERVATION), 12)
    visits = {action: count for action, count in enumerate(ANSWERS[f"{name}.visits"]) if count}
    assert agent.score_observation(OBSERVATION) == pytest.approx(
        ANSWERS[f"{name}.scores"], abs=1e-6
    )
    assert (plan.action, plan.visits) == (ANSWERS[f"{name}.action"], visits)
    assert plan.size == pytest.approx(ANSWERS[f"{name}.size"], rel=1e-5)
    assert plan.logits == pytest.approx(ANSWERS[f"{name}.logits"], abs=1e-3)


@pytest.mark.parametrize("name", ["version_2", "version_3_planbb_early", "version_3_planbb"])
def test_an_earlier_planbb_policy_scores_and_plans_as_it_did(name, tmp_path):
    policy = rv.Policy.load(STORED / f"{name}.policy")
    assert_answers_as_before(policy.brancher, name)
    policy.save(tmp_path / "again.policy")
    assert rv.Policy.load(tmp_path / "again.policy").fingerprint == policy.fingerprint


def test_a_version_4_policy_opens_whole():
    """It is the version 2 policy, saved again."""
    policy = rv.Policy.load(STORED / "version_4.policy")
    assert_answers_as_before(policy.brancher, "version_2")
    assert policy.history == rv.Policy.load(STORED / "version_2.policy").history


def test_sizes_that_do_not_fit_the_weights_are_refused(tmp_path):
    with (
        zipfile.ZipFile(STORED / "version_2.policy") as original,
        zipfile.ZipFile(tmp_path / "altered.policy", "w") as copy,
    ):
        for name in ("manifest.json", "brancher/weights.npy"):
            copy.writestr(name, original.read(name))
        with copy.open("brancher/sizes.npy", "w") as member:
            np.save(member, [10, 7, 27, 10**6])
    with pytest.raises(rv.InputError, match="too few weights"):
        rv.Policy.load(tmp_path / "altered.policy")
