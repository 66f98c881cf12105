"""The loop of `dqn` and `planbb`: actors solve in the pool, while this process learns."""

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
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.branching.options import Branching
from resolvent.methods.planbb.agent import PlanningAgent, QAgent
from resolvent.nn.graph import Tensor
from resolvent.policy.policy import Policy
from resolvent.training.actors import Actor, Counting, Playing
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, seeded
from resolvent.training.experience import UNKNOWN, Game
from resolvent.training.replay import Replay
from resolvent.training.samples import check_can_branch

_BUNDLE = 2  # models in one task
_EPISODE_NODES = (150, 1500)  # at most, first and later: a poor policy must not hold up an actor
_PATIENCE = 0.05  # of the run, for one solve
_OVERTIME = 0.08  # of the run, for its last review; `train` keeps more than this in hand
_MOST_REVIEWED = 40
_REVIEWS, _REVIEW_SHARE = 12, 0.2  # at most so many, in at most this share of the actors' time
_FIRST_REVIEW_SHARE, _RECENT_GAMES = 0.03, 12  # expected, once half of these are played to the end
_REUSE = 12  # how often the learner may see an example, on average
_TRIES_WITHOUT_BRANCHING = 16


class AgentOptions(MethodOptions):
    width: int = Field(default=32, ge=4, le=512)
    batch: int = Field(default=32, ge=1, le=4096)
    rate: float = Field(default=2e-3, gt=0)
    updates: int = Field(default=200_000, ge=1)
    replay_mb: float = Field(default=512, gt=0)


class Algorithm(Protocol):
    replay: Replay[Any]

    def actor(self, agent: Any, done: float) -> Actor:
        """An exploring player, for when this share of the run is done. It goes to a worker."""

    def remember(self, game: Game) -> None: ...

    def loss(self, done: float) -> Tensor: ...


def reinforce(
    context: TrainingContext,
    base: Policy,
    deadline: float,
    part: str,
    kind: type[QAgent],
    algorithm: Callable[[Any], Algorithm],
    effort: Branching,
) -> Policy:
    """The base with the agent whose trees were smallest on the tuning models."""
    check_can_branch(context)
    options: AgentOptions = context.options
    widths = [options.width] * (2 if kind is PlanningAgent else 1)
    sizes = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, *widths])
    known = base.brancher if type(base.brancher) is kind else None
    with seeded(context.terms.seed):
        if known:
            sizes = known.sizes
            network = kind.kind(*sizes.tolist()).load_weights(known.weights)
        else:
            network = kind.kind(*sizes.tolist())
        key = base.fingerprint, options, *sizes[4:].tolist()
        learner = Learner(
            network, context, part, key, deadline, rate=options.rate, most_steps=options.updates
        )

        def policy(weights: Floats) -> Policy:
            return replace(base, brancher=kind(sizes, weights), branching=effort)

        _Run(context, learner, algorithm(learner.network), policy, deadline).play(known is not None)
    return policy(learner.best_weights)


@dataclass
class _Review:
    weights: Floats
    tasks: int
    nodes: list[float] = field(default_factory=list)


class _Run:
    def __init__(
        self,
        context: TrainingContext,
        learner: Learner,
        algorithm: Algorithm,
        policy: Callable[[Floats], Policy],
        deadline: float,
    ) -> None:
        self._context, self._learner, self._algorithm = context, learner, algorithm
        self._policy, self._deadline = policy, deadline
        self._seconds = max(deadline - time.time(), 1e-9)
        patience = context.terms.seconds(time.time() + _PATIENCE * self._seconds)
        self._terms = replace(context.terms, time_limit=patience)
        models = context.tune[:_MOST_REVIEWED]
        self._bundles = [models[k : k + _BUNDLE] for k in range(0, len(models), _BUNDLE)]
        self._reviews: dict[int, _Review] = {}  # by the numbers of their running tasks
        self._review_seconds: deque[float] = deque(maxlen=len(self._bundles))  # of each task
        self._were_whole: deque[bool] = deque(maxlen=_RECENT_GAMES)
        self._seen = 0

    def play(self, is_trained: bool) -> None:
        """A trained network is reviewed as it came, so that fine-tuning cannot make it worse."""
        episodes, pool = 0, self._context.pool
        tasks = self._tasks(is_trained and not self._learner.steps)
        for number, (seconds, results) in pool.each(operator.call, tasks, self._learn):
            if review := self._reviews.pop(number, None):
                self._review_seconds.append(seconds)
                review.tasks, review.nodes = review.tasks - 1, review.nodes + results
                if not review.tasks:
                    self._learner.review("nodes", geometric_mean(review.nodes), review.weights)
                continue
            for game in results:
                self._algorithm.remember(game)
                self._were_whole.append(all(UNKNOWN not in step.children for step in game))
            episodes += len(results)
            if episodes >= _TRIES_WITHOUT_BRANCHING and not self._algorithm.replay.added:
                break
        if not self._learner.steps:
            raise NothingToLearnError("these models branch too little within the budget")

    def _learn(self) -> bool:
        batch, added = self._context.options.batch, self._algorithm.replay.added
        if self._learner.done >= 1 or added < batch or self._seen >= _REUSE * added:
            return False
        self._seen += batch
        self._learner.step(self._algorithm.loss(self._learner.done))
        return True

    def _review_share(self) -> float:
        """Of the run, that a review would take now. A poor policy is too slow to be worth one."""
        if not self._review_seconds:
            return _FIRST_REVIEW_SHARE if fmean(self._were_whole or [0]) >= 0.5 else _REVIEW_SHARE
        rounds = math.ceil(len(self._bundles) / max(1, self._context.workers - 1))
        return fmean(self._review_seconds) * rounds / self._seconds

    def _tasks(self, review_first: bool) -> Iterator[Counting]:
        learner, fit, numbers = self._learner, self._context.fit, itertools.count()
        rng = np.random.default_rng([self._terms.seed, learner.steps])
        reviewed_at, steps, is_last = learner.done, learner.steps, False
        while not is_last:
            policy, share = self._policy(learner.network.weights()), self._review_share()
            is_last = learner.done + min(share, _REVIEW_SHARE) >= 1
            pause = max(1 / _REVIEWS, share / _REVIEW_SHARE)
            is_due = reviewed_at + pause < learner.done < 1 - pause / 2 and not self._reviews
            if review_first or (learner.steps > steps and (is_last or is_due)):
                reviewed_at, steps, review_first = learner.done, learner.steps, False
                review = _Review(learner.network.weights(), len(self._bundles))
                for bundle in self._bundles:
                    self._reviews[next(numbers)] = review
                    until = self._deadline + _OVERTIME * self._seconds
                    yield Counting(policy, bundle, self._terms, until)
            elif not is_last:
                actor = self._algorithm.actor(policy.brancher, learner.done)
                bundle = [fit[k] for k in rng.integers(len(fit), size=_BUNDLE)]
                reseeded = replace(self._terms, seed=int(rng.integers(2**20)))
                next(numbers)
                nodes = round(np.interp(learner.done, (0.0, 0.3), _EPISODE_NODES))
                yield Playing(policy, bundle, reseeded, self._deadline, actor, nodes)
