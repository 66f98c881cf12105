"""All that can change from one day to the next without changing the model's structure."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.times import HM3, steps_in
from resolvent_hydro.valley import Reservoir

Values = dict[str, dict[Any, float]]  # by parameter and index

_BOUNDED = ("power", "pump_load", "spill", "volume", "stock", "on", "pumping", "tier")
_NAMES = (
    *("price", "inflow", "initial_volume", "head_ratio", "water_value", "tier_value"),
    *("earlier_transit", "min_flow", "soft_limit", "soft_least", "soft_most"),
    *("unit_capacity", "is_out", "ran", "was_busy"),
    *(f"{side}_{name}" for name in _BOUNDED for side in ("min", "max")),
)
_ROUNDING_MW = 1e-5  # a saved plan has six decimals for each unit


def parameters(case: Case) -> Values:
    """An index is present only where the valley or the day has something to say."""
    p: Values = {name: {} for name in _NAMES}
    names, steps = case.valley.names, range(len(case.times))
    inflow = _with_earlier_releases(p, case)
    p["price"] = dict(enumerate(case.price.tolist()))
    p["inflow"] = dict(zip(itertools.product(names, steps), inflow.T.ravel().tolist(), strict=True))
    heads = case.head_ratios() if case.has_heads else None
    for k, lake in enumerate(case.valley.reservoirs):
        p["initial_volume"][lake.name] = case.state.volume_hm3[lake.name] * HM3
        if heads is not None and lake.head_curve:
            _put(p["head_ratio"], (lake.name,), heads[:, k])
        _river_limits(p, case, lake)
        _power_limits(p, case, lake, None if case.committed is None else case.committed[:, k])
        _end(p, case, lake)
        for number in range(len(lake.units)):
            _unit(p, case, lake, number)
    return p


def structure(case: Case, values: Values) -> tuple[object, ...]:
    """Cases with equal structure differ only in the values of their parameters."""
    daily = dict.fromkeys(("initial_volume_hm3", "target_volume_hm3", "water_value_eur_per_hm3"))
    lakes = tuple(lake.model_copy(update=daily) for lake in case.valley.reservoirs)
    indices = tuple(tuple(values[name]) for name in _NAMES if name not in ("price", "inflow"))
    return lakes, len(case.times), case.step, indices


def given(m: Any, name: str) -> dict[Any, Any]:
    return dict(m.component(name).items())


def bounds(m: Any, name: str, most: Callable[[str], float]) -> Callable[..., tuple[Any, Any]]:
    """A variable's parameters where it has them, and else from zero to the reservoir's `most`."""
    low, high = given(m, f"min_{name}"), given(m, f"max_{name}")
    usual = {r: most(r) for r in m.reservoirs}
    return lambda m, *index: (low.get(index, 0.0), high.get(index, usual[index[0]]))


def _put(values: dict[Any, float], owner: tuple[Any, ...], series: Any) -> None:
    values.update(
        ((*owner, t), value) for t, value in enumerate(np.asarray(series, float).tolist())
    )


def _tighten(p: Values, name: str, index: Any, low: float, high: float) -> None:
    lows, highs = p[f"min_{name}"], p[f"max_{name}"]
    lows[index], highs[index] = max(low, lows.get(index, 0.0)), min(high, highs.get(index, high))


def _with_earlier_releases(p: Values, case: Case) -> Floats:
    inflow, places = case.inflow.copy(), {name: k for k, name in enumerate(case.valley.names)}
    edges = np.arange(len(case.times) + 1) * case.hours
    for lake in case.valley.reservoirs:
        for flow, (to, delay) in lake.routes.items():
            if to and delay:
                under_way = case.state.released(lake.name, flow, delay - edges)
                inflow[:, places[to]] -= np.diff(under_way) / case.hours
                p["earlier_transit"][to] = p["earlier_transit"].get(to, 0.0) + float(under_way[-1])
    return inflow


def _river_limits(p: Values, case: Case, lake: Reservoir) -> None:
    for key, series in case.limits[lake.name].items():
        name, unit = key.rsplit("_", 1)
        if unit != "mw":
            name, *kind = ("soft_limit", key) if lake.soft.price(key) else (name,)
            _put(p[name], (*kind, lake.name), series * HM3 if unit == "hm3" else series)
    ramp, past = lake.max_spill_ramp_m3s_per_h, case.state.releases.get(lake.name)
    if ramp is not None:
        before, reach = (past[-1].spill_m3s, ramp * case.hours) if past else (0.0, math.inf)
        highest = min(lake.max_spill_m3s, before + reach)
        _tighten(p, "spill", (lake.name, 0), before - reach, highest)


def _power_limits(p: Values, case: Case, plant: Reservoir, committed: Floats | None) -> None:
    r, limits, steps = plant.name, case.limits[plant.name], len(case.times)
    if "min_mw" in limits or "max_mw" in limits or committed is not None:
        low = limits.get("min_mw", np.zeros(steps))
        high = limits.get("max_mw", np.full(steps, plant.max_mw))
        if committed is not None:
            sold, bought = np.maximum(committed, 0.0), np.maximum(-committed, 0.0)
            low = np.fmax(low, sold - _ROUNDING_MW)
            high = np.fmin(high, sold + _ROUNDING_MW * (sold > 0))
            if plant.has_pumps:
                _put(p["min_pump_load"], (r,), np.fmax(0.0, bought - _ROUNDING_MW))
                _put(
                    p["max_pump_load"], (r,), np.fmin(np.inf, bought + _ROUNDING_MW * (bought > 0))
                )
        _put(p["min_power"], (r,), low)
        _put(p["max_power"], (r,), high)
    if (before := case.state.power_mw.get(r)) is not None:
        before = min(before, case.available_mw(plant)[0])  # a unit that trips takes its power along
    _tighten(p, "power", (r, 0), *_within_ramp(plant, before, case.hours))


def _within_ramp(plant: Reservoir, before: float | None, hours: float) -> tuple[float, float]:
    if before is None or plant.max_ramp_mw_per_h is None:
        return 0.0, plant.max_mw
    ramp = plant.max_ramp_mw_per_h * hours
    if not (jumps := plant.jumps(hours)):
        return before - ramp, min(plant.max_mw, before + ramp)
    power = np.array([0.0, *itertools.chain(*jumps), plant.max_mw])
    widths = np.diff(power)
    widths[1::2] = ramp  # each jump takes one step
    effort = np.r_[0.0, widths.cumsum()]
    low, high = np.interp(np.interp(before, power, effort) + np.array([-ramp, ramp]), effort, power)
    return float(low), float(high)


def _end(p: Values, case: Case, lake: Reservoir) -> None:
    r, end, top = lake.name, case.ends[lake.name], lake.max_volume_hm3
    is_soft = lake.soft.target_eur_per_hm3 is not None
    if not (is_soft or len(end.tiers) > 1 or r in p["earlier_transit"]):
        last = r, len(case.times) - 1
        _tighten(p, "volume", last, end.least * HM3, min(end.most, top) * HM3)
        p["water_value"][r] = end.marginal_value(0.0) / HM3
        return
    p["min_stock"][r] = -math.inf if is_soft else end.least * HM3
    p["max_stock"][r] = math.inf if is_soft else end.most * HM3
    if is_soft:
        p["soft_least"][r], p["soft_most"][r] = end.least * HM3, end.most * HM3
    if end.tiers:
        starts, values = np.array(end.tiers).T
        # More than the lake can hold may be on its way, and is worth nothing.
        _put(p["max_tier"], (r,), np.diff(np.r_[starts.clip(max=top), top, np.inf]) * HM3)
        _put(p["tier_value"], (r,), np.r_[values, min(0.0, values[-1])] / HM3)


def _unit(p: Values, case: Case, plant: Reservoir, number: int) -> None:
    unit, key, steps = plant.units[number], (plant.name, number), np.arange(len(case.times))
    capacity = case.capacity.get(key)
    if capacity is None and not unit.has_memory:
        return
    if capacity is not None:
        _put(p["unit_capacity"], key, capacity)
        _put(p["is_out"], key, (capacity < unit.min_mw) | (capacity == 0))
    left = np.full(len(steps), np.inf) if capacity is None else capacity
    known = case.state.unit(plant, number)
    mode, so_far = (known.mode, known.hours) if known else (None, None)
    least_hours = unit.min_down_h if mode == "off" else unit.min_up_h
    is_bound = steps < (0 if so_far is None else steps_in(least_hours - so_far, case.hours))
    p["was_busy"][key] = float(mode not in (None, "off"))
    for name, own, machine in (("on", "generating", unit), ("pumping", "pumping", unit.pump)):
        if machine:
            can_run = (left >= machine.min_mw) & (left > 0) & ~(is_bound & (mode == "off"))
            _put(p[f"max_{name}"], key, can_run)
            # An outage ends a run, however short.
            _put(p[f"min_{name}"], key, is_bound & (mode == own) & can_run.cumprod().astype(bool))
            p["ran"][name, *key] = float(mode in (None, own))
