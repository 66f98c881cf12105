"""`basis`: store the LP basis that most of the models agree on."""

import time
from dataclasses import dataclass, replace

import numpy as np

from resolvent.conditioning.conditioner import NearestInteger
from resolvent.learning.store import Arrays
from resolvent.learning.workshop import NothingToLearnError, Terms, Workshop
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.relaxation.bases import StoredBases
from resolvent.relaxation.root import solve_root
from resolvent.relaxation.start import LPStart


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    """Vote twice. Solves that start from the first vote settle their ties alike."""
    bases, problems = None, workshop.fit
    for ballot, until in enumerate(((time.time() + deadline) / 2, deadline)):
        solved = workshop.run("bases", ("bases", ballot), _Voter(bases), problems, until)
        votes = [(tuple(v["shape"].tolist()), v["statuses"]) for _, v in solved if v]
        bases = StoredBases.by_vote(votes) if votes else bases
    if bases is None:
        raise NothingToLearnError("no relaxation was solved within the budget")
    return with_start(base, bases, workshop)


def with_start(base: Policy, start: LPStart, workshop: Workshop) -> Policy:
    """Only the ladder solves a MILP's relaxation itself, so a MILP's policy gets a conditioner."""
    conditioner = base.conditioner or (None if workshop.fit[0].is_lp else NearestInteger())
    return replace(base, lp_start=start, conditioner=conditioner)


@dataclass(frozen=True)
class _Voter:
    start: StoredBases | None

    def __call__(self, problem: Problem, terms: Terms, deadline: float) -> Arrays | None:
        record = terms.record(problem, terms.seconds(deadline))
        lp, root = solve_root(record, self.start)
        if root is None:
            return None if record.must_stop() else {}
        return {"shape": np.array(root.problem.shape), "statuses": lp.statuses(root)}
