"""`basis`: a simplex start, predicted status by status where that beats the models' vote."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resolvent.checkpoints import Arrays
from resolvent.lp.root import solve_root
from resolvent.lp.start import LPStart
from resolvent.methods.basis.regression import Solved, fit_statuses
from resolvent.methods.basis.votes import StoredBases
from resolvent.pairing import time_in_turn
from resolvent.policy.policy import Policy
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext
from resolvent.training.starts import with_start

_FIRST_VOTERS = 40
_LEAST_ALIKE = 16  # models of one shape, below which only the vote is stored
_TIMED = 16
_ROUNDS = ((0.3, 0.5), (0.65, 0.9))  # shares of the time, by which solving and fitting end


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with the faster of two simplex starts: the vote, or predicted statuses.

    Each round solves from the last one's start, so that the models settle their ties alike.
    """
    began = time.time()
    seconds = deadline - began
    problems = context.fit
    voters = problems[:: len(problems) // _FIRST_VOTERS + 1]
    solved = _solved(context, 0, None, voters, began + 0.15 * seconds)
    votes = start = _vote(solved) if solved else None
    for number, (solving, fitting) in enumerate(_ROUNDS, 1):
        solved = _solved(context, number, start, problems, began + solving * seconds)
        if solved:
            votes = start = _vote(solved)
            alike = [model for model in solved if model.problem.shape == tuple(votes.shapes[0])]
            if len(alike) >= _LEAST_ALIKE:
                until = began + fitting * seconds
                start = fit_statuses(votes, alike, context.solve_options.seed, until) or votes
    if votes is None or start is None:
        raise NothingToLearnError("no relaxation was solved within the budget")
    if start is not votes:
        timed = context.run(
            "timing", "starts", _Timer((votes, start)), context.tune[:_TIMED], deadline
        )
        if sum(np.log(run["seconds"][0] / run["seconds"][1]) for _, run in timed) < 0:
            start = votes
    return with_start(base, start, context)


def _solved(
    context: TrainingContext,
    number: int,
    start: LPStart | None,
    problems: Sequence[Problem],
    end: float,
) -> list[Solved]:
    """The models whose relaxations are solved from `start` by `end`, with their bases."""
    done = dict(context.run("bases", ("bases", number), _Labeller(start), problems, end))
    return [Solved(standard_form(problems[k]), **done[k]) for k in sorted(done) if done[k]]


def _vote(solved: list[Solved]) -> StoredBases:
    return StoredBases.by_vote((model.problem.shape, model.statuses) for model in solved)


@dataclass(frozen=True)
class _Labeller:
    """Solves a model's relaxation, and gives its optimal basis and point."""

    start: LPStart | None

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        record = solve_options.record(problem, solve_options.seconds(deadline))
        lp, root = solve_root(record, self.start)
        if root is None:
            return None if record.must_stop() else {}
        return {"statuses": lp.statuses(root), "point": root.point}


@dataclass(frozen=True)
class _Timer:
    starts: tuple[LPStart, ...]

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        def is_in_time(start: LPStart) -> bool:
            record = solve_options.record(problem, solve_options.seconds(deadline))
            solve_root(record, start)
            return not record.must_stop()

        first = int(problem.fingerprint[0], 16)  # neither always runs first
        were_in_time, seconds = time_in_turn(is_in_time, self.starts, first)
        return {"seconds": seconds} if all(were_in_time) else None
