import pytest

import resolvent as rv
from patience import BUDGET
from resolvent.bounding.bounder import recognise
from resolvent.presolve.standard import standard_form
from support import knapsack

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("family", "other"), [("multiknapsack", "tsp"), ("tsp", "multiknapsack")])
def test_training_raises_the_bound_and_the_policy_declines_other_structures(
    family, other, tmp_path, monkeypatch
):
    models = list(rv.generate(family, count=36, scale=0.25))
    past = models[:24]
    unseen = models[24:]
    new = unseen[0]
    monkeypatch.setattr("resolvent.methods.multipliers.training._MOST_EPOCHS", 30)
    policy = rv.train(past, "multipliers", BUDGET, options={"steps": 3}, workers=1, progress=False)
    assert min(point.value for point in policy.history.curve) < 0
    policy.save(tmp_path / "p")
    bounder = rv.Policy.load(tmp_path / "p").bounder
    gain = 0.0
    for relaxation in map(recognise, map(standard_form, unseen)):
        learned, _ = bounder.start(relaxation)
        gain += relaxation.evaluate(learned)[0] - relaxation.evaluate(relaxation.plain_start())[0]
    assert gain > 0
    result = rv.solve(new, policy=tmp_path / "p")
    assert not result.unused and result.objective == pytest.approx(rv.solve(new, "highs").objective)
    for foreign in (next(rv.generate(other, scale=0.1)), knapsack()):
        assert rv.solve(foreign, policy=policy).unused == ("bounder",)
