"""The loop of reinforcement learning: actors solve in the pool, while this process learns."""

import itertools
import math
import operator
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean, geometric_mean
from typing import Any, Protocol

import numpy as np
from pydantic import Field

from resolvent.arrays import Floats
from resolvent.branching.options import Branching
from resolvent.nn.agent import Agent
from resolvent.nn.graph import Tensor
from resolvent.policy.policy import Policy
from resolvent.training.actors import Actor, EvaluationTask, RolloutTask
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, seeded
from resolvent.training.replay import Replay
from resolvent.training.rollouts import UNKNOWN, Rollout
from resolvent.training.samples import check_can_branch

_BUNDLE = 2  # models in one task
_EPISODE_NODES = (150, 1500)  # at most, first and later: a poor policy must not hold up an actor
_PATIENCE = 0.05  # of the run, for one solve
_OVERTIME = 0.08  # of the run, for its last evaluation; `train` keeps more than this in hand
_MOST_EVALUATED = 40
_EVALUATIONS = 12  # at most
_EVALUATION_SHARE = 0.2  # of the actors' time, at most
_RECENT_ROLLOUTS = 12
_FIRST_EVALUATION_SHARE = 0.03  # expected, once half of the recent rollouts reach their end
_REUSE = 12  # how often the learner may see an example, on average
_TRIES_WITHOUT_BRANCHING = 16


class AgentOptions(MethodOptions):
    """The options that every reinforcement-learning method takes."""

    width: int = Field(default=32, ge=4, le=512)
    batch: int = Field(default=32, ge=1, le=4096)
    rate: float = Field(default=2e-3, gt=0)
    updates: int = Field(default=200_000, ge=1)
    replay_mb: float = Field(default=512, gt=0)


class Algorithm(Protocol):
    """What a method gives the loop: its actors, its replay memory and its loss."""

    replay: Replay[Any]

    def actor(self, agent: Any, done: float) -> Actor:
        """An actor that explores, for when this share of the run is done. It goes to a worker."""

    def add_rollout(self, rollout: Rollout) -> None:
        """Put a rollout's examples into the replay memory."""

    def loss(self, done: float) -> Tensor:
        """The loss on a batch from the replay memory, when this share of the run is done."""


def reinforce(
    context: TrainingContext,
    base: Policy,
    deadline: float,
    part: str,
    kind: type[Agent],
    algorithm: Callable[[Any], Algorithm],
    branching: Branching,
) -> Policy:
    """Train an agent, and return `base` with the one whose tuning trees were smallest."""
    check_can_branch(context)
    options: AgentOptions = context.options
    known = base.brancher if type(base.brancher) is kind else None
    sizes = known.sizes if known else kind.sizes_for(options.width)
    with seeded(context.solve_options.seed):
        network = kind.kind(*sizes.tolist())
        if known:
            network.load_weights(known.weights)
        key = base.fingerprint, options, *sizes[4:].tolist()
        learner = Learner(
            network, context, part, key, deadline, rate=options.rate, most_steps=options.updates
        )

        def policy(weights: Floats) -> Policy:
            return replace(base, brancher=kind(sizes, weights), branching=branching)

        loop = _Loop(context, learner, algorithm(learner.network), policy, deadline)
        loop.run(is_trained=known is not None)
    return policy(learner.best_weights)


@dataclass
class _Evaluation:
    weights: Floats
    tasks: int
    nodes: list[float] = field(default_factory=list)


