"""The Schedule page's form."""

from __future__ import annotations

from datetime import date
from typing import Any

import streamlit as st

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_dashboard.jobs import File
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import DEFAULT, NO_LEARNING, SHIPPED, Scheduling
from resolvent_dashboard.views import choices, history, markup, plans, reading, uploads

PAGE = "schedule"
_USUAL = Scheduling()
_VOLUMES = {"Initial": "initial_volume_hm3", "Target": "target_volume_hm3"}
_STEPS = ("1h", "30min", "15min")
_OWN = "own"
_VALLEYS = {"ain": "Built-in: Ain", "full": "Built-in: every feature", _OWN: "My own file"}
_TODAY = {"state": "State (.toml)", "outages": "Outages", "water_values": "Water values"}


def show(runner: Runner) -> None:
    """Draw the page. Its first visit schedules the built-in valley."""
    runner.submit_once(PAGE, _title(hydro.Valley.built_in(), [], _USUAL), _USUAL)
    hint = "Choose a valley on the left, and solve."
    history.show_page(runner, PAGE, _form, lambda job: plans.show(runner, job), hint)


@st.fragment
def _form(runner: Runner) -> None:
    st.subheader("New schedule", anchor=False)
    files: dict[str, list[File]] = {}
    options: dict[str, Any] = {}
    valley: hydro.Valley | None = None
    source = st.selectbox(
        "Valley", _VALLEYS, 0, _VALLEYS.__getitem__, **choices.kept(PAGE, "source")
    )
    if source == _OWN:
        files["valley"] = uploads.upload("Valley (.toml)", f"{PAGE}-valley")
        for file in files["valley"]:
            with markup.refusals():
                valley = uploads.read(file, hydro.Valley.load)
    else:
        valley = hydro.Valley.built_in(source)
        options["built_in"] = source
    series = ("Synthetic", "My own files")
    if st.selectbox("Prices and inflows", series, **choices.kept(PAGE, "series")) == series[1]:
        files["prices"] = uploads.upload("Prices (CSV, Excel or NetCDF)", f"{PAGE}-prices")
        files["inflows"] = uploads.upload(
            "Inflows (a table, or files named after reservoirs)", f"{PAGE}-inflows", many=True
        )
        options["price_options"] = reading.reader_options("prices")
        options["inflow_options"] = reading.reader_options("inflows")
    options |= _horizon()
    options["gap"], options["time_limit"] = choices.gap_and_limit(
        PAGE, _USUAL.time_limit, automatic=True
    )
    with st.expander("Volumes and targets"):
        options["edits"] = _edits(valley) if valley else {}
    with st.expander("State, outages and water values"):
        today = {role: uploads.upload(label, f"{PAGE}-{role}") for role, label in _TODAY.items()}
    with st.expander("Step, policy and solver"):
        options["step"] = st.selectbox(
            "Step", _STEPS, None, placeholder="that of the prices", **choices.kept(PAGE, "step")
        )
        library = choices.Library(runner, [DEFAULT, NO_LEARNING])
        usual = library.names.index(SHIPPED)
        policy = st.selectbox("Policy", library.names, usual, **choices.kept(PAGE, "policy"))
        options["solver"] = choices.solver(PAGE)

    if st.button("Solve", type="primary", width="stretch"):
        with markup.refusals():
            if missing := [role for role, given in files.items() if not given]:
                raise rv.InputError(f"upload the {' and the '.join(missing)} first")
            if valley is None:
                raise rv.InputError("the valley file cannot be used; its fault is shown above")
            named, stored = library.split([policy])
            task = Scheduling(policies=named, **options)
            title = _title(valley, files.get("prices", []), task)
            history.submit(runner, PAGE, title, task, {**files, **stored, **today})


def _horizon() -> dict[str, Any]:
    left, right = st.columns(2)
    start = left.date_input(
        "First day",
        None,
        date(1900, 1, 1),
        date(2200, 1, 1),
        format="YYYY-MM-DD",
        help="By default the state's time, or else that of the first price.",
        **choices.kept(PAGE, "start"),
    )
    days = right.number_input(
        "Days", 1, 366, None, placeholder="up to 7", **choices.kept(PAGE, "days")
    )
    return {"start": start and start.isoformat(), "days": days}


def _edits(valley: hydro.Valley) -> dict[str, dict[str, float | None]]:
    """Ask for volumes, and return those that differ from the file. Each valley has its fields."""
    widths = (1.15, 1, 1)
    edits: dict[str, dict[str, float | None]] = {}
    for column, heading in zip(st.columns(widths), ("hm³", *_VOLUMES), strict=True):
        column.caption(heading)
    for number, lake in enumerate(valley.reservoirs, 1):
        name, *cells = st.columns(widths, gap="xsmall", vertical_alignment="center")
        with name:
            markup.note(f"{lake.name}\nup to {lake.max_volume_hm3:g}")
        for cell, (heading, field) in zip(cells, _VOLUMES.items(), strict=True):
            stated = getattr(lake, field)
            is_curve = isinstance(stated, tuple)  # it stands until a number is typed
            stated = None if is_curve else stated
            key = choices.kept(PAGE, f"{field}-{hash(lake.model_dump_json())}")
            st.session_state.setdefault(key["key"], stated)
            value = cell.number_input(
                f"{heading} volume of reservoir {number}",
                value=None,
                format="%g",
                step=0.1,
                placeholder="curve" if is_curve else "none",
                label_visibility="collapsed",
                **key,
            )
            if value != stated:
                edits.setdefault(lake.name, {})[field] = value
        if edits.get(lake.name, {}).get("target_volume_hm3") is not None:
            edits[lake.name]["water_value_eur_per_hm3"] = None
    st.caption(
        "A target takes the place of a water value. With neither, a reservoir ends at or above "
        "its initial volume. A state's volumes are where the plan starts."
    )
    return edits


def _title(valley: hydro.Valley, prices: list[File], task: Scheduling) -> str:
    series = prices[0].name if prices else "synthetic series"
    horizon = [task.start and f"from {task.start}", task.days and f"{task.days} days"]
    parts = [f"{valley.name} on {series}", *horizon, task.edits and "edited volumes"]
    return ", ".join(str(part) for part in parts if part)
