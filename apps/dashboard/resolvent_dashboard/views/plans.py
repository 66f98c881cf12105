"""The Schedule page's results."""

from datetime import datetime
from typing import Any

import streamlit as st

import resolvent as rv
from resolvent_dashboard.jobs import PLAN_PICTURE, SUMMARY, VALLEY_PICTURE, Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import DEFAULT, Scheduling
from resolvent_dashboard.views import history, markup
from resolvent_dashboard.views.verdict import change, figure, solver_name

Summary = dict[str, Any]

_MOST_LISTED = 20
_PLANT_COLUMNS = {
    "energy_mwh": ("Energy (MWh)", 0),
    "pumped_mwh": ("Pumped (MWh)", 0),
    "revenue_eur": ("Revenue (EUR)", 0),
    "spill_hm3": ("Spill (hm³)", 2),
    "start_volume_hm3": ("Start (hm³)", 2),
    "end_volume_hm3": ("End (hm³)", 2),
    "water_value_eur_per_hm3": ("Water value (EUR/hm³)", 0),
}
_NO_PLAN = {
    "infeasible": "No plan meets the valley's limits.",
    "no_solution": "The solve ended before it found a plan.",
}
_WARNINGS = {
    "ends_empty": "Ends empty",
    "ends_below_floor": "Ends below its floor",
    "without_past_releases": "No past releases were given, so the river starts empty below",
}


def show(runner: Runner, job: Job) -> None:
    """Draw a finished job's plan, or the reason why there is none."""
    summary = job.read(SUMMARY)
    if job.is_active or summary is None:
        return
    if "plants" not in summary:
        conflicts = _listed("The nearest plan breaks these:", summary["conflicts"])
        sentence = _NO_PLAN.get(summary["status"], summary["status"])
        markup.banner("bad", sentence, *conflicts, lead=True)
        st.image(job.read(VALLEY_PICTURE), width="stretch")
        return
    _headline(summary)
    if violations := _listed("Soft limits broken:", summary["violations"]):
        markup.banner("bad", *violations)
    _beside_the_default(runner, job, summary)
    for picture in (VALLEY_PICTURE, PLAN_PICTURE):
        st.image(job.read(picture), width="stretch")
    _plants(summary["plants"])


def _headline(summary: Summary) -> None:
    start, end = (datetime.fromisoformat(summary[edge]) for edge in ("start", "end"))
    earned = f"{summary['valley']} earns EUR {summary['revenue_eur']:,.0f}"
    sentence = f"{earned}: {_proof(summary)}, in {figure(summary['seconds'])} s."
    details = [f"From {start:%a %d %b %Y %H:%M} to {end:%a %d %b %Y %H:%M}, local time."]
    if summary["synthetic"]:
        details.append("Prices and inflows are synthetic, not measured.")
    starts = summary["start_costs_eur"]
    penalties = summary["penalties_eur"]
    if starts or penalties:
        details.append(f"Starts cost EUR {starts:,.0f}, and soft limits EUR {penalties:,.0f}.")
    if abs(stock := summary["objective"] - summary["revenue_eur"] + starts + penalties) > 0.5:
        details.append(f"The water left is worth EUR {stock:,.0f}.")
    if summary["gap"] is not None and (added := summary.get("added_eur")):
        details.append(f"The gap is of the EUR {added:,.0f} that the plan adds.")
    if (error := summary["power_error_mw"]) is not None:
        details.append(f"With varying heads, the power is off by {error:.3f} MW at most.")
    details += [
        f"{text}: {', '.join(summary[key])}." for key, text in _WARNINGS.items() if summary.get(key)
    ]
    is_proven = summary["status"] == rv.Status.OPTIMAL
    markup.banner("good" if is_proven else "plain", sentence, " ".join(details), lead=True)


def _listed(heading: str, violations: list[dict[str, Any]]) -> list[str]:
    lines = [violation["text"] for violation in violations[:_MOST_LISTED]]
    more = [f"and {len(violations) - len(lines)} more"] if len(violations) > len(lines) else []
    return [heading, *lines, *more] if lines else []


