"""Random instances, with volumes and targets drawn as in appendix C.3 of Strang (2026)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import resolvent as rv
from resolvent_hydro.case import Case, make_case
from resolvent_hydro.model.build import formulate
from resolvent_hydro.model.compiling import compile_case
from resolvent_hydro.model.features.ends import stock_columns
from resolvent_hydro.series.synthetic import synthetic_series
from resolvent_hydro.times import HM3, USUAL_DAYS
from resolvent_hydro.valley import Valley

_TRANSFER_DAYS = 14


def instance(rng: np.random.Generator, size: str, days: int | None = None) -> Any:
    """The family `hydro`: the built-in valley on synthetic series, unit by unit."""
    if days is None:
        days = _TRANSFER_DAYS if size == "transfer" else int(rng.integers(2, 8))
    case = _feasible_case(draining(Valley.built_in()), days, rng, may_spill=True)
    return formulate(case, {}, mutable=False)


def sample_problems(count: int, days: int = USUAL_DAYS, seed: int = 0) -> Iterator[rv.Problem]:
    """The built-in valley on synthetic series, as `schedule` hands it to the solver.

    Their random stream is not training's, so the shipped policy has seen none of them.
    """
    valley = draining(Valley.built_in())
    for k in range(count):
        case = _feasible_case(valley, days, np.random.default_rng([seed, k, 1]), may_spill=False)
        name = f"ain_{k + 1:03}_{case.times[0]:%Y-%m-%d}_{days}d"
        yield replace(compile_case(case)[0], name=name)


def _feasible_case(valley: Valley, days: int, rng: np.random.Generator, may_spill: bool) -> Case:
    while not (case := redrawn(synthetic_case(valley, days, rng), rng, may_spill)):
        pass
    return case


def draining(valley: Valley) -> Valley:
    """As in Hydro-MILP, a lake without a target may end empty."""
    for lake in valley.reservoirs:
        if lake.target_volume_hm3 is None:
            valley = valley.changed(lake.name, water_value_eur_per_hm3=0.0)
    return valley


def synthetic_case(valley: Valley, days: int, rng: np.random.Generator) -> Case:
    """A random stretch of the year. In UTC, so that every day has 24 hours."""
    valley = valley.model_copy(update={"timezone": "UTC"})
    start = pd.Timestamp("2025-01-01") + pd.Timedelta(days=int(rng.integers(365)))
    series = synthetic_series(valley, start, days, int(rng.integers(2**31)))
    return make_case(valley, *series, start, days)


def redrawn(case: Case, rng: np.random.Generator, may_spill: bool) -> Case | None:
    """The case with random initial volumes, and random targets that its relaxation can reach.

    Unless `may_spill`, no target is lower than the turbines alone can reach. None if the
    relaxation is infeasible whatever the targets.
    """
    valley = case.valley
    lakes = case.valley.reservoirs
    volumes = {}
    for lake in lakes:
        limits = case.limits[lake.name]
        low = float(limits.get("min_volume_hm3", [0.0])[0])
        high = float(limits.get("max_volume_hm3", [lake.max_volume_hm3])[0])
        volumes[lake.name] = low + rng.uniform(0.1, 0.9) * (high - low)
    case = replace(
        case, state=case.state.model_copy(update={"volume_hm3": volumes, "floor_hm3": volumes})
    )
    problem, layout = compile_case(case)
    targeted = [k for k, lake in enumerate(lakes) if lake.target_volume_hm3 is not None]
    ends = stock_columns(layout)
    lower = problem.lower.copy()
    upper = problem.upper.copy()
    for k in targeted:
        floor = case.limits[lakes[k].name].get("min_volume_hm3", [0.0])[-1]
        lower[ends[k]] = floor * HM3
        upper[ends[k]] = lakes[k].max_volume_hm3 * HM3
    for k in targeted:
        lake = lakes[k]
        reach = []
        for maximize in (False, True):
            relaxed = replace(
                problem,
                cost=(np.arange(len(lower)) == ends[k]) / HM3,
                lower=lower.copy(),
                upper=upper.copy(),
                integer=np.zeros_like(problem.integer),
                maximize=maximize,
            )
            if (volume := rv.solve(relaxed, "highs").objective) is None:
                return None
            reach.append(float(np.clip(volume, 0.0, lake.max_volume_hm3)))
        if not may_spill:
            drawn = (case.inflow[:, k] - lake.max_mw * lake.flow_per_mw_m3s).sum() * case.hours
            reach[0] = float(np.clip(volumes[lake.name] + drawn / HM3, reach[0], reach[1]))
        target = reach[0] + rng.random() * (reach[1] - reach[0])
        lower[ends[k]] = upper[ends[k]] = target * HM3
        valley = valley.changed(lake.name, target_volume_hm3=target)
    return replace(case, valley=valley)
