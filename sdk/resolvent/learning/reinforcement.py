"""The loop of `dqn` and `planbb`: actors solve in the pool, while this process learns."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import geometric_mean
from typing import Any, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from resolvent.arrays import Floats
from resolvent.branching.agents import QAgent
from resolvent.branching.effort import Branching
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.branching.node import Node
from resolvent.episodes import play
from resolvent.learning.descent import Learner, seeded
from resolvent.learning.experience import Game, Step, game_of
from resolvent.learning.replay import Replay
from resolvent.learning.samples import check_can_branch
from resolvent.learning.workshop import NothingToLearnError, Terms, Workshop
from resolvent.networks.graph import Tensor
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import StopReason

_BUNDLE = 2  # models in one task
_MOST_NODES = 2000  # of an episode, so that a poor policy cannot hold up an actor
_MOST_REVIEWED, _REVIEW_NODES = 40, 5000
_REVIEWS, _REVIEW_SHARE = 12, 0.2  # at most so many, in at most this share of the actors' time
_REUSE = 12  # how often the learner may see an example, on average
_TRIES_WITHOUT_BRANCHING = 16


class AgentOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: int = Field(default=32, ge=4, le=512)
    batch: int = Field(default=32, ge=1, le=4096)
    rate: float = Field(default=2e-3, gt=0)
    updates: int = Field(default=200_000, ge=1)
    replay_mb: float = Field(default=512, gt=0)


Actor = Callable[[Node], Step]


class Algorithm(Protocol):
    replay: Replay[Any]

    def actor(self, agent: Any, done: float) -> Actor:
        """An exploring player, for when this share of the run is done. It goes to a worker."""

    def remember(self, game: Game) -> None: ...

    def loss(self, done: float) -> Tensor: ...


def reinforce(
    workshop: Workshop,
    base: Policy,
    deadline: float,
    part: str,
    kind: type[QAgent],
    algorithm: Callable[[Any], Algorithm],
) -> Policy:
    """The base with the agent whose trees were smallest on the tuning models."""
    check_can_branch(workshop)
    options: AgentOptions = workshop.options
    sizes = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, options.width])
    known = base.brancher if type(base.brancher) is kind else None
    with seeded(workshop.terms.seed):
        if known:
            sizes = known.sizes
            network = kind.kind(*sizes.tolist()).load_weights(known.weights)
        else:
            network = kind.kind(*sizes.tolist())
        key = base.fingerprint, options
        learner = Learner(
            network, workshop, part, key, deadline, rate=options.rate, most_steps=options.updates
        )

        def policy(weights: Floats) -> Policy:
            return replace(base, brancher=kind(sizes, weights), branching=Branching())

        _Run(workshop, learner, algorithm(learner.network), policy, deadline).play()
    return policy(learner.best_weights)


@dataclass
class _Review:
    weights: Floats
    tasks: int
    nodes: list[float] = field(default_factory=list)
    seconds: float = 0.0


@dataclass
class _Run:
    workshop: Workshop
    learner: Learner
    algorithm: Algorithm
    policy: Callable[[Floats], Policy]
    deadline: float
    _reviews: dict[int, _Review] = field(default_factory=dict)  # by the number of their tasks
    _review_seconds: float = 0.0
    _seen: int = 0

    def play(self) -> None:
        episodes = 0
        for number, (seconds, results) in self.workshop.pool.each(
            _timed, self._tasks(), self._learn
        ):
            if review := self._reviews.pop(number, None):
                self._take(review, seconds, results)
                continue
            for game in results:
                self.algorithm.remember(game)
            episodes += len(results)
            self._review_seconds = self._review_seconds or self._expected_review(seconds)
            if episodes >= _TRIES_WITHOUT_BRANCHING and not self.algorithm.replay.added:
                break
        if not self.learner.steps:
            reason = "branch too little" if episodes else "were not solved within the budget"
            raise NothingToLearnError(f"these models {reason}")

    def _expected_review(self, task_seconds: float) -> float:
        tasks = min(len(self.workshop.tune), _MOST_REVIEWED) / _BUNDLE
        seconds = task_seconds * tasks / max(1, self.workshop.workers - 1)
        return min(seconds, _REVIEW_SHARE**2 * (self.deadline - time.time()))

    def _learn(self) -> bool:
        batch, added = self.workshop.options.batch, self.algorithm.replay.added
        if self.learner.done >= 1 or added < batch or self._seen >= _REUSE * added:
            return False
        self._seen += batch
        self.learner.step(self.algorithm.loss(self.learner.done))
        return True

    def _tasks(self) -> Iterator[Callable[[], list[Any]]]:
        learner, terms, numbers = self.learner, self.workshop.terms, itertools.count()
        rng, fit = np.random.default_rng([terms.seed, learner.steps]), self.workshop.fit
        total = max(self.deadline - time.time(), 1e-9)
        patience = terms.seconds(time.time() + total / 20)
        reviewed_at, steps = learner.done, learner.steps
        while True:
            is_last = learner.done + self._review_seconds / total >= 1
            pause = max(1 / _REVIEWS, self._review_seconds / total / _REVIEW_SHARE)
            is_due = learner.done - reviewed_at > pause and learner.done + pause / 2 < 1
            if learner.steps > steps and (is_last or (is_due and not self._reviews)):
                reviewed_at, steps = learner.done, learner.steps
                models = self.workshop.tune[:_MOST_REVIEWED]
                starts = range(0, len(models), _BUNDLE)
                review = _Review(learner.network.weights(), len(starts))
                for start in starts:
                    self._reviews[next(numbers)] = review
                    bundle = models[start : start + _BUNDLE]
                    yield _Counting(self.policy(review.weights), bundle, terms, patience)
            if is_last:
                return
            policy = self.policy(learner.network.weights())
            actor = self.algorithm.actor(policy.brancher, learner.done)
            bundle = [fit[k] for k in rng.integers(len(fit), size=_BUNDLE)]
            next(numbers)
            reseeded = replace(terms, seed=int(rng.integers(2**20)))
            yield _Playing(policy, bundle, reseeded, patience, actor)

    def _take(self, review: _Review, seconds: float, nodes: list[float]) -> None:
        review.tasks, review.seconds = review.tasks - 1, review.seconds + seconds
        review.nodes += nodes
        if not review.tasks:
            self._review_seconds = review.seconds / max(1, self.workshop.workers - 1)
            self.learner.review("nodes", geometric_mean(review.nodes), review.weights)


def _timed(task: Callable[[], list[Any]]) -> tuple[float, list[Any]]:
    began = time.perf_counter()
    results = task()
    return time.perf_counter() - began, results


@dataclass(frozen=True)
class _Counting:
    """The policy's trees, as it would be used. An unfinished tree counts as the largest."""

    policy: Policy
    problems: Sequence[Problem]
    terms: Terms
    seconds: float

    def __call__(self) -> list[Any]:
        limits = self.limits(_REVIEW_NODES)
        results = (solve(problem, "scip", self.policy, **limits) for problem in self.problems)
        return [
            max(1, result.nodes) if result.stop_reason is StopReason.PROVEN else _REVIEW_NODES
            for result in results
        ]

    def limits(self, nodes: int) -> dict[str, Any]:
        stated = {"gap": self.terms.gap, "time_limit": self.seconds, "seed": self.terms.seed}
        return stated | {"options": {"limits/totalnodes": nodes}}


@dataclass(frozen=True)
class _Playing(_Counting):
    actor: Actor

    def __call__(self) -> list[Any]:
        return [self._game(problem) for problem in self.problems]

    def _game(self, problem: Problem) -> Game:
        player = _Player(self.actor)
        effort = Branching(exact=getattr(self.actor, "exact", False))
        episode, result = play(
            problem,
            replace(self.policy, brancher=player, branching=effort),
            depth_first=True,
            observe=lambda node: player.step,
            **self.limits(_MOST_NODES),
        )
        if player.failure:
            raise player.failure
        return game_of(episode, result.stop_reason is StopReason.PROVEN)


@dataclass
class _Player:
    """An actor as a brancher. A solve would only warn of its failure, and training must stop."""

    actor: Actor
    step: Step | None = None
    failure: Exception | None = None

    def score(self, node: Node) -> Floats:
        try:
            self.step = self.actor(node)
        except Exception as error:
            self.failure = error
            raise
        return np.where(np.arange(len(node.values)) == self.step.action, 0.0, -math.inf)
