"""The Policies page: what a policy holds, and how it came to."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import streamlit as st
from pydantic import BaseModel

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_dashboard.drawing import svg
from resolvent_dashboard.jobs import EVENTS, Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import SHIPPED, Instances, Training
from resolvent_dashboard.views import choices, history, markup, uploads, verdict

PAGE = choices.POLICIES_PAGE
_USUAL = Training(name="my-policy", instances=Instances(count=100, seed=0))
_NAME = re.compile(r'[^\\/:*?"<>|\x00-\x1f]{1,60}')  # it becomes a file's name
_ROLES = {
    "conditioner": "Guesses which integers to fix",
    "lp_start": "Starts the LP",
    "brancher": "Chooses the variable to branch on",
    "bounder": "Predicts multipliers for a bound",
}


def show(runner: Runner) -> None:
    """Draw the training form, and the chosen policy: by default the hydro app's own."""
    with st.sidebar:
        _form(runner)
    if job := history.choose(runner, runner.jobs(PAGE), f"{SHIPPED}: the hydro app's own policy"):
        history.follow(runner, job, _results)
    else:
        origin = "synthetic prices and inflows, on the built-in valley and on random ones"
        _describe(hydro.shipped_policy(), SHIPPED, origin)


@st.fragment
def _form(runner: Runner) -> None:
    st.subheader("Train a policy", anchor=False)
    name = st.text_input("Name", _USUAL.name, **choices.kept(PAGE, "name")).strip()
    instances, models = choices.instances(PAGE, _USUAL.instances)
    left, right = st.columns(2)
    with left:
        method = st.selectbox(
            "Method",
            ["auto", *rv.METHODS],
            help="`auto` tries several, and keeps each part that measures faster.",
            **choices.kept(PAGE, "method"),
        )
        solver = choices.solver(PAGE)
    with right:
        budget = choices.seconds(PAGE, "Budget (s)", _USUAL.budget)
        gap = choices.gap(PAGE)
    library = choices.Library(runner, [])
    base = st.selectbox(
        "Add to a policy", library.names, None, placeholder="none", **choices.kept(PAGE, "base")
    )
    relax = st.checkbox("Train on the LP relaxations", **choices.kept(PAGE, "relax"))
    if st.button("Start training", type="primary", width="stretch"):
        with markup.refusals():
            if not _NAME.fullmatch(name):
                raise rv.InputError('a name has 1 to 60 characters, and none of \\ / : * ? " < > |')
            named, files = library.split([base] if base else [])
            task = Training(
                name=name,
                instances=instances,
                method=method,
                policies=named,
                solver=solver,
                gap=gap,
                budget=budget,
                relax=relax,
            )
            history.submit(runner, PAGE, str(task), task, {"models": models, **files})
    uploads.open_stored(runner, PAGE, "Or open a policy file", rv.Policy.load)


def _results(job: Job) -> None:
    if path := choices.policy_file(job):
        name = choices.policy_name(job)
        task = job.task
        _describe(_load(path), name, str(task.instances) if isinstance(task, Training) else "")
        file = f"{name}.policy"
        st.download_button("Download the policy", path.read_bytes, file, on_click="ignore")
    elif events := job.read(EVENTS):
        trials = [rv.Trial(**trial) for trial in events["trials"]]
        _measures(trials, [rv.CurvePoint(**point) for point in events["curve"]])
    elif job.is_active:
        markup.note("Each part's verdict, and each learning curve, appears as it is measured.")
    if job.state == "stopped":
        markup.note("Run again resumes from the solves that were finished.")


@st.cache_resource(max_entries=4, show_spinner=False)
def _load(path: Path) -> rv.Policy:
    return rv.Policy.load(path)


def _describe(policy: rv.Policy, name: str, origin: str) -> None:
    if record := policy.history:
        kept = ", ".join(trial.part for trial in record.trials if trial.kept) or "nothing"
        solver = verdict.solver_name(policy.solver or "any solver")
        sentence = (
            f"Policy “{name}” was trained for {solver} on {record.models} models in "
            f"{record.seconds:.0f} s, and kept: {kept}."
        )
        models = "; ".join(filter(None, [origin, record.trained_on]))
        details = f"Method: {record.method}. Gap: {100 * record.gap:g}%."
        if models:
            details += f" Models: {models}."
        markup.banner("plain", sentence, details, lead=True)
        _measures(record.trials, record.curve)
    else:
        markup.banner("plain", f"Policy “{name}” holds no record of a training.", lead=True)
    st.subheader("What it holds", anchor=False)
    if contents := list(_contents(policy)):
        markup.table(("Part", "Role", "Contents"), contents)
    else:
        markup.note("No advice: with this policy, the solver runs as it would by default.")


def _measures(trials: Sequence[rv.Trial], curve: Sequence[rv.CurvePoint]) -> None:
    left, right = st.columns(2)
    left.image(_picture("validation", tuple(trials)), width="stretch")
    right.image(_picture("learning_curve", tuple(curve)), width="stretch")
    rows = [
        (
            trial.part,
            "kept" if trial.kept else "dropped",
            f"{verdict.change(trial.speed_up)} on {trial.models} models" if trial.speed_up else "",
            trial.note,
        )
        for trial in trials
    ]
    if rows:
        markup.table(("Part", "Verdict", "On held-out models", "Note"), rows)


@st.cache_resource(max_entries=16, show_spinner=False, hash_funcs={tuple: repr})
def _picture(plot: str, events: tuple[BaseModel, ...]) -> str:
    return svg(getattr(rv.plots, plot), events)


def _contents(policy: rv.Policy) -> Iterator[tuple[str, str, str]]:
    """A table row for each thing that the policy holds. A stored part is a dataclass."""
    for role, part in vars(policy).items():
        if dataclasses.is_dataclass(part):
            numbers = sum(np.size(getattr(part, f.name)) for f in dataclasses.fields(part))
            size = f"{numbers:,} learned numbers" if numbers else "a plain rule"
            yield role, _ROLES.get(role, ""), f"{type(part).__name__}: {size}"
    if policy.conditioner:
        yield "ladder", "The effort for each rung", _listed(dict(policy.ladder))
    if policy.brancher:
        yield "branching", "The effort at each node", _listed(dict(policy.branching))
    if policy.settings:
        yield "settings", "The solver's own options", _listed(policy.settings)


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in values.items()
    )