class _Loop:
    def __init__(
        self,
        context: TrainingContext,
        learner: Learner,
        algorithm: Algorithm,
        policy: Callable[[Floats], Policy],
        deadline: float,
    ) -> None:
        self._context = context
        self._learner = learner
        self._algorithm = algorithm
        self._policy = policy
        self._deadline = deadline
        self._seconds = max(deadline - time.time(), 1e-9)
        patience = context.solve_options.seconds(time.time() + _PATIENCE * self._seconds)
        self._solve_options = replace(context.solve_options, time_limit=patience)
        models = context.tune[:_MOST_EVALUATED]
        self._bundles = [models[k : k + _BUNDLE] for k in range(0, len(models), _BUNDLE)]
        self._evaluations: dict[int, _Evaluation] = {}  # by the numbers of their running tasks
        self._task_seconds: deque[float] = deque(maxlen=len(self._bundles))  # of evaluations
        self._were_whole: deque[bool] = deque(maxlen=_RECENT_ROLLOUTS)
        self._seen = 0  # examples, by the learner

    def run(self, is_trained: bool) -> None:
        """A trained network is evaluated as it came, so fine-tuning cannot make it worse."""
        episodes = 0
        pool = self._context.pool
        tasks = self._tasks(is_trained and not self._learner.steps)
        for number, (seconds, results) in pool.each(operator.call, tasks, self._learn):
            if evaluation := self._evaluations.pop(number, None):
                self._task_seconds.append(seconds)
                evaluation.tasks -= 1
                evaluation.nodes += results
                if not evaluation.tasks:
                    nodes = geometric_mean(evaluation.nodes)
                    self._learner.record("nodes", nodes, evaluation.weights)
                continue
            for rollout in results:
                self._algorithm.add_rollout(rollout)
                self._were_whole.append(all(UNKNOWN not in step.children for step in rollout))
            episodes += len(results)
            if episodes >= _TRIES_WITHOUT_BRANCHING and not self._algorithm.replay.added:
                break
        if not self._learner.steps:
            raise NothingToLearnError("these models branch too little within the budget")

    def _learn(self) -> bool:
        batch = self._context.options.batch
        added = self._algorithm.replay.added
        if self._learner.done >= 1 or added < batch or self._seen >= _REUSE * added:
            return False
        self._seen += batch
        self._learner.step(self._algorithm.loss(self._learner.done))
        return True

    def _evaluation_share(self) -> float:
        """The share of the run that an evaluation would take. A poor policy makes it long."""
        if not self._task_seconds:
            is_quick = fmean(self._were_whole or [0]) >= 0.5
            return _FIRST_EVALUATION_SHARE if is_quick else _EVALUATION_SHARE
        rounds = math.ceil(len(self._bundles) / max(1, self._context.workers - 1))
        return fmean(self._task_seconds) * rounds / self._seconds

    def _tasks(self, evaluate_first: bool) -> Iterator[EvaluationTask]:
        learner = self._learner
        fit = self._context.fit
        numbers = itertools.count()
        rng = np.random.default_rng([self._solve_options.seed, learner.steps])
        evaluated_at = learner.done
        steps = learner.steps
        is_last = False
        while not is_last:
            policy = self._policy(learner.network.weights())
            share = self._evaluation_share()
            is_last = learner.done + min(share, _EVALUATION_SHARE) >= 1
            pause = max(1 / _EVALUATIONS, share / _EVALUATION_SHARE)
            is_due = evaluated_at + pause < learner.done < 1 - pause / 2
            is_due = is_due and not self._evaluations
            if evaluate_first or (learner.steps > steps and (is_last or is_due)):
                evaluated_at = learner.done
                steps = learner.steps
                evaluate_first = False
                evaluation = _Evaluation(learner.network.weights(), len(self._bundles))
                for bundle in self._bundles:
                    self._evaluations[next(numbers)] = evaluation
                    until = self._deadline + _OVERTIME * self._seconds
                    yield EvaluationTask(policy, bundle, self._solve_options, until)
            elif not is_last:
                actor = self._algorithm.actor(policy.brancher, learner.done)
                bundle = [fit[k] for k in rng.integers(len(fit), size=_BUNDLE)]
                reseeded = replace(self._solve_options, seed=int(rng.integers(2**20)))
                next(numbers)
                nodes = round(np.interp(learner.done, (0.0, 0.3), _EPISODE_NODES))
                yield RolloutTask(policy, bundle, reseeded, self._deadline, actor, nodes)
