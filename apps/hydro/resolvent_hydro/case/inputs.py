"""A case from the arguments of `schedule`, checked against one another."""

from typing import TypedDict, Unpack

from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.case.case import Case
from resolvent_hydro.case.commitments import Committed, committed_power
from resolvent_hydro.case.outages import Outages, as_outages
from resolvent_hydro.case.state import State
from resolvent_hydro.case.values import WaterValues
from resolvent_hydro.series.horizon import price_steps
from resolvent_hydro.series.inflows import Inflows, inflow_steps, inflow_tables
from resolvent_hydro.series.sources import Series, in_zone, price_table
from resolvent_hydro.times import Duration, Time, instant, iso
from resolvent_hydro.valley import Valley


class Conditions(TypedDict, total=False):
    """The arguments of `schedule` that `build_model` and `roll` take too."""

    step: Duration | None
    outages: Outages | None
    committed: Committed | None
    committed_until: Time | None
    water_values: WaterValues | PathLike | None


def make_case(
    valley: Valley,
    prices: Series,
    inflows: Inflows,
    start: Time | None = None,
    days: int | None = None,
    end: Time | None = None,
    state: State | PathLike | None = None,
    **conditions: Unpack[Conditions],
) -> Case:
    """The case of a horizon. Its steps are those of the prices. A gap in a series is an error."""
    if not isinstance(valley, Valley):
        raise InputError(f"valley must be a Valley, as Valley.load gives, not {type(valley)}")
    for name in conditions.keys() - Conditions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    state = state if isinstance(state, State) else State() if state is None else State.load(state)
    state = state.completed(valley)
    zone = valley.timezone
    known = in_zone(price_table(prices), zone, "prices").iloc[:, 0]
    first = instant(start if start is not None else state.time or known.index[0], zone, "start")
    if state.time and state.time != first:
        raise InputError(f"the state is for {state.time.isoformat()}, not for {iso(first)}")
    times, step, price = price_steps(known, first, days, end, conditions.get("step"))
    inflow = inflow_steps(inflow_tables(inflows, valley), times, step)

    sold = conditions.get("committed")
    until = conditions.get("committed_until")
    if sold is None and until is not None:
        raise InputError("committed_until needs committed")
    values = conditions.get("water_values")
    if values is not None and not isinstance(values, WaterValues):
        values = WaterValues.load(values)
    if values and values.reservoir not in valley.names:
        raise InputError(f"the water values are for {values.reservoir!r}, which is no reservoir")
    return Case(
        *(valley, state, times, step, price, inflow),
        outages=as_outages(conditions.get("outages") or ()),
        committed=None if sold is None else committed_power(sold, until, valley, times, step),
        water_values=values,
    )
