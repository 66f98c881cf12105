"""The rules of a plant and of its units."""

from collections.abc import Iterator, Mapping

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.case.state import MODES
from resolvent_hydro.plan.replay.lakes import M3S
from resolvent_hydro.plan.replay.violation import Check
from resolvent_hydro.valley import Reservoir

_MW = 1e-3


def plant_checks(case: Case, place: int, own: Mapping[str, Floats]) -> Iterator[Check]:
    plant = case.valley.reservoirs[place]
    power, on, head = own["power"], own["on"], own.get("head_ratio", 1.0)
    load, pumping = own.get("pump_power", 0 * power), own.get("pumping", 0 * on)
    total, taken, lifted = power.sum(axis=1), np.zeros(len(power)), np.zeros(len(power))
    waits_for = np.ones(len(power), bool)
    for g, unit in enumerate(plant.units):
        name, capacity = f"unit {unit.name or g + 1}", case.capacity.get((plant.name, g))
        outside = _outside(power[:, g], on[:, g] * unit.min_mw, on[:, g] * unit.max_mw)
        yield Check(f"{name} is out of its range", outside, "MW", _MW)
        for low, high in unit.forbidden_mw:
            inside = np.minimum(power[:, g] - low, high - power[:, g])
            yield Check(f"{name} runs in a forbidden zone", inside, "MW", _MW)
        if unit.pump or load[:, g].any():
            limits = (unit.pump.min_mw, unit.pump.max_mw) if unit.pump else (0.0, 0.0)
            outside = _outside(load[:, g], *np.outer(limits, pumping[:, g]))
            yield Check(f"{name} pumps out of its range", outside, "MW", _MW)
            lifted += unit.pump.flow_per_mw_m3s * load[:, g] if unit.pump else 0.0
        if capacity is not None:
            excess = power[:, g] + load[:, g] - capacity
            yield Check(f"{name} exceeds what its outage leaves", excess, "MW", _MW)
        if plant.ordered_units and unit.max_mw:
            yield Check(f"{name} runs out of order", 1.0 * (on[:, g] > waits_for), "", 0.5)
            is_out = capacity is not None and (capacity < unit.min_mw) | (capacity == 0)
            waits_for &= (on[:, g] > 0) | is_out
        if unit.min_up_h or unit.min_down_h:
            yield from _minimum_times(case, plant, g, name, on[:, g] + 2 * pumping[:, g])
        taken += on[:, g] * unit.flow(power[:, g], plant.flow_per_mw_m3s)

    yield Check(
        "the flow does not match the power", abs(own["turbined"] * head - taken), "m3/s", M3S
    )
    if "pumped" in own:
        mismatch = abs(own["pumped"] * head - lifted)
        yield Check("the pumped flow does not match the power", mismatch, "m3/s", M3S)
        both = np.any(on, axis=1) & np.any(pumping, axis=1)
        yield Check("the plant pumps and generates at once", np.where(both, 1.0, 0.0), "", 0.5)
    if (floor := case.limits[plant.name].get("min_mw")) is not None:
        yield Check("the power is below its minimum", floor - total, "MW", _MW)
    if (ceiling := case.limits[plant.name].get("max_mw")) is not None:
        yield Check("the power is above its maximum", total - ceiling, "MW", _MW)
    if case.committed is not None:
        missed = np.nan_to_num(abs(total - load.sum(axis=1) - case.committed[:, place]))
        yield Check("the committed power is missed", missed, "MW", _MW)
    if plant.max_ramp_mw_per_h is not None:
        yield _ramp(case, plant, total, plant.max_ramp_mw_per_h * case.hours)


def _outside(value: Floats, low: Floats, high: Floats) -> Floats:
    return np.maximum(low - value, value - high)


def _ramp(case: Case, plant: Reservoir, total: Floats, limit: float) -> Check:
    before = np.r_[case.state.power_mw.get(plant.name, total[0]), total[:-1]]
    before = np.minimum(before, case.available_mw(plant))  # a unit may trip
    change = abs(total - before)
    for low, high in plant.jumps(case.hours):  # crossing such a gap counts as one step's ramp
        change -= abs(total.clip(low, high) - before.clip(low, high)) * (1 - limit / (high - low))
    return Check("the power ramps too fast", change - limit, "MW", _MW)


def _minimum_times(
    case: Case, plant: Reservoir, number: int, name: str, modes: Floats
) -> Iterator[Check]:
    """`modes` is 0 for off, 1 for generating and 2 for pumping."""
    unit, known = plant.units[number], case.state.unit(plant, number)
    mode = MODES.index(known.mode) if known else modes[0]
    inherited = np.inf if known is None or known.hours is None else known.hours
    capacity = case.capacity.get((plant.name, number), np.full(len(modes), np.inf))
    early_stop, early_start, since = np.zeros(len(modes)), np.zeros(len(modes)), 0
    for t in np.flatnonzero(np.diff(modes, prepend=mode)).tolist():
        lasted = (t - since) * case.hours + inherited
        least_mw = unit.pump.min_mw if mode == 2 and unit.pump else unit.min_mw
        is_tripped = capacity[t] < least_mw or capacity[t] == 0
        if mode and not is_tripped:
            early_stop[t] = unit.min_up_h - lasted
        if modes[t]:
            early_start[t] = unit.min_down_h - (0.0 if mode else lasted)
        mode, since, inherited = modes[t], t, 0.0
    yield Check(f"{name} stops before its minimum up time", early_stop, "h", 1e-5)
    yield Check(f"{name} starts before its minimum down time", early_start, "h", 1e-5)
