"""A plan in a few lines, for a terminal or for JSON."""

import math
from typing import Any

from rich.console import Group
from rich.table import Table

from resolvent_hydro.case.state import travel_hours
from resolvent_hydro.plan.gaps import PlanResult
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.times import iso

_EMPTY = 1e-3  # of a lake's capacity
_EUROS = 0.5
_HM3 = 1e-3
_MOST_LISTED = 20
_COLUMNS = {
    "energy_mwh": ("energy\nMWh", 0),
    "pumped_mwh": ("pumped\nMWh", 0),
    "revenue_eur": ("revenue\nEUR", 0),
    "spill_hm3": ("spill\nhm3", 2),
    "start_volume_hm3": ("start\nhm3", 2),
    "end_volume_hm3": ("end\nhm3", 2),
    "water_value_eur_per_hm3": ("water value\nEUR/hm3", 0),
}
_ADVICE = {
    "infeasible": "No plan meets the valley's limits.",
    "no_solution": "The solve stopped before it found a plan.",
}


def summarise(plan: Plan) -> dict[str, Any]:
    """The figures that `--json` prints."""
    case = plan.case
    summary = plan.result.summary() | {
        "valley": case.valley.name,
        "start": iso(case.times[0]),
        "end": iso(case.end),
        "steps": len(case.times),
    }
    if not plan.result.has_solution:
        return summary | {"conflicts": [conflict.summary() for conflict in plan.conflicts]}
    data = plan.data
    totals = plan.plant_power
    pumps = plan.plant_pump_power
    plants = {}
    empty = []
    for k, lake in enumerate(case.valley.reservoirs):
        power = totals[:, k]
        end = float(data["volume"][-1, k])
        value = float(plan.water_values[0, k])
        plants[lake.name] = {
            "energy_mwh": float(power.sum()) * case.hours,
            "revenue_eur": float((power - pumps[:, k]) @ case.price) * case.hours,
            "spill_hm3": float(data["spill"][:, k].sum()) * case.step.total_seconds() / 1e6,
            "start_volume_hm3": case.state.volume_hm3[lake.name],
            "end_volume_hm3": end,
            "water_value_eur_per_hm3": None if math.isnan(value) else value,
            "pumped_mwh": float(pumps[:, k].sum()) * case.hours,
        }
        empty += [lake.name] if end < _EMPTY * lake.max_volume_hm3 else []
    delayed = [lake.name for lake in case.valley.reservoirs if travel_hours(lake)]
    own = plan.result if isinstance(plan.result, PlanResult) else None
    proofs = (own,) if own and plan.solves else plan.solves  # a rolling plan has its windows'
    gaps = [math.inf if proof.gap is None else proof.gap for proof in proofs]
    return summary | {
        "revenue_eur": plan.revenue,
        "added_eur": own.added_eur if own else None,
        "start_costs_eur": plan.start_costs,
        "penalties_eur": plan.penalties,
        "power_error_mw": plan.power_error_mw,
        "solves": len(plan.solves) or 1,
        "widest_gap": max(gaps) if gaps and max(gaps) < math.inf else None,
        "plants": plants,
        "violations": [violation.summary() for violation in plan.violations],
        "ends_empty": empty,
        "ends_below_floor": [name for name in case.floors if own and _is_below_floor(plan, name)],
        "without_past_releases": [name for name in delayed if name not in case.state.releases],
    }


def _is_below_floor(plan: Plan, name: str) -> bool:
    last = plan.data.sel(reservoir=name).isel(time=-1)
    return float(last["volume"] + last.get("in_transit", 0.0)) < plan.case.floors[name] - _HM3


def render(summary: dict[str, Any]) -> Group:
    """A summary, for a terminal."""
    head = "{valley}, {start} to {end}".format_map(summary)
    if "plants" not in summary:
        status = f"Status: {summary['status']}. {_ADVICE.get(summary['status'], '')}"
        return Group(head, status, *_listed("The nearest plan breaks these:", summary["conflicts"]))
    lines = [head, f"Revenue  EUR {summary['revenue_eur']:,.2f}"]
    starts = summary["start_costs_eur"]
    penalties = summary["penalties_eur"]
    if starts or penalties:
        lines.append(f"Costs    EUR {starts:,.2f} for starts, EUR {penalties:,.2f} for soft limits")
    if abs(stock := summary["objective"] - summary["revenue_eur"] + starts + penalties) > _EUROS:
        lines.append(f"Water    EUR {stock:,.2f} left; together EUR {summary['objective']:,.2f}")
    lines.append(f"Status   {_status(summary)}")
    if summary["power_error_mw"] is not None:
        lines.append(f"Heads    the power is off by {summary['power_error_mw']:.3f} MW at most")
    lines.append(f"Time     {summary['seconds']:.2f} s for {summary['steps']} steps")

    notes = _listed("Soft limits broken:", summary["violations"])
    for label, key in (
        ("Ends empty", "ends_empty"),
        ("Ends below its floor", "ends_below_floor"),
        ("No past releases were given, so the river starts empty below", "without_past_releases"),
    ):
        notes += ["", f"{label}: {', '.join(summary[key])}"] if summary[key] else []
    return Group(*lines, "", _table(summary["plants"]), *notes)


def _status(summary: dict[str, Any]) -> str:
    if summary["gap"] is None and summary["widest_gap"] is not None:
        count = "one solve" if summary["solves"] == 1 else f"{summary['solves']} solves, each"
        return f"feasible, from {count} with a proven gap of {summary['widest_gap']:.4%} or less"
    status = "optimal" if summary["status"] == "optimal" else f"feasible ({summary['stop_reason']})"
    proof = "no proven gap" if summary["gap"] is None else f"proven gap {summary['gap']:.4%}"
    if summary["gap"] is not None and summary["added_eur"]:
        proof += f" of the EUR {summary['added_eur']:,.0f} that the plan adds"
    return f"{status}, {proof}"


def _table(plants: dict[str, dict[str, float | None]]) -> Table:
    keys = [key for key in _COLUMNS if key != "pumped_mwh" or any(p[key] for p in plants.values())]
    table = Table("plant", box=None, pad_edge=False)
    for key in keys:
        table.add_column(_COLUMNS[key][0], justify="right")
    for name, figures in plants.items():
        cells = ((figures[key], _COLUMNS[key][1]) for key in keys)
        table.add_row(name, *("" if v is None else f"{v:z,.{digits}f}" for v, digits in cells))
    return table


def _listed(heading: str, violations: list[dict[str, Any]]) -> list[str]:
    lines = [f"  {violation['text']}" for violation in violations[:_MOST_LISTED]]
    if len(violations) > _MOST_LISTED:
        lines.append(f"  and {len(violations) - _MOST_LISTED} more, which --json lists")
    return ["", heading, *lines] if lines else []
