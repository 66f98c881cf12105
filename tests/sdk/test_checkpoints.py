"""Checkpoints that release 0.4.0 wrote are found, though their names are made differently now."""

import numpy as np
import pytest

import resolvent as rv
from resolvent.checkpoints import Store, digest
from resolvent.training.context import SolveOptions
from support import ROOT

SHIPPED = rv.Policy.load(ROOT / "apps/hydro/resolvent_hydro/data/shipped.policy")
TUNED = rv.Policy(
    bounder=rv.ColdStart(),
    ladder=rv.Ladder(windows=8),
    solver="scip",
    settings={"conflict/enable": False},
)


@pytest.mark.parametrize(
    ("policy", "stored_as"),
    [
        (rv.Policy(), "1d786b397780d3ddfa8dc535e71c388b"),
        (SHIPPED, "f0314eb8938946863fb5eddd1a32cfe6"),
        (TUNED, "454774b81c48328fb9201e952cea6764"),
    ],
)
def test_an_earlier_releases_checkpoint_is_found_and_moved(tmp_path, policy, stored_as):
    earlier = tmp_path / "training-6adfcaa0f5be3102616cf32761ca294d"
    earlier.mkdir()
    np.savez(earlier / f"{stored_as}.npz", seconds=[1.5])

    run = digest(SolveOptions("scip", 1e-4, None, 0), "abc", prefix="training-")
    key = digest(("final", [policy.fingerprint]), "abc")
    assert Store(tmp_path, run).get(key)["seconds"] == [1.5]
    assert [*tmp_path.glob("*/*")] == [tmp_path / run / f"{key}.npz"]


def test_a_fingerprint_tells_every_kind_of_advice_apart():
    policies = [
        rv.Policy(),
        rv.Policy(ladder=rv.Ladder(windows=1)),
        rv.Policy(bounder=rv.ColdStart()),
        rv.Policy(bounder=rv.ColdStart(steps=3)),
        *rv.BUILT_IN.values(),
    ]
    assert len({policy.fingerprint for policy in policies}) == len(policies)
