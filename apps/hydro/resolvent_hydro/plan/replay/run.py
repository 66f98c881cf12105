"""Every check of a plan, and the stretches of time in which one fails."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from resolvent_hydro.case import HEAD_TOLERANCE, Case
from resolvent_hydro.case.transit import arrivals
from resolvent_hydro.plan.replay.lakes import lake_checks
from resolvent_hydro.plan.replay.plants import plant_checks
from resolvent_hydro.plan.replay.violation import Check, Violation


def faults(case: Case, data: xr.Dataset) -> list[str]:
    """Each hard rule that the plan breaks, with the first time that it does. Empty if sound."""
    times = case.times
    return [
        f"{name}: {check.rule} at {times[broken.argmax()].isoformat()}"
        for name, check in (*_checks(case, data), *_head_checks(case, data))
        if check.price is None and (broken := ~(check.excess <= check.tolerance)).any()
    ]


def violations(case: Case, data: xr.Dataset, soft: bool) -> tuple[Violation, ...]:
    """Of the limits with a price, or else of those without; earliest first."""
    found = []
    for name, check in _checks(case, data):
        if (check.price is not None) != soft:
            continue
        edges = np.flatnonzero(np.diff(np.r_[False, check.excess > check.tolerance, False]))
        for first, stop in edges.reshape(-1, 2):
            excess = check.excess[first:stop]
            start = case.times[first] + int(check.is_at_step_end) * case.step
            end, worst = case.times[stop - 1] + case.step, float(excess.max())
            cost = None if check.price is None else check.price * float(excess.sum())
            found.append(Violation(name, check.rule, start, end, worst, check.unit, cost))
    return tuple(sorted(found, key=lambda violation: violation.start))


def _head_checks(case: Case, data: xr.Dataset) -> Iterator[tuple[str, Check]]:
    if case.has_heads:
        errors = abs(case.head_ratios(data["volume"].values) / data["head_ratio"].values - 1)
        for name, error in zip(case.valley.names, errors.T, strict=True):
            yield name, Check("the head does not follow from the volume", error, "", HEAD_TOLERANCE)


def _checks(case: Case, dataset: xr.Dataset) -> Iterator[tuple[str, Check]]:
    data: Mapping[Any, Any] = {k: v.values for k, v in dataset.variables.items() if k != "time"}
    arrived, in_transit = arrivals(case, data)
    by_unit = [name for name in ("power", "on", "pump_power", "pumping") if name in data]
    by_lake = [n for n in ("turbined", "spill", "volume", "pumped", "head_ratio") if n in data]
    for k, lake in enumerate(case.valley.reservoirs):
        is_own = data["plant"] == lake.name
        own = {name: data[name][:, is_own] for name in by_unit}
        own |= {name: data[name][:, k] for name in by_lake}
        for check in (
            *plant_checks(case, k, own),
            *lake_checks(case, lake, own, case.inflow[:, k] + arrived[:, k], in_transit[-1, k]),
        ):
            yield lake.name, check
