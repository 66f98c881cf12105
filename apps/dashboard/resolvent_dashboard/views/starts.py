"""The LP starts page: cold beside warm."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

import resolvent as rv
from resolvent_dashboard.jobs import Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import DEFAULT, SHIPPED, Comparison, Instances, Training
from resolvent_dashboard.views import choices, history, markup, reports, uploads, verdict
from resolvent_dashboard.views.verdict import figure

PAGE = "starts"
_LP_SOLVER = "highs"  # which the SDK's own LP methods are built on
_USUAL = Comparison(
    instances=Instances(count=20), policies=(SHIPPED,), solvers=(_LP_SOLVER,), lp_method="simplex"
)
_EXAMPLE = Training(
    name="auction-flow",
    instances=Instances(source="auction-lp", count=100, seed=0),
    method="flow-ot",
    solver=_LP_SOLVER,
    budget=60,
)
_METHODS = {"simplex": "Simplex", "ipm": "Interior point", "admm": "ADMM", "pdlp": "PDLP"}


def show(runner: Runner) -> None:
    """Draw the page. Its first visit runs simplex cold and warm on the hydro cases."""
    runner.submit_once(PAGE, _title(_USUAL), _USUAL)
    hint = "Start a run on the left, or open a stored report."
    history.show_page(runner, PAGE, _form, _results, hint)


@st.fragment
def _form(runner: Runner) -> None:
    st.subheader("Cold beside warm", anchor=False)
    instances, models = choices.instances(PAGE, _USUAL.instances)
    library = choices.Library(runner, [])
    policies = st.multiselect(
        "Warm starts", library.names, _USUAL.policies, **choices.kept(PAGE, "policies")
    )
    library.warn_if_seen(policies, instances)
    left, right = st.columns(2)
    method = left.selectbox(
        "LP method", rv.LP_METHODS, format_func=_name, **choices.kept(PAGE, "method")
    )
    with right:
        limit = choices.seconds(PAGE, "Limit per solve (s)", _USUAL.time_limit)
    st.caption(
        "A MILP stands for its LP relaxation. “shipped” holds simplex bases for the hydro cases. "
        "The other methods start from a point, which a flow policy predicts."
    )
    if st.button("Run cold and warm", type="primary", width="stretch"):
        with markup.refusals():
            if not instances.count:
                raise rv.InputError("upload at least one model first")
            named, files = library.split(policies)
            changes = {"policies": named, "time_limit": limit, "lp_method": method}
            task = _USUAL.model_copy(update={"instances": instances, **changes})
            history.submit(runner, PAGE, _title(task), task, {"models": models, **files})
    if st.button(
        "Train a start and try it",
        width="stretch",
        help=f"Trains `{_EXAMPLE.method}` on auction LPs for a minute. Then runs interior point "
        "and ADMM, cold and warm, on unseen ones.",
    ):
        _run_the_example(runner)
    uploads.open_stored(runner, PAGE, "Or open a stored report", _load)


def _run_the_example(runner: Runner) -> None:
    training = runner.submit(choices.POLICIES_PAGE, str(_EXAMPLE), _EXAMPLE, {})
    unseen = _EXAMPLE.instances.model_copy(update={"count": 20, "seed": 1})
    changes = {"instances": unseen, "policies": (), "trained_by": training.id}
    ipm, admm = (_USUAL.model_copy(update=changes | {"lp_method": m}) for m in ("ipm", "admm"))
    st.query_params["run"] = runner.submit(PAGE, _title(ipm), ipm, {}).id
    runner.submit(PAGE, _title(admm), admm, {})
    st.rerun()


def _load(path: Path) -> None:
    if reports.load_with_runs(path).lp_method is None:
        raise rv.InputError(f"{path} was made without --lp-method; open it under Compare")


def _name(method: str | None) -> str:
    return _METHODS.get(method or "", str(method))


def _title(task: Comparison) -> str:
    return f"{_name(task.lp_method)} on {task.instances}"


def _results(job: Job) -> None:
    if (stored := reports.Stored.of(job)) is None:
        return
    report = stored.report
    tone, (sentence, *_) = verdict.verdict(report)
    conditions = f"{_name(report.lp_method)}, to the same tolerance. Times include the prediction."
    markup.banner(tone, "So far: " * job.is_active + sentence, conditions, lead=True)
    summaries = report.summaries
    colours = rv.plots.colours(summary.policy for summary in summaries)
    cold = {s.solver: s for s in summaries if s.policy == DEFAULT}
    markup.cards(_card(s, cold[s.solver], colours[s.policy]) for s in summaries)
    for name in dict.fromkeys(run.policy for run in report.runs if "lp_start" in run.unused):
        markup.banner("bad", f"“{name}” had no start for some of these runs, so they began cold.")
    if job.is_active:
        return
    if any(len(run.residuals) > 1 for run in report.runs):
        reports.draw_one_instance(stored, "residuals")
    else:
        markup.note(
            "Simplex shows no residuals on its way. To see them by iteration and time, choose "
            "interior point or ADMM, or “Train a start and try it”."
        )
    for column, measure in zip(st.columns(2), ("iterations", "seconds"), strict=True):
        with column:
            stored.draw("scatter", measure)
    reports.show_runs(stored)


def _card(summary: rv.Summary, cold: rv.Summary, colour: str) -> markup.Card:
    iterations = f"{figure(summary.iterations)} iterations"
    seconds = f"{figure(summary.seconds)} s"
    fell = f"{summary.fallbacks} of {summary.instances} fell back on a cold start or on simplex"
    fallbacks = [fell] if summary.fallbacks else []
    if summary is cold:
        lines = ["on average", seconds, *fallbacks]
        return markup.Card("cold start", iterations, lines, colour=colour)
    saved = 1 - summary.iterations / cold.iterations if cold.iterations else 0.0
    lines = [
        f"{abs(saved):.0%} {'fewer' if saved >= 0 else 'more'} than cold",
        f"{seconds}: {verdict.change(summary.speed_up)} ({verdict.interval(summary)})",
        *fallbacks,
    ]
    tone: markup.Tone = "good" if saved > 0 else "bad" if saved < 0 else "plain"
    return markup.Card(f"warm, from {summary.policy}", iterations, lines, tone, colour)
