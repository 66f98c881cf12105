from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from patience import BUDGET
from support import storage

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_models_that_never_branch_say_so():
    easy = [replace(storage(seed, 4), row_upper=np.full(12, np.inf)) for seed in range(5)]
    assert "branch too little" in str(rv.train(easy, "dqn", BUDGET, workers=1, progress=False))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("dqn", {"options": {"targets": "mdp"}}, "dqn: targets"),
        ("planbb", {"options": {"sims": 3}}, "sims: unknown key"),
        ("auto", {"options": {"width": 3}}, "auto takes no options"),
        ("planbb", {"device": "abacus"}, "cannot use the device 'abacus'"),
    ],
)
def test_bad_arguments_are_named(method, arguments, message):
    with pytest.raises(rv.InputError, match=message):
        rv.train("nowhere", method, **arguments)
