import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

import resolvent as rv
from branching_support import bare, general_integers, optimum
from patience import BUDGET
from resolvent.branching.observation import observe_node
from resolvent.branching.rules import Random, Strong
from resolvent.methods.dqn import training as dqn
from resolvent.methods.planbb import training as planbb
from resolvent.methods.planbb.agent import PlanningAgent, QAgent
from resolvent.methods.planbb.lookahead import Probed, inputs_of, probing
from resolvent.methods.ranker.brancher import Ranker
from resolvent.nn import histogram
from resolvent.training import tuning
from resolvent.training.descent import seeded
from resolvent.training.experience import (
    CLOSED,
    UNKNOWN,
    Step,
    depth_first,
    game_of,
    level_by_level,
)
from resolvent.training.replay import Replay
from support import Answers, storage

pytestmark = pytest.mark.filterwarnings("error:the brancher failed")
DEVICE = os.environ.get("RESOLVENT_TEST_DEVICE", "cpu")
SIZES = np.array([10, 7, 27, 16])


@cache
def auction(seed):
    return next(rv.generate("auction", seed=seed, scale=0.25))


def most_fractional(node):
    return Step(observe_node(node), int(abs(node.fractions - 0.5).argmin()))


def untrained(kind):
    with seeded(0):
        return kind(SIZES, kind.kind(*SIZES.tolist()).weights())


def recorded(problem, actor=most_fractional, **options):
    steps = []

    def play(node):
        steps.append(actor(node))
        return np.eye(len(node.values))[steps[-1].action]

    episode, result = rv.play(
        problem, bare(Answers(play)), depth_first=True, observe=lambda _: steps[-1], **options
    )
    return game_of(episode, result.status == "optimal"), episode


def hand_made():
    """0 has children 1 and 4; 1 has 2 and 3; the up child of 0, which is 1, was visited first."""
    links = [(4, 1), (2, 3), (CLOSED, CLOSED), (CLOSED, CLOSED), (5, CLOSED), (CLOSED, CLOSED)]
    return [Step(None, 0, children=pair, order=tuple(sorted(pair))) for pair in links]


def test_k_steps_follow_the_solve_in_the_bbmdp_and_the_levels_in_the_treemdp():
    ours, theirs = depth_first(hand_made(), 0, 2), level_by_level(hand_made(), 0, 2)
    assert (ours.branched, sorted(ours.open)) == ([(0, 0), (1, 1)], [(2, 2), (3, 2), (4, 1)])
    assert (len(theirs.branched), theirs.open) == (3, [(2, 2), (3, 2), (5, 2)])
    assert len(depth_first(hand_made(), 0, 99).branched) == 6


def test_targets_with_true_values_give_the_true_subtree_sizes():
    game, episode = recorded(auction(1))
    assert game[0].size == len(game) == sum(bool(n.children) for n in episode.nodes.values()) > 5
    size = {id(step.observation): step.size for step in game}
    for targets in ("bbmdp", "treemdp"):
        for step, reward, rest in dqn.transitions(game, dqn.Options(targets=targets)):
            assert (
                reward + sum(size[id(observation)] * weight for observation, weight in rest)
                == step.size
            )


def test_the_strong_branching_reward_at_one_half_sums_to_the_gap(monkeypatch):
    """Proposition 5.5.2 of the thesis."""
    monkeypatch.setattr(dqn, "_DISCOUNT", 0.5)
    game, _ = recorded(auction(1))
    root, *_ = dqn.transitions(game, dqn.Options(reward="strong", steps=100))
    assert len(game) <= 100 and root.reward == pytest.approx(1.0)


def test_children_are_down_and_then_up():
    def look(node):
        branchings = node.depth and node.model.getCurrentNode().getParentBranchings()
        return replace(most_fractional(node), estimate=branchings and branchings[2][0])

    game, _ = recorded(auction(1), look)
    is_upper = [{game[s.children[k]].estimate for s in game if s.children[k] >= 0} for k in (0, 1)]
    assert is_upper == [{1}, {0}]


def test_an_unfinished_subtree_gives_no_target():
    game, _ = recorded(general_integers(1), options={"limits/totalnodes": 12})
    cut_short = {id(step) for step in game if UNKNOWN in step.children}
    targets = {id(example.step) for example in dqn.transitions(game, dqn.Options())}
    assert cut_short and not cut_short & targets


def test_a_histogram_keeps_its_value():
    logs = torch.tensor([1.0, 3.3, 9.7])
    assert histogram.mean_log(histogram.smeared(logs).log()) == pytest.approx(logs, abs=0.01)


def test_replay_stays_within_its_memory_and_follows_priorities():
    game, _ = recorded(auction(1))
    replay = Replay(megabytes=2, seed=0)
    for number in range(60):
        replay.add(game, [(number, "rare"), (number, "usual")], [1.0, 9.0])
        assert replay.nbytes <= 2 * 2**20
    numbers, kinds = zip(*replay.sample(2000)[1], strict=True)
    assert 0 < min(numbers) < max(numbers) == 59
    assert kinds.count("rare") == pytest.approx(200, abs=50)


