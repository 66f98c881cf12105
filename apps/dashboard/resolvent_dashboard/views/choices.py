"""The fields that several forms share. Each keeps its value while the user is on other pages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

import resolvent as rv
from resolvent_dashboard.jobs import POLICY, File, Job, is_instance
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import DEFAULT, FILES, HYDRO_CASES, SHIPPED, Instances
from resolvent_dashboard.views.uploads import upload
from resolvent_dashboard.views.verdict import solver_name

POLICIES_PAGE = "policies"
_GAPS = (1e-2, 5e-3, 1e-3, 1e-4, 1e-5, 1e-6, 0.0)
_SOURCES = {HYDRO_CASES: "Built-in hydro cases", FILES: "My own MPS, LP or UAI files"}


def kept(page: str, field: str) -> dict[str, Any]:
    """The keywords that make a widget keep its value while the user is on other pages."""
    return {"key": f"{page}-{field}", "persist_state": "session"}


def instances(page: str, usual: Instances) -> tuple[Instances, list[File]]:
    """Ask which models to take, and return that choice with any uploaded files."""
    source = st.selectbox(
        "Instances",
        [*_SOURCES, *rv.family_names()],
        format_func=lambda name: _SOURCES.get(name, f"Generated: {name}"),
        **kept(page, "source"),
    )
    if source == FILES:
        label = "Models (.mps, .lp, or .uai with its .evid; each may be .gz, .bz2, .xz or .zip)"
        files = upload(label, f"{page}-models", many=True)
        names = [file.name for file in files]
        return Instances(source=FILES, count=sum(is_instance(n, names) for n in names)), files
    left, middle, right = st.columns(3)
    fields = {
        "count": left.number_input("How many", 1, 10_000, usual.count, **kept(page, "count")),
        "seed": right.number_input("Seed", 0, 2**31 - 1, usual.seed, **kept(page, "seed")),
    }
    if source == HYDRO_CASES:
        fields["days"] = middle.number_input("Days", 1, 31, usual.days, **kept(page, "days"))
    else:
        fields["size"] = middle.selectbox("Size", rv.SIZES, **kept(page, "size"))
    return Instances(source=source, **fields), []


def solver(page: str) -> str:
    """Ask for one of the solvers."""
    return st.selectbox("Solver", list(rv.SOLVERS), format_func=solver_name, **kept(page, "solver"))


def gap(page: str, *, automatic: bool = False) -> Any:
    """Ask for the gap. With `automatic`, None is a choice too, and the usual one."""
    gaps, usual = ((None, *_GAPS), 0) if automatic else (_GAPS, 3)
    return st.selectbox("Gap", gaps, usual, _in_percent, **kept(page, "gap"))


def _in_percent(gap: float | None) -> str:
    return "automatic" if gap is None else f"{100 * gap:g}%"


def seconds(page: str, label: str, usual: float) -> int:
    """Ask for a number of seconds, up to a week."""
    return st.number_input(label, 1, 7 * 86_400, int(usual), 10, **kept(page, "seconds"))


def gap_and_limit(page: str, usual_limit: float, *, automatic: bool = False) -> tuple[Any, int]:
    """Ask for the gap and the time limit, side by side."""
    left, right = st.columns(2)
    with left:
        chosen = gap(page, automatic=automatic)
    with right:
        return chosen, seconds(page, "Limit per solve (s)", usual_limit)


def policy_file(job: Job) -> Path | None:
    """What a job of the Policies page has trained or opened."""
    paths = [job.folder / POLICY] if job.task else job.inputs("stored")
    return next((path for path in paths if path.exists()), None)


def policy_name(job: Job) -> str:
    """The name that a policy was trained under, or else that of its file."""
    return getattr(job.task, "name", Path(job.title).stem)


class Library:
    """The policies on offer, by a name that is each one's alone."""

    def __init__(self, runner: Runner, built_in: Sequence[str]) -> None:
        self.named = [*built_in, SHIPPED]
        self.stored: dict[str, Job] = {}
        for job in filter(policy_file, runner.jobs(POLICIES_PAGE)):
            name = policy_name(job)
            number = 1
            while name in (*self.names, *rv.BUILT_IN, DEFAULT):
                number += 1
                name = f"{policy_name(job)} ({number})"
            self.stored[name] = job

    @property
    def names(self) -> list[str]:
        """The built-in policies, and then the stored ones."""
        return [*self.named, *self.stored]

    def split(self, chosen: Sequence[str]) -> tuple[tuple[str, ...], Mapping[str, list[File]]]:
        """Split the chosen policies into those that a task names, and those that go as files."""
        paths = {name: policy_file(self.stored[name]) for name in chosen if name in self.stored}
        files = [File(f"{name}.policy", path.read_bytes()) for name, path in paths.items() if path]
        return tuple(name for name in self.named if name in chosen), {"policies": files}

    def warn_if_seen(self, chosen: Sequence[str], instances: Instances) -> None:
        """Warn if a chosen policy was trained on these instances.

        Instance k of a seed is the same whatever the count.
        """
        drawn = instances.model_copy(update={"count": 0})
        for job in (self.stored[name] for name in chosen if name in self.stored):
            own = getattr(job.task, "instances", None)
            if own and own.source != FILES and own.model_copy(update={"count": 0}) == drawn:
                st.warning("A policy was trained on these instances. Take another seed.")
                return
