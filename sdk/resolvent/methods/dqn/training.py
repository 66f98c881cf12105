"""Training `dqn`: k-step double Q-learning from a prioritised replay memory."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.branching.options import Branching
from resolvent.methods.dqn.agent import QAgent
from resolvent.methods.dqn.network import QNetwork
from resolvent.nn import histogram
from resolvent.nn.agent import by_observation, inputs_of
from resolvent.nn.graph import Tensor, torch
from resolvent.policy.policy import Policy
from resolvent.training.actors import Actor
from resolvent.training.context import TrainingContext
from resolvent.training.reinforcement import AgentOptions, reinforce
from resolvent.training.replay import Replay
from resolvent.training.rollouts import Rollout, Step, depth_first, level_by_level

_EXPLORING = 0.5  # of the run, over which epsilon and the temperature fall
_EPSILON = (1.0, 0.025)
_TEMPERATURE = (0.3, 0.02)
_PRIORITY_POWER = 0.6
_FIRST_CORRECTION = 0.4
_LEAST_PRIORITY = 1e-3
_TARGET_RATE = 0.02
_DISCOUNT = 0.3  # for the strong-branching reward, which above 1/2 would favour long trees


class Options(AgentOptions):
    """The options of `dqn`, beside those of every agent."""

    steps: int = Field(default=3, ge=1, le=100)
    targets: Literal["bbmdp", "treemdp"] = "bbmdp"
    reward: Literal["nodes", "strong"] = "nodes"


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Train a Q-network, and return `base` with it as the brancher."""

    def algorithm(network: QNetwork) -> QLearning:
        return QLearning(network, context.options, context.solve_options.seed)

    return reinforce(context, base, deadline, "dqn", QAgent, algorithm, Branching())


class Transition(NamedTuple):
    """The value of `step` is `reward`, plus that of each open node times its discount."""

    step: Step
    reward: float
    open: list[tuple[Observation, float]]


def transitions(rollout: Rollout, options: Options) -> list[Transition]:
    """A k-step transition for each branching whose next steps the rollout holds."""
    ahead = depth_first if options.targets == "bbmdp" else level_by_level
    is_strong = options.reward == "strong"
    rewards = [_closed_gap(rollout, step) if is_strong else 1.0 for step in rollout]
    discount = _DISCOUNT if is_strong else 1.0
    found = []
    for place, step in enumerate(rollout):
        if horizon := ahead(rollout, place, options.steps):
            reward = sum(rewards[k] * discount**depth for k, depth in horizon.branched)
            rest = [(rollout[k].observation, discount**depth) for k, depth in horizon.open]
            found.append(Transition(step, reward, rest))
    return found


def _closed_gap(rollout: Rollout, step: Step) -> float:
    """Equation 5.17: the children's mean gain, as a share of the root's gap."""
    root = rollout[0].observation
    bounds = [rollout[k].observation.objective if k >= 0 else np.inf for k in step.children]
    gains = np.minimum(bounds, root.objective + root.gap) - step.observation.objective
    return max(0.0, float(gains.mean())) / root.gap


@dataclass(frozen=True)
class _Explorer:
    agent: QAgent
    epsilon: float
    temperature: float

    def __call__(self, node: Node) -> Step:
        observation = observe_node(node)
        noise = node.rng.gumbel(size=len(node.values))
        if node.rng.random() < self.epsilon:
            return Step(observation, int(noise.argmax()))
        scores = self.agent.score_observation(observation)
        return Step(observation, int(np.argmax(scores / self.temperature + noise)))


class QLearning:
    """DQN as an algorithm for the reinforcement-learning loop."""

    def __init__(self, network: QNetwork, options: Options, seed: int) -> None:
        self._network = network
        self._target = copy.deepcopy(network)
        self._options = options
        self._device = network.device
        self._sign = -1 if options.reward == "strong" else 1  # a low bin is always the better
        self.replay: Replay[Transition] = Replay(options.replay_mb, seed)

    def actor(self, agent: QAgent, done: float) -> Actor:
        """An epsilon-greedy Boltzmann actor, which explores less as the run gets done."""
        share = min(1.0, done / _EXPLORING)
        epsilon, temperature = (
            first * (last / first) ** share for first, last in (_EPSILON, _TEMPERATURE)
        )
        return _Explorer(agent, epsilon, temperature)

    def add_rollout(self, rollout: Rollout) -> None:
        """Put a rollout's transitions into the replay memory, at the highest priority."""
        examples = transitions(rollout, self._options)
        highest = self.replay.priorities.max(initial=1.0)
        self.replay.add(rollout, examples, [highest] * len(examples))

    def loss(self, done: float) -> Tensor:
        """A batch's cross-entropy. This also updates its priorities and the target network."""
        places, examples = self.replay.sample(self._options.batch)
        inputs = inputs_of([example.step.observation for example in examples], self._device)
        batch = inputs.batch
        with torch.no_grad():
            pairs = zip(self._target.parameters(), self._network.parameters(), strict=True)
            for slow, fast in pairs:
                slow.lerp_(fast, _TARGET_RATE)
            targets = self._sign * batch.put(self._returns(examples)).clamp(min=1e-9).log2()
        actions = batch.put(batch.starts[:-1] + [example.step.action for example in examples])
        logits = self._network(inputs, actions)

        correction = _FIRST_CORRECTION + (1 - _FIRST_CORRECTION) * done
        weights = self.replay.priorities[places] ** -correction
        errors = (histogram.mean_log(logits.detach()) - targets).abs().cpu().numpy()
        self.replay.priorities[places] = (errors + _LEAST_PRIORITY) ** _PRIORITY_POWER
        return histogram.cross_entropy(logits, targets) @ batch.put(weights / weights.sum())

    def _returns(self, examples: Sequence[Transition]) -> Floats:
        """Double Q: the network chooses at each open node, and its slow copy judges the choice."""
        returns = np.array([example.reward for example in examples])
        rest = [(k, *node) for k, example in enumerate(examples) for node in example.open]
        if not rest:
            return returns
        owners, observations, discounts = zip(*rest, strict=True)
        inputs = inputs_of(observations, self._device)
        scores = self._network.scores(self._network.represent(inputs).columns[inputs.candidates])
        best = [part.argmax() for part in by_observation(scores, observations)]
        actions = inputs.batch.put(inputs.batch.starts[:-1] + best)
        logs = histogram.mean_log(self._target(inputs, actions))
        values = (self._sign * logs).exp2().cpu().numpy()
        return returns + np.bincount(owners, values * discounts, len(examples))
