"""`dqn`: DQN-BBMDP (Strang 2026, chapter 5), which learns the subtree size after each branching."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.branching.options import Branching
from resolvent.methods.planbb.agent import QAgent
from resolvent.methods.planbb.lookahead import inputs_of
from resolvent.nn import histogram
from resolvent.nn.agents import Inputs, QNetwork
from resolvent.nn.graph import Tensor, torch
from resolvent.policy.policy import Policy
from resolvent.training.actors import Actor
from resolvent.training.context import TrainingContext
from resolvent.training.experience import Game, Step, depth_first, level_by_level
from resolvent.training.reinforcement import AgentOptions, reinforce
from resolvent.training.replay import Replay

_EXPLORING = 0.5  # of the run, over which epsilon and the temperature fall
_EPSILON, _TEMPERATURE = (1.0, 0.025), (0.3, 0.02)
_PRIORITY_POWER, _FIRST_CORRECTION, _LEAST_PRIORITY = 0.6, 0.4, 1e-3
_TARGET_RATE = 0.02
_DISCOUNT = 0.3  # for the strong-branching reward, which above 1/2 would favour long trees


class Options(AgentOptions):
    steps: int = Field(default=3, ge=1, le=100)
    targets: Literal["bbmdp", "treemdp"] = "bbmdp"
    reward: Literal["nodes", "strong"] = "nodes"


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    def algorithm(network: QNetwork) -> QLearning:
        return QLearning(network, context.options, context.terms.seed)

    return reinforce(context, base, deadline, "dqn", QAgent, algorithm, Branching())


class Transition(NamedTuple):
    """The value of `step` is `reward`, plus that of each open node times its discount."""

    step: Step
    reward: float
    open: list[tuple[Observation, float]]


def transitions(game: Game, options: Options) -> list[Transition]:
    ahead = depth_first if options.targets == "bbmdp" else level_by_level
    is_strong = options.reward == "strong"
    rewards = [_closed_gap(game, step) if is_strong else 1.0 for step in game]
    discount, found = _DISCOUNT if is_strong else 1.0, []
    for place, step in enumerate(game):
        if horizon := ahead(game, place, options.steps):
            reward = sum(rewards[k] * discount**depth for k, depth in horizon.branched)
            rest = [(game[k].observation, discount**depth) for k, depth in horizon.open]
            found.append(Transition(step, reward, rest))
    return found


def _closed_gap(game: Game, step: Step) -> float:
    """Equation 5.17: the children's mean gain, as a share of the root's gap."""
    root = game[0].observation
    bounds = [game[k].observation.objective if k >= 0 else np.inf for k in step.children]
    gains = np.minimum(bounds, root.objective + root.room) - step.observation.objective
    return max(0.0, float(gains.mean())) / root.room


@dataclass(frozen=True)
class _Explorer:
    agent: QAgent
    epsilon: float
    temperature: float

    def __call__(self, node: Node) -> Step:
        observation, noise = observe_node(node), node.rng.gumbel(size=len(node.values))
        if node.rng.random() < self.epsilon:
            return Step(observation, int(noise.argmax()))
        return Step(
            observation, int(np.argmax(self.agent.judge(observation) / self.temperature + noise))
        )


class QLearning:
    def __init__(self, network: QNetwork, options: Options, seed: int) -> None:
        self._network, self._target, self._options = network, copy.deepcopy(network), options
        self._device = network.device
        self._sign = -1 if options.reward == "strong" else 1  # a low bin is always the better
        self.replay: Replay[Transition] = Replay(options.replay_mb, seed)

    def actor(self, agent: QAgent, done: float) -> Actor:
        share = min(1.0, done / _EXPLORING)
        epsilon, temperature = (a * (b / a) ** share for a, b in (_EPSILON, _TEMPERATURE))
        return _Explorer(agent, epsilon, temperature)

    def remember(self, game: Game) -> None:
        examples = transitions(game, self._options)
        self.replay.add(game, examples, [self.replay.priorities.max(initial=1.0)] * len(examples))

    def loss(self, done: float) -> Tensor:
        places, examples = self.replay.sample(self._options.batch)
        inputs = inputs_of([example.step.observation for example in examples], self._device)
        batch = inputs.batch
        with torch.no_grad():
            for slow, fast in zip(
                self._target.parameters(), self._network.parameters(), strict=True
            ):
                slow.lerp_(fast, _TARGET_RATE)
            targets = self._sign * batch.put(self._returns(examples)).clamp(min=1e-9).log2()
        actions = batch.put(batch.starts[:-1] + [example.step.action for example in examples])
        logits = _histograms(self._network, inputs, actions)

        correction = _FIRST_CORRECTION + (1 - _FIRST_CORRECTION) * done
        weights = self.replay.priorities[places] ** -correction
        errors = (histogram.mean_log(logits.detach()) - targets).abs().cpu().numpy()
        self.replay.priorities[places] = (errors + _LEAST_PRIORITY) ** _PRIORITY_POWER
        return histogram.cross_entropy(logits, targets) @ batch.put(weights / weights.sum())

    def _returns(self, examples: Sequence[Transition]) -> np.ndarray:
        """Double Q: the network chooses at each open node, and its slow copy judges the choice."""
        returns = np.array([example.reward for example in examples])
        rest = [(k, *node) for k, example in enumerate(examples) for node in example.open]
        if not rest:
            return returns
        owners, observations, discounts = zip(*rest, strict=True)
        inputs = inputs_of(observations, self._device)
        scores = self._network.scores(self._network.represent(inputs).columns[inputs.chosen])
        ends = np.cumsum([len(observation.extras) for observation in observations])[:-1]
        best = [part.argmax() for part in np.split(scores.cpu().numpy(), ends)]
        actions = inputs.batch.put(inputs.batch.starts[:-1] + best)
        logs = histogram.mean_log(_histograms(self._target, inputs, actions))
        values = (self._sign * logs).exp2().cpu().numpy()
        return returns + np.bincount(owners, values * discounts, len(examples))


def _histograms(network: QNetwork, inputs: Inputs, actions: Tensor) -> Tensor:
    latent = network.represent(inputs)
    size = network.size(latent, inputs.batch)
    return network.tilted(size, network.scores(latent.columns[actions]))
