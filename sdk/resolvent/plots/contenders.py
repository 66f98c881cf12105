"""A report's runs, by who ran them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle

from resolvent.comparison.report import Report
from resolvent.comparison.statistics import DEFAULT, Run
from resolvent.errors import InputError
from resolvent.plots.style import colours
from resolvent.result import Status
from resolvent.solvers import DEFAULT_SOLVER

# A marker and a line style, for the default solver and for the others.
_PLAIN_MARKS = ("o", "-")
_OTHER_MARKS = (("^", "--"), ("s", "-."), ("D", ":"))


@dataclass(frozen=True)
class Contender:
    """A policy on a solver. The policy sets the colour; the solver sets the marks."""

    policy: str
    label: str
    colour: str
    marker: str
    line: str
    runs: list[Run]


def contenders(report: Report) -> list[Contender]:
    """The report's runs grouped by solver and policy, each group with its label and look."""
    if not report.runs:
        raise InputError("the report holds no runs")
    groups = defaultdict(list)
    for run in report.runs:
        groups[run.solver, run.policy].append(run)
    palette = colours(policy for _, policy in groups)
    solvers = dict.fromkeys(solver for solver, _ in groups)
    has_several = len(solvers) > 1
    others = (solver for solver in solvers if solver != DEFAULT_SOLVER)
    other_marks = dict(zip(others, cycle(_OTHER_MARKS)))
    everyone = []
    for (solver, policy), runs in groups.items():
        name = "cold start" if report.lp_method and policy == DEFAULT else policy
        label = f"{name}, {solver}" if has_several else name
        is_plain = not has_several or solver == DEFAULT_SOLVER
        marker, line = _PLAIN_MARKS if is_plain else other_marks[solver]
        everyone.append(Contender(policy, label, palette[policy], marker, line, runs))
    return everyone


def runs_on(report: Report, instance: str | None) -> list[tuple[Contender, Run]]:
    """Each contender's run on this instance, by default the first."""
    everyone = contenders(report)
    name = report.runs[0].instance if instance is None else instance
    own = [(one, run) for one in everyone for run in one.runs if run.instance == name]
    if not own:
        raise InputError(f"the report has no instance {instance!r}")
    return own


def is_proven(run: Run) -> bool:
    """Whether the run ended with a proof: optimal, infeasible or unbounded."""
    return run.status not in (Status.FEASIBLE, Status.NO_SOLUTION)
