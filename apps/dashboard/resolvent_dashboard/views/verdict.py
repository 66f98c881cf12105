"""A report's figures in words."""

from __future__ import annotations

from collections.abc import Sequence

import resolvent as rv
from resolvent_dashboard.tasks import DEFAULT, NO_LEARNING
from resolvent_dashboard.views.markup import Tone

_WIDEST = 100  # from end to end, of an interval that is worth showing


def solver_name(solver: str) -> str:
    """A solver as its makers spell it."""
    return (solver in rv.SOLVERS and rv.SOLVERS[solver].title) or solver


def figure(number: float) -> str:
    """A number in three digits, and never with an exponent if it is large."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def change(speed_up: float) -> str:
    """A speed-up in words, such as "2x faster" or "3x slower"."""
    return f"{figure(speed_up)}x faster" if speed_up >= 1 else f"{figure(1 / speed_up)}x slower"


def interval(summary: rv.Summary) -> str:
    """The speed-up's 95% interval in words, in the direction of `change`."""
    if summary.interval is None:
        return "one instance, so no interval"
    low, high = summary.interval
    if low < 1 < high:
        if high > _WIDEST * low:
            return "too few instances for a useful interval"
        return f"95% interval: {change(low)} to {change(high)}"
    low, high = (low, high) if summary.speed_up >= 1 else (1 / high, 1 / low)
    return f"95% interval: {figure(low)}x to {figure(high)}x"


def tone(summary: rv.Summary) -> Tone:
    """Good or bad if the interval leaves no doubt, else plain."""
    low, high = summary.interval or (1, 1)
    return "good" if low > 1 else "bad" if high < 1 else "plain"


def versus(summary: rv.Summary, baseline: str) -> str:
    """A clause on the policy's speed against `baseline`, with its interval."""
    if summary.interval and tone(summary) == "plain":
        measured = f"{change(summary.speed_up)}; {interval(summary)}"
        return f"“{summary.policy}” is not clearly faster or slower than {baseline} ({measured})"
    return f"“{summary.policy}” is {change(summary.speed_up)} than {baseline} ({interval(summary)})"


def verdict(report: rv.Report) -> tuple[Tone, list[str]]:
    """One sentence on the last learned policy, against the fastest default; then what it adds."""
    summaries = report.summaries
    default = min((s for s in summaries if s.policy == DEFAULT), key=lambda s: s.seconds)
    contenders = [s for s in summaries if s.solver == default.solver and s.policy != DEFAULT]
    learned = [s for s in contenders if s.policy not in rv.BUILT_IN]
    lead = (learned or contenders or [default])[-1]
    baseline = "the cold start" if report.lp_method else f"default {solver_name(default.solver)}"
    conflicts = report.disagreements
    agreement = f"objectives DISAGREE on {_few(conflicts)}" if conflicts else "all objectives agree"
    proven = f"{lead.proven} of {lead.instances} instances were proven"
    if lead.proven != default.proven:
        proven += f" (by the default, {default.proven})"
    speed = f"Only {baseline} ran" if lead is default else f"Policy {versus(lead, baseline)}"
    lines = [f"{speed}, {agreement}, and {proven}."]
    for added in _over_no_learning(report, default.solver):
        lines.append(f"What learning adds: {versus(added, NO_LEARNING)}.")
    has_fault = bool(conflicts) or lead.proven < default.proven
    return "bad" if has_fault else tone(lead), lines


def _over_no_learning(report: rv.Report, solver: str) -> list[rv.Summary]:
    """The learned policies' summaries, with the control in the default's place."""
    runs = [run for run in report.runs if run.solver == solver]
    control = {
        run.instance: run.model_copy(update={"policy": DEFAULT})
        for run in runs
        if run.policy == NO_LEARNING
    }
    not_learned = (DEFAULT, *rv.BUILT_IN)
    learned = [run for run in runs if run.policy not in not_learned and run.instance in control]
    rebased = report.model_copy(update={"runs": (*control.values(), *learned)})
    return [summary for summary in rebased.summaries if summary.policy != DEFAULT]


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
