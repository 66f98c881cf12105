"""The Compare page: does learning pay?"""

from __future__ import annotations

import streamlit as st

import resolvent as rv
from resolvent_dashboard.jobs import Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import DEFAULT, Comparison, Instances
from resolvent_dashboard.views import choices, history, markup, reports, uploads, verdict
from resolvent_dashboard.views.verdict import figure, solver_name

PAGE = "compare"
_USUAL = Comparison()
_OPENING = Comparison(instances=Instances(days=3))  # short, since other runs wait for it


def show(runner: Runner) -> None:
    """Draw the page. Its first visit starts a short comparison."""
    runner.submit_once(PAGE, str(_OPENING.instances), _OPENING)
    hint = "Start a comparison on the left, or open a stored report."
    history.show_page(runner, PAGE, _form, _results, hint)


@st.fragment
def _form(runner: Runner) -> None:
    st.subheader("New comparison", anchor=False)
    instances, models = choices.instances(PAGE, _USUAL.instances)
    library = choices.Library(runner, list(rv.BUILT_IN))
    policies = st.multiselect(
        "Policies",
        library.names,
        _USUAL.policies,
        help="Each solver's default always runs. `no-learning` is the control: the same pipeline "
        "with plain rules. `shipped` was trained on hydro cases. Add your own under Policies.",
        **choices.kept(PAGE, "policies"),
    )
    library.warn_if_seen(policies, instances)
    solvers = st.multiselect(
        "Solvers", list(rv.SOLVERS), _USUAL.solvers, solver_name, **choices.kept(PAGE, "solvers")
    )
    gap, limit = choices.gap_and_limit(PAGE, _USUAL.time_limit)
    if st.button("Run the comparison", type="primary", width="stretch"):
        with markup.refusals():
            if not (instances.count and policies and solvers):
                raise rv.InputError("choose at least one instance, one policy and one solver")
            named, files = library.split(policies)
            task = Comparison(
                instances=instances,
                policies=named,
                solvers=tuple(solvers),
                gap=gap,
                time_limit=limit,
            )
            history.submit(runner, PAGE, str(instances), task, {"models": models, **files})
    uploads.open_stored(runner, PAGE, "Or open a stored report", reports.load_with_runs)


def _results(job: Job) -> None:
    stored = reports.Stored.of(job)
    if stored is None:
        if job.is_active:
            markup.banner(
                "plain",
                "Does learning pay? It is being measured on this machine.",
                "The default solver and each policy solve the same instances, one run at a time "
                "and to the same proven gap. The verdict appears after the first instance.",
                "“no-learning” is the control: the same pipeline, with a plain rule in place of "
                "each learned part. Learning pays where a policy beats that too.",
                lead=True,
            )
        return
    report = stored.report
    tone, (sentence, *details) = verdict.verdict(report)
    markup.banner(tone, "So far: " * job.is_active + sentence, *details, lead=True)
    _contenders(report)
    _conditions(report, job.is_active)
    _side_by_side(stored, "scatter", "profile")
    if not job.is_active:  # while runs are timed, the page draws little
        reports.draw_one_instance(stored, "bounds")
        _side_by_side(stored, "stages", "nodes")
        reports.show_runs(stored)


def _side_by_side(stored: reports.Stored, *plots: str) -> None:
    for column, plot in zip(st.columns(len(plots)), plots, strict=True):
        with column:
            stored.draw(plot)


def _contenders(report: rv.Report) -> None:
    summaries = report.summaries
    colours = rv.plots.colours(summary.policy for summary in summaries)
    for solver in dict.fromkeys(summary.solver for summary in summaries):
        markup.cards(_card(s, colours[s.policy]) for s in summaries if s.solver == solver)


def _card(summary: rv.Summary, colour: str) -> markup.Card:
    name = f"{summary.policy} on {solver_name(summary.solver)}"
    count = summary.instances
    seconds = f"{figure(summary.seconds)} s"
    proven = f"proved {summary.proven} of {count}"
    if summary.policy == DEFAULT:
        return markup.Card(name, seconds, ["the solver left to itself", proven], colour=colour)
    lines = [
        verdict.interval(summary),
        f"{seconds}; {proven}; faster on {summary.wins}",
        f"worst: {verdict.change(summary.worst_speed_up)}, on {summary.worst_instance}",
    ]
    if marks := summary.agreement:
        lines.append(f"chooses as strong branching at {marks.top_1:.0%} of {marks.nodes} nodes")
    tone = "bad" if summary.speed_up < 1 else verdict.tone(summary)
    return markup.Card(name, verdict.change(summary.speed_up), lines, tone, colour)


def _conditions(report: rv.Report, is_active: bool) -> None:
    threads = "one thread" if report.threads == 1 else f"{report.threads} threads"
    text = (
        f"Geometric means, inference included, on {threads} and to a gap of {100 * report.gap:g}%."
    )
    if capped := sum(run.stop_reason == rv.StopReason.TIME_LIMIT for run in report.runs):
        text += f" Runs that hit the time limit count with the time they took: {capped} did."
    if report.interrupted and not is_active:
        text += " It ended early; only the instances that every contender finished count."
    markup.note(text)
    unused = {(run.policy, run.solver, part): None for run in report.runs for part in run.unused}
    if unused:
        parts = (f"the {part} of {policy} on {solver}" for policy, solver, part in unused)
        markup.note(f"Did not apply in some runs: {'; '.join(parts)}.")
