import shutil

import numpy as np
import pytest
import torch

import resolvent as rv
from agent_support import DEVICE, take_turns, train_agent, untrained
from branching_support import bare, general_integers, optimum, recorded, small_auction
from patience import BUDGET
from resolvent.branching.observation import observe_node
from resolvent.branching.probing import probing_mode
from resolvent.branching.rules import Random, Strong
from resolvent.methods.planbb import training as planbb
from resolvent.methods.planbb.agent import PlanningAgent
from resolvent.methods.planbb.lookahead import ExactModel, ProbedNode
from resolvent.methods.ranker.brancher import Ranker
from resolvent.nn.graph import one_thread
from resolvent.training import tuning
from support import ROOT, Answers

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


@pytest.mark.parametrize("make", [small_auction, general_integers])
@pytest.mark.parametrize("options", [{}, {"simulations": 6}, {"simulations": 6, "exact": True}])
def test_no_look_ahead_changes_the_answer(make, options):
    policy = bare(untrained(PlanningAgent), branching=rv.Branching(depth=3, **options))
    for seed in range(2):
        result = rv.solve(make(seed), policy=policy, gap=0)
        assert (result.status, result.objective) == ("optimal", pytest.approx(optimum(make, seed)))


def test_exact_look_ahead_sees_the_children_that_strong_branching_does():
    network = untrained(PlanningAgent).network
    pairs = []

    def look(node):
        observation = observe_node(node)
        gains = node.probe(np.arange(1))[:, 0]
        with torch.no_grad(), probing_mode(node.model):
            (children,) = ExactModel(network)([(ProbedNode((), node, observation), 0)])
        pairs.append(([c.state.observation.objective - node.objective for c in children], gains))

    rv.solve(small_auction(1), policy=bare(Answers(look), branching=rv.Branching(depth=0)))
    assert pairs[0][0] == pytest.approx(pairs[0][1])


def test_simulations_need_a_policy_that_plans():
    with pytest.raises(rv.InputError, match="planbb, not strong"):
        rv.solve(small_auction(0), policy="strong", simulations=5)
    with pytest.raises(rv.InputError, match="simulations"):
        rv.solve(small_auction(0), policy=bare(untrained(PlanningAgent)), simulations=-1)


def test_every_part_of_planbb_gets_a_gradient_and_the_loss_falls():
    agent = untrained(PlanningAgent)
    options = planbb.Options(batch=16)
    network = agent.kind(*agent.sizes.tolist()).load_weights(agent.weights).to(DEVICE)
    planning = planbb.PlanningAlgorithm(network, options, Strong(), seed=0)
    planning.add_rollout(recorded(small_auction(55), planning.actor(agent, 0.0))[0])
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    losses = []
    with one_thread():
        for _ in range(40):
            optimiser.zero_grad()
            losses.append(planning.loss(0.0))
            losses[-1].backward()
            optimiser.step()
    assert not [name for name, p in network.named_parameters() if len(p) > 1 and not p.grad.any()]
    assert sum(losses[-5:]) < 0.9 * sum(losses[:5])


def test_planbb_is_an_ordinary_policy(tmp_path, monkeypatch):
    take_turns(monkeypatch)
    taught = train_agent("planbb", bare(Strong()), options={"updates": 60})
    taught.save(tmp_path / "a.policy")
    policy = rv.Policy.load(tmp_path / "a.policy")
    assert policy.history.curve == taught.history.curve != ()

    def nodes(policy, **options):
        return [rv.solve(small_auction(k), policy=policy, **options).nodes for k in range(50, 56)]

    assert nodes(policy) == nodes(taught) != nodes(policy, simulations=4)
    assert sum(nodes(policy)) < 0.7 * sum(nodes(bare(Random())))
    spoiled = train_agent("planbb", policy, options={"updates": 6, "rate": 10.0, "width": 64})
    first, *_, last = spoiled.history.curve
    assert (first.steps, first.value) == (0, min(point.value for point in policy.history.curve))
    assert last.value > first.value and (spoiled.brancher.weights == policy.brancher.weights).all()
    monkeypatch.setattr(tuning, "_MOST_TRIALS", 1)
    distilled = rv.train(
        map(small_auction, range(6)), "ranker", BUDGET, start_from=policy, progress=False
    )
    assert isinstance(distilled.brancher, Ranker)


def test_a_run_that_release_0_4_began_resumes_with_its_network(tmp_path):
    shutil.copytree(ROOT / "tests/stored/planbb_checkpoints", tmp_path / "runs")
    (checkpoint,) = tmp_path.glob("runs/*/*.npz")
    stored = dict(np.load(checkpoint))
    options = {"width": 4, "batch": 8, "updates": 40}
    policy = rv.train(
        map(general_integers, range(5)),
        "planbb",
        BUDGET,
        start_from=bare(None),
        options=options,
        checkpoints=tmp_path / "runs",
        workers=1,
        progress=False,
    )
    assert [[p.seconds, p.steps, p.value] for p in policy.history.curve] == stored["curve"].tolist()
    assert (policy.brancher.weights == stored["best"]).all()