def _plants(plants: dict[str, dict[str, float | None]]) -> None:
    columns = dict(_PLANT_COLUMNS)
    if not any(plant["pumped_mwh"] for plant in plants.values()):
        del columns["pumped_mwh"]
    rows = []
    for name, plant in plants.items():
        cells = ((plant[key], digits) for key, (_, digits) in columns.items())
        rows.append([name, *("" if v is None else f"{v:z,.{digits}f}" for v, digits in cells)])
    markup.table(["Plant", *(heading for heading, _ in columns.values())], rows, numbers=True)


def _beside_the_default(runner: Runner, job: Job, summary: Summary) -> None:
    assert isinstance(job.task, Scheduling)
    repeats = (j for j in runner.jobs(job.page) if getattr(j.task, "baseline_of", "") == job.id)
    baseline = max(repeats, key=lambda repeat: repeat.id, default=None)
    default = baseline.read(SUMMARY) if baseline and baseline.state == "done" else None
    with st.container(horizontal=True):
        for label, name in (("Download CSV", "plan.csv"), ("Download NetCDF", "plan.nc")):
            st.download_button(label, (job.folder / name).read_bytes, name, on_click="ignore")
        is_asked = default or (baseline and baseline.is_active) or summary["policy"] == DEFAULT
        if not is_asked and st.button(
            "Solve again with the default solver",
            help="The same model, gap and time limit, with no policy.",
        ):
            task = job.task.model_copy(update={"policies": (DEFAULT,), "baseline_of": job.id})
            files = {**job.files(), "policies": []}
            runner.submit(job.page, f"{job.title}, default solver", task, files)
            st.query_params["run"] = job.id
            st.rerun()
    if default:
        colours = rv.plots.colours([summary["policy"], DEFAULT])
        cards = [_card(own, colours[own["policy"]]) for own in (default, summary)]
        markup.cards([*cards, _difference(summary, default, job.task.gap)])
    elif baseline:
        history.follow(runner, baseline)


def _proof(summary: Summary) -> str:
    status = summary["status"]
    gap = summary["gap"]
    if gap is None and (widest := summary.get("widest_gap")) is not None:
        count = "one solve" if summary["solves"] == 1 else f"{summary['solves']} solves"
        return f"feasible, from {count} proven to {widest:.4%}"
    if status == rv.Status.FEASIBLE:
        status += f" ({summary['stop_reason'].replace('_', ' ')})"
    return f"{status}, with " + ("no proven gap" if gap is None else f"a proven gap of {gap:.4%}")


def _card(summary: Summary, colour: str) -> markup.Card:
    earned = "no plan" if summary["objective"] is None else f"EUR {summary['objective']:,.0f}"
    name = f"{summary['policy']} on {solver_name(summary['solver'])}"
    lines = [f"objective: {earned}", _proof(summary)]
    return markup.Card(name, f"{figure(summary['seconds'])} s", lines, colour=colour)


def _is_proven(summary: Summary, gap: float | None) -> bool:
    """A stored plan with varying heads may have its proof only in the solves behind it."""
    widest = summary.get("widest_gap")
    is_within = widest is not None and gap is not None and widest <= gap
    return summary["status"] == rv.Status.OPTIMAL or is_within


def _difference(summary: Summary, default: Summary, gap: float | None) -> markup.Card:
    speed_up = default["seconds"] / summary["seconds"]
    lines = ["one run each, building the model included"]
    if default["objective"] is not None:
        lines.insert(0, f"objective: EUR {summary['objective'] - default['objective']:+z,.0f}")
    name = f"{summary['policy']} against the default"
    if not (_is_proven(summary, gap) and _is_proven(default, gap)):
        return markup.Card(name, "no speed-up to give", [*lines[:-1], "a solve ended unproven"])
    return markup.Card(name, change(speed_up), lines, "good" if speed_up >= 1 else "bad")
