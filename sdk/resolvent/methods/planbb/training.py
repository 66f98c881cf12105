"""Training `planbb`: the policy learns from its own searches (sections 7.1.4 to 7.1.6)."""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from resolvent.branching.node import Node
from resolvent.branching.observation import observe_node
from resolvent.branching.options import Branching
from resolvent.branching.rules import Brancher
from resolvent.methods.planbb.agent import PlanningAgent
from resolvent.methods.planbb.network import PlanNetwork
from resolvent.methods.planbb.unrolling import Trajectory, trajectories, unrolled_loss
from resolvent.nn.graph import Tensor
from resolvent.policy.policy import Policy
from resolvent.training.actors import Actor
from resolvent.training.context import TrainingContext
from resolvent.training.reinforcement import AgentOptions, reinforce
from resolvent.training.replay import Replay
from resolvent.training.rollouts import Rollout, Step

_IMITATION_SHARE = 0.2  # of the run, in which actors follow the brancher that it starts from
_TEMPERATURE = 0.3  # of the choices that are made without a search
_WORTH_A_SEARCH = 16.0  # a node with fewer branchings expected below it is searched less often


class Options(AgentOptions):
    """The options of `planbb`, beside those of every agent."""

    # An update costs ten times `dqn`'s, and a short run gains most from many small ones.
    width: int = Field(default=16, ge=4, le=512)
    batch: int = Field(default=16, ge=1, le=4096)
    rate: float = Field(default=4e-3, gt=0)
    simulations: int = Field(default=10, ge=2, le=10_000)
    exact: bool = False
    unroll: int = Field(default=3, ge=1, le=20)
    steps: int = Field(default=12, ge=1, le=10_000)
    probes: int = Field(default=4, ge=0, le=100)
    inertia: float = Field(default=0.5, ge=0, le=1)


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Train a PlanB&B agent, and return `base` with it as the brancher."""
    teacher = None if isinstance(base.brancher, PlanningAgent) else base.brancher

    def algorithm(network: PlanNetwork) -> PlanningAlgorithm:
        return PlanningAlgorithm(network, context.options, teacher, context.solve_options.seed)

    branching = Branching(exact=context.options.exact)
    return reinforce(context, base, deadline, "planbb", PlanningAgent, algorithm, branching)


@dataclass(frozen=True)
class _Planner:
    """An actor that searches at some nodes, to make policy targets."""

    agent: PlanningAgent
    teacher: Brancher | None
    options: Options

    def __call__(self, node: Node) -> Step:
        observation = observe_node(node)
        options = self.options
        root = self.agent.predict(observation)
        noise = node.rng.gumbel(size=len(node.values))
        step = Step(observation, int(np.argmax(root.logits / _TEMPERATURE + noise)), root.size)
        if self.teacher and (scores := self.teacher.score(node)) is not None:
            step.action = int(np.argmax(scores))
            step.logits = np.asarray(scores, float)
            root = root._replace(logits=step.logits)
        if len(noise) < 2 or node.rng.random() > math.sqrt(root.size / _WORTH_A_SEARCH):
            return step
        tried = np.argsort(-(root.logits + noise))[: options.simulations]
        if options.probes:
            step.probed = node.rng.permutation(tried)[: options.probes]
            step.shares = node.probe(step.probed, most=observation.gap) / observation.gap
        if step.logits is None:
            plan = self.agent.plan(node, observation, root, options.simulations, noise=noise)
            step.action = int(max(plan.visits, key=plan.logits.__getitem__))
            step.logits = plan.logits - (1 - options.inertia) * root.logits
        return step


class PlanningAlgorithm:
    """PlanB&B as an algorithm for the reinforcement-learning loop."""

    def __init__(
        self, network: PlanNetwork, options: Options, teacher: Brancher | None, seed: int
    ) -> None:
        self._network = network
        self._options = options
        self._teacher = teacher
        self._rng = np.random.default_rng(seed)
        self.replay: Replay[Trajectory] = Replay(options.replay_mb, seed)

    def actor(self, agent: PlanningAgent, done: float) -> Actor:
        """An actor that searches. Early in the run it follows the teacher, if there is one."""
        return _Planner(agent, self._teacher if done < _IMITATION_SHARE else None, self._options)

    def add_rollout(self, rollout: Rollout) -> None:
        """Store a rollout's trajectories. Large subtrees matter more, and are replayed more."""
        examples = trajectories(rollout, self._options.unroll, self._options.steps)
        self.replay.add(rollout, examples, [example.step.size**0.25 for example in examples])

    def loss(self, done: float) -> Tensor:
        """The unrolled loss on a batch from the replay memory."""
        _, examples = self.replay.sample(self._options.batch)
        return unrolled_loss(self._network, examples, self._rng)
