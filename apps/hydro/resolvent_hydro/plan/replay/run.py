"""Every check of a plan, and the stretches of time in which one fails."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from resolvent_hydro.case import Case
from resolvent_hydro.case.transit import arrivals
from resolvent_hydro.plan.replay import (
    commitments,
    curves,
    ends,
    heads,
    limits,
    outages,
    pumps,
    ramps,
    spill_ramps,
    starts,
    units,
    water,
)
from resolvent_hydro.plan.replay.check import Check, Site
from resolvent_hydro.plan.replay.violation import Violation

# One for each feature that has rules of its own.
RULES = (
    units.checks,
    curves.checks,
    pumps.checks,
    outages.checks,
    starts.checks,
    commitments.checks,
    ramps.checks,
    water.checks,
    limits.checks,
    spill_ramps.checks,
    ends.checks,
    heads.checks,
)


def faults(case: Case, data: xr.Dataset) -> list[str]:
    """Each hard rule that the plan breaks, with the first time that it does. Empty if sound."""
    times = case.times
    return [
        f"{name}: {check.rule} at {times[is_kept.argmin()].isoformat()}"
        for name, check in _checks(case, data)
        if check.price is None and not (is_kept := check.excess <= check.tolerance).all()
    ]


def violations(case: Case, data: xr.Dataset, soft: bool) -> tuple[Violation, ...]:
    """The stretches in which soft limits are broken, or else hard ones; earliest first."""
    found = []
    for name, check in _checks(case, data):
        if (check.price is not None) != soft or not check.is_limit:
            continue
        edges = np.flatnonzero(np.diff(np.r_[False, check.excess > check.tolerance, False]))
        for first, stop in edges.reshape(-1, 2):
            excess = check.excess[first:stop]
            start = case.times[first] + int(check.is_at_step_end) * case.step
            end = case.times[stop - 1] + case.step
            worst = float(excess.max())
            cost = None if check.price is None else check.price * float(excess.sum())
            found.append(Violation(name, check.rule, start, end, worst, check.unit, cost))
    return tuple(sorted(found, key=lambda violation: violation.start))


def _checks(case: Case, data: xr.Dataset) -> Iterator[tuple[str, Check]]:
    for site in _sites(case, data):
        for rules in RULES:
            for check in rules(site):
                yield site.lake.name, check


def _sites(case: Case, data: xr.Dataset) -> Iterator[Site]:
    tables = {str(name): own for name, own in data.variables.items() if own.ndim == 2}
    by_unit = {name: own.values for name, own in tables.items() if "unit" in own.dims}
    by_lake = {name: own.values for name, own in tables.items() if "reservoir" in own.dims}
    arrived, in_transit = arrivals(case, by_lake)
    plants = data.variables["plant"].values
    for k, lake in enumerate(case.valley.reservoirs):
        is_own = plants == lake.name
        share = {name: values[:, is_own] for name, values in by_unit.items()}
        share |= {name: values[:, k] for name, values in by_lake.items()}
        yield Site(case, k, lake, share, case.inflow[:, k] + arrived[:, k], in_transit[-1, k])
