from collections import Counter

import numpy as np
import pyomo.core as pyo
import pytest

from resolvent_hydro.model.feature import BY_LAKE, Feature, PlanVariable
from resolvent_hydro.model.features import FEATURES
from resolvent_hydro.plan.replay import run
from resolvent_hydro.plan.replay.check import MW, Check
from valleys import faults_with, plan_for, valley, valued, values


def build_reserve(f):
    """A plant earns 7 for each MW that it keeps free, up to what the day asks for."""
    m = f.model
    m.reserve = pyo.Var(m.reservoirs, m.steps, bounds=lambda m, r, t: (0, m.asked[r, t]))
    m.headroom = pyo.Constraint(
        m.reservoirs, m.steps, rule=lambda m, r, t: m.power[r, t] + m.reserve[r, t] <= 10
    )
    f.earnings += [7 * reserve for reserve in m.reserve.values()]


RESERVE = Feature(
    parameters=("asked",),
    fill=lambda p, case: p.put("asked", ("lake",), np.full(len(case.times), 3.0)),
    build=build_reserve,
    read=lambda found, case, layout, point: found.update(reserve=point[layout.by_step("reserve")]),
    variables={"reserve": PlanVariable(BY_LAKE, "MW")},
)


def reserve_checks(site):
    yield Check("the reserve is not free", site.generation + site.data["reserve"] - 10, "MW", MW)


def test_a_listed_feature_reaches_the_model_the_plan_and_the_replay(monkeypatch):
    for module in ("model.build", "model.compiling", "plan.dataset"):
        monkeypatch.setattr(f"resolvent_hydro.{module}.FEATURES", (*FEATURES, RESERVE))
    monkeypatch.setattr(run, "RULES", (*run.RULES, reserve_checks))
    plan = plan_for(valley(valued(0)), [5, 9])
    assert values(plan, "power") == [7, 10]
    assert values(plan, "reserve") == [3, 0]
    assert plan.result.objective == pytest.approx(5 * 7 + 7 * 3 + 9 * 10)
    assert "the reserve is not free" in faults_with(plan, reserve=[3, 3])


@pytest.mark.parametrize("kind", ["parameters", "variables"])
def test_each_name_belongs_to_one_feature(kind):
    owners = Counter(name for feature in FEATURES for name in getattr(feature, kind))
    assert set(owners.values()) == {1}
