"""What the Compare and LP starts pages both do with a report."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

import resolvent as rv
from resolvent_dashboard.drawing import svg
from resolvent_dashboard.jobs import REPORT, Job
from resolvent_dashboard.tasks import DEFAULT

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])"


class Stored(NamedTuple):
    """A report's file at one moment: the key to what is read and drawn from it."""

    path: str
    changed: int

    @classmethod
    def of(cls, job: Job) -> Stored | None:
        """The job's report, or None while it has none."""
        for path in [job.folder / REPORT] if job.task else job.inputs("stored"):
            if path.exists():
                return cls(str(path), path.stat().st_mtime_ns)
        return None

    @property
    def report(self) -> rv.Report:
        """The report, read once for each state of its file."""
        return _load(self)

    def draw(self, plot: str, *arguments: str) -> None:
        """Draw the figure of this name in `rv.plots`."""
        st.image(_picture(self, plot, *arguments), width="stretch")


def load_with_runs(path: Path) -> rv.Report:
    """Read a report, and refuse one that holds no runs."""
    report = rv.Report.load(path)
    if not report.runs:
        raise rv.InputError(f"{path} holds no runs")
    return report


@st.cache_resource(max_entries=4, show_spinner=False)
def _load(stored: Stored) -> rv.Report:
    return load_with_runs(Path(stored.path))


@st.cache_resource(max_entries=64, show_spinner=False)
def _picture(stored: Stored, plot: str, *arguments: str) -> str:
    return svg(getattr(rv.plots, plot), stored.report, *arguments)


@st.fragment
def draw_one_instance(stored: Stored, plot: str) -> None:
    """Ask for an instance, and draw this figure of it."""
    names = dict.fromkeys(run.instance for run in stored.report.runs)
    instance = st.selectbox("Instance", names, key=f"instance-{stored.path}", width=420)
    stored.draw(plot, instance)


def show_runs(stored: Stored) -> None:
    """Draw the table of every run, with buttons to download it and the report."""
    table = runs_table(stored.report)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Every run", anchor=False)
        st.download_button(
            "Download CSV", lambda: as_csv(table), "runs.csv", "text/csv", on_click="ignore"
        )
        whole = Path(stored.path).read_bytes
        st.download_button("Download the report", whole, "comparison.report", on_click="ignore")
    short = st.column_config.NumberColumn(format="%.3f")
    st.dataframe(table, hide_index=True, column_config={"seconds": short, "speed-up": short})


def runs_table(report: rv.Report) -> pd.DataFrame:
    """A row for each run, with its speed-up over its solver's default."""
    import pandas as pd  # slow to load, and the first page needs none

    default = {(run.solver, run.instance): run for run in report.runs if run.policy == DEFAULT}
    before = ("instance", "solver", "policy")
    after = ("objective", "bound", "nodes", "iterations")
    return pd.DataFrame(
        {field: getattr(run, field) for field in before}
        | {"status": str(run.status), "seconds": run.seconds}
        | {"speed-up": default[run.solver, run.instance].seconds / run.seconds}
        | {field: getattr(run, field) for field in after}
        | {"stop reason": str(run.stop_reason), "unused": " ".join(run.unused)}
        for run in report.runs
    )


def as_csv(table: pd.DataFrame) -> bytes:
    """The table as CSV. A name that a spreadsheet would take for a formula gets an apostrophe."""
    safe = table.replace(_FORMULA_START, "'", regex=True)
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")
