"""A budgeted search over a policy's choices, on the tuning models."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import optuna

from resolvent.pairing import Gain
from resolvent.policy.policy import Policy
from resolvent.training.context import NothingToLearnError, TrainingContext
from resolvent.training.race import Race, race

Choices = Mapping[str, Sequence[Any]]

_MOST_TRIALS = 60
_FINALISTS = 3
_TRIAL_SHARE = 0.07  # of the time, for one trial
_SEARCH_SHARE = 0.78  # and for them all
_CAP = 2.5  # a run this many times slower than the leader's is stopped
_CEILING = 3.0  # so is any run that takes this many times a whole trial's time
_OUTLIER = 5.0  # times the median
_HOPELESS = 1.2  # a trial is stopped once it is this far behind in summed log-seconds


def tune(
    context: TrainingContext,
    base: Policy,
    choices: Choices,
    build: Callable[[dict[str, Any]], Policy],
    first_tries: Sequence[dict[str, Any]],
    deadline: float,
    *,
    needs_solver: bool = False,
) -> Policy:
    """The fastest policy found. What `first_tries` leave open takes the first of its choices."""
    seconds = deadline - time.time()
    search_until = time.time() + _SEARCH_SHARE * seconds
    leader = _Leader(context, base, _TRIAL_SHARE * seconds, search_until)
    if not leader.times:
        raise NothingToLearnError("no model was solved within the budget")
    if needs_solver and np.mean(leader.needs_solver) < 0.25:
        raise NothingToLearnError("the ladder rarely needs the solver")

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=context.solve_options.seed, n_startup_trials=0)
    study = optuna.create_study(sampler=sampler)
    for values in first_tries:
        study.enqueue_trial({name: options[0] for name, options in choices.items()} | values)
    scores = {base.fingerprint: (0.0, base)}
    for number in range(_MOST_TRIALS):
        if time.time() >= search_until:
            break
        trial = study.ask()
        policy = build({name: trial.suggest_categorical(name, c) for name, c in choices.items()})
        if policy.fingerprint not in scores:
            scores[policy.fingerprint] = (leader.meet(policy, f"trial {number + 1}"), policy)
        study.tell(trial, scores[policy.fingerprint][0])

    # The best of many noisy trials is partly luck, so the best meet again, on new models first.
    ranked = sorted(scores.values(), key=lambda entry: entry[0])
    runners_up = [p for score, p in ranked if p is not leader.policy and score < leader.score + 0.1]
    finalists = [leader.policy, *runners_up[: _FINALISTS - 1]]
    if not runners_up:
        return leader.policy
    again = context.tune[::-1]
    caps = leader.caps(2 * _CAP)
    final = race(context, "final", finalists, again, deadline, caps=caps)
    if len(final) < min(4, len(again)):
        return leader.policy
    gains = (Gain.of(final[:, [0, k]]) for k in range(len(finalists)))
    return finalists[int(np.argmax([gain.mean - gain.error for gain in gains]))]


class _Leader:
    """The best policy so far, timed on as many tuning models as one trial has time for."""

    def __init__(
        self, context: TrainingContext, policy: Policy, quota: float, deadline: float
    ) -> None:
        self._context = context
        self._quota = quota
        self._deadline = deadline
        self.policy = policy
        self._ceiling = _CEILING * quota
        self.score = 0.0  # mean log-seconds, relative to the first leader's
        self.times: dict[int, float] = {}
        self.needs_solver: list[float] = []
        self._extend(policy)

    def meet(self, policy: Policy, label: str) -> float:
        """The challenger's score. It leads if it finishes every model, and is clearly faster."""
        order = sorted(self._worth_timing())
        times = {}
        pairs = []
        problems = [self._context.tune[index] for index in order]
        task = Race([policy], self.caps(_CAP))
        key = ("trial", policy.fingerprint)
        gain = -1.0
        error = 0.0
        for k, result in self._context.run(label, key, task, problems, self._deadline):
            times[order[k]] = float(result["seconds"][0])
            pairs.append((self.times[order[k]], times[order[k]]))
            gain, error, _ = Gain.of(np.array(pairs))
            if -gain * len(pairs) > _HOPELESS + 0.05 * len(pairs):
                break
        if len(times) < len(order):
            return self.score + max(-gain, 0.1)
        if gain <= max(error, 0.03):
            return self.score - gain
        self.policy = policy
        self.score = self.score - gain
        self.times = self.times | times
        self._extend(policy)
        return self.score

    def _worth_timing(self) -> dict[int, float]:
        """Without the few models that would take most of every trial's time."""
        limit = max(_OUTLIER * float(np.median(list(self.times.values()) or [0])), self._quota / 4)
        return {index: seconds for index, seconds in self.times.items() if seconds <= limit}

    def caps(self, factor: float) -> dict[str, float]:
        """For a model that the leader has not met, as for its slowest."""
        slowest = max(self._worth_timing().values())
        return {
            problem.fingerprint: min(factor * self.times.get(index, slowest) + 0.5, self._ceiling)
            for index, problem in enumerate(self._context.tune)
        }

    def _extend(self, policy: Policy) -> None:
        """A faster leader leaves time for more models, which makes later trials less noisy."""
        context = self._context
        others = [index for index in range(len(context.tune)) if index not in self.times]

        def has_time() -> bool:
            return sum(self._worth_timing().values()) < self._quota * context.workers

        problems = [context.tune[index] for index in others]
        caps = {problem.fingerprint: self._ceiling for problem in problems}
        task = Race([policy], caps)
        key = ("trial", policy.fingerprint)
        for k, result in context.run("timing", key, task, problems, self._deadline, has_time):
            self.times[others[k]] = float(result["seconds"][0])
            self.needs_solver.append(result["needs_solver"][0])
