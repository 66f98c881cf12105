"""`reuse`: solve the past models in order as a memory would, with more trials."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.engine.observed import Observed
from resolvent.memory.learning import LearningSolve
from resolvent.memory.ledger import Ledger, Solve
from resolvent.memory.selection import leader_of
from resolvent.memory.signature import Signature
from resolvent.policy.policy import Policy
from resolvent.policy.running import Request
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.reuse.experience import Experience
from resolvent.reuse.labels import Labels
from resolvent.solvers.choice import likely_solver
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext

_LATEST = 40  # models; an experience holds no more points than these give
_TRIALS = 3  # on one model
_MOST_TRIALS = 60
_WARM = 0.25  # of the models; a later pass skips these, whose experience is small
_LONGEST_SOLVE = 0.2  # of the time


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with the fastest strategy, and the experience of the latest models.

    Each model is met with the experience of those before it alone, in every pass.
    """
    problems = [*dict.fromkeys([*context.fit, *context.tune])][-_LATEST:]
    standards = [standard_form(problem) for problem in problems]
    first = likely_solver(standards[0], base.needs)
    solvers = sorted(context.solvers, key=lambda name: name != first)
    signature = Signature.of(standards[0], Labels.of(standards[0]))
    ledger = Ledger(signature=signature)
    seconds = _LONGEST_SOLVE * (deadline - time.time())
    seen: dict[int, Observed] = {}
    for number in count():
        trials = ledger.trials
        known = base.experience or Experience.empty()
        for start in range(0, len(problems), context.workers):
            batch = range(start, min(start + context.workers, len(problems)))
            is_skipped = number and start < _WARM * len(problems)
            if not (is_skipped or (number and ledger.trials >= _MOST_TRIALS)):
                ranks = {problems[k].fingerprint: k - start for k in batch}
                task = _Solving(base, solvers, ledger, known, ranks, seconds)
                key = ("reuse", number, base.fingerprint, solvers)
                models = [problems[k] for k in batch]
                for k, arrays in context.run("solving", key, task, models, deadline):
                    entry = Solve.model_validate_json(str(arrays.pop("entry")))
                    ledger = ledger.after(entry, signature)
                    seen.setdefault(start + k, Observed(**arrays))
            for k in filter(seen.__contains__, batch):
                known = known.matched(standards[k]).after(seen[k])
        if ledger.trials - trials < 2 or time.time() >= deadline:
            break
    leader = leader_of(ledger.solves, solvers)
    if not any(timing.finished for solve in ledger.solves for timing in solve.timings):
        raise NothingToLearnError("no model was solved within the budget")
    if leader.is_stock and leader.solver == base.solver:
        raise NothingToLearnError("no strategy was faster than the solver's own")
    return leader.applied_to(base, known)


@dataclass(frozen=True)
class _Solving:
    """One model's answer and trials."""

    base: Policy
    solvers: Sequence[str]
    ledger: Ledger
    known: Experience
    ranks: dict[str, int]  # by fingerprint: its place among those that run side by side
    seconds: float

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        standard = standard_form(problem)
        left = solve_options.seconds(deadline)
        request = Request(
            problem=problem,
            standard=standard,
            gap=solve_options.gap,
            time_limit=min(left, self.seconds),
            started=time.perf_counter(),
            seed=solve_options.seed,
        )
        known = self.known.matched(standard)
        learning = LearningSolve(request, self.base, self.solvers, self.ledger, known)
        record, _ = learning.answer()
        if not record.is_proven() and time.time() >= deadline:
            return None
        most = min(_TRIALS, _MOST_TRIALS - self.ledger.trials)
        learning.request = replace(request, time_limit=left)
        learning.try_others(record, most, self.ranks[problem.fingerprint])
        return learning.observed.seen | {"entry": np.array(learning.entry().model_dump_json())}