def test_graphs_in_a_batch_do_not_hear_each_other():
    agent, observations = (
        untrained(QAgent),
        [step.observation for step in recorded(auction(1))[0][:4]],
    )
    inputs = inputs_of(observations)
    together = agent.network.scores(agent.network.represent(inputs).columns[inputs.chosen])
    alone = np.concatenate([agent.judge(observation) for observation in observations])
    assert together.tolist() == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("make", [auction, general_integers])
@pytest.mark.parametrize("effort", [{}, {"simulations": 6}, {"simulations": 6, "exact": True}])
def test_no_look_ahead_changes_the_answer(make, effort):
    policy = bare(untrained(PlanningAgent), branching=rv.Branching(depth=3, **effort))
    for seed in range(2):
        result = rv.solve(make(seed), policy=policy, gap=0)
        assert (result.status, result.objective) == ("optimal", pytest.approx(optimum(make, seed)))


def test_exact_look_ahead_sees_the_children_that_strong_branching_does():
    network, pairs = untrained(PlanningAgent).network, []

    def look(node):
        observation, gains = observe_node(node), node.probe(np.arange(1))[:, 0]
        with torch.no_grad(), probing(network, node) as model:
            (children,) = model([(Probed((), node, observation), 0)])
        pairs.append(([c.state.observation.objective - node.objective for c in children], gains))

    rv.solve(auction(1), policy=bare(Answers(look), branching=rv.Branching(depth=0)))
    assert pairs[0][0] == pytest.approx(pairs[0][1])


def test_simulations_need_a_policy_that_plans():
    with pytest.raises(rv.InputError, match="planbb, not strong"):
        rv.solve(auction(0), policy="strong", simulations=5)
    with pytest.raises(rv.InputError, match="simulations"):
        rv.solve(auction(0), policy=bare(untrained(PlanningAgent)), simulations=-1)


def test_every_part_of_planbb_gets_a_gradient_and_the_loss_falls():
    agent, options = untrained(PlanningAgent), planbb.Options(batch=16)
    network = agent.kind(*SIZES.tolist()).load_weights(agent.weights).to(DEVICE)
    planning = planbb.Planning(network, options, Strong(), seed=0)
    planning.remember(recorded(auction(55), planning.actor(agent, 0.0))[0])
    optimiser, losses = torch.optim.Adam(network.parameters(), 3e-3), []
    for _ in range(40):
        optimiser.zero_grad()
        losses.append(planning.loss(0.0))
        losses[-1].backward()
        optimiser.step()
    assert not [name for name, p in network.named_parameters() if len(p) > 1 and not p.grad.any()]
    assert sum(losses[-5:]) < 0.9 * sum(losses[:5])


@pytest.fixture
def in_turns(monkeypatch):
    """The learner does all that it may after each task, so no clock decides what it sees."""

    def each(pool, task, items, meanwhile=None):
        for index, item in enumerate(items):
            answer = task(item)
            while meanwhile and meanwhile():
                pass
            yield index, answer

    monkeypatch.setattr(rv.Pool, "each", each)


def train(method, base=None, **arguments):
    options = {"width": 16, "batch": 16, "updates": 24} | arguments.pop("options", {})
    arguments = {"workers": 1, "progress": False, "device": DEVICE, "options": options} | arguments
    models = [auction(seed) for seed in range(10)]
    return rv.train(models, method, BUDGET, start_from=base or bare(None), **arguments)


def test_planbb_is_an_ordinary_policy(in_turns, tmp_path, monkeypatch):
    taught = train("planbb", bare(Strong()), options={"updates": 60})
    taught.save(tmp_path / "a.policy")
    policy = rv.Policy.load(tmp_path / "a.policy")
    assert policy.history.curve == taught.history.curve != ()

    def nodes(policy, **options):
        return [rv.solve(auction(k), policy=policy, **options).nodes for k in range(50, 56)]

    assert nodes(policy) == nodes(taught) != nodes(policy, simulations=4)
    assert sum(nodes(policy)) < 0.7 * sum(nodes(bare(Random())))
    spoiled = train("planbb", policy, options={"updates": 4, "rate": 10.0, "width": 64})
    first, *_, last = spoiled.history.curve
    assert (first.steps, first.value) == (0, min(point.value for point in policy.history.curve))
    assert last.value > first.value and (spoiled.brancher.weights == policy.brancher.weights).all()
    monkeypatch.setattr(tuning, "_MOST_TRIALS", 1)
    distilled = rv.train(
        map(auction, range(6)), "ranker", BUDGET, start_from=policy, progress=False
    )
    assert isinstance(distilled.brancher, Ranker)


def test_dqn_resumes_from_its_last_review_and_keeps_the_best(in_turns, tmp_path):
    before = []

    def interrupt(event):
        before.append(event)
        raise KeyboardInterrupt

    arguments = {"checkpoints": tmp_path, "options": {"updates": 60}}
    with pytest.raises(KeyboardInterrupt):
        train("dqn", on_progress=interrupt, **arguments)
    policy = train("dqn", **arguments)
    curve = policy.history.curve
    steps = [point.steps for point in curve]
    assert list(curve[:1]) == before and steps == sorted(set(steps)) and steps[-1] == 60
    trees = [max(1, rv.solve(auction(k), policy=policy).nodes) for k in (6, 7)]
    assert np.sqrt(np.prod(trees)) == pytest.approx(min(point.value for point in curve))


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
