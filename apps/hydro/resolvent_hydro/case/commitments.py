"""Hours that are already sold."""

import re
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent_hydro.series.sources import Series, in_zone, series_table
from resolvent_hydro.series.steps import held_over
from resolvent_hydro.times import Time, instant, iso
from resolvent_hydro.valley import Valley


@runtime_checkable
class EarlierPlan(Protocol):
    """A plan, as far as a commitment needs it."""

    def net_power_table(self) -> pd.DataFrame:
        """Generation less pumping in MW, with a row for each step and a column for each plant."""


Committed: TypeAlias = EarlierPlan | Series


def committed_power(
    source: Committed,
    until: Time | None,
    valley: Valley,
    times: pd.DatetimeIndex,
    step: pd.Timedelta,
) -> Floats:
    """Net MW as (time, reservoir), and NaN where a plant is free."""
    if isinstance(source, EarlierPlan):
        table = source.net_power_table()
    else:
        table = series_table(source, "committed")
    table = _by_plant(in_zone(table, valley.timezone, "committed"), valley)
    power = held_over(table, times, step)
    if until is not None:
        last = instant(until, valley.timezone, "committed_until")
        for time in times[(times < last) & np.isnan(power).all(axis=1)]:
            raise InputError(f"nothing is committed at {iso(time)}, before committed_until")
        power[times >= last] = np.nan
    elif np.isnan(power).all():
        raise InputError(f"the committed hours end before the plan, or start after {iso(times[0])}")
    for lake, column in zip(valley.reservoirs, power.T, strict=True):
        for time in times[(column < 0) & (not lake.has_pumps)]:
            raise InputError(f"{lake.name} is committed to pump at {iso(time)}, but has no pump")
    return power


def _by_plant(table: pd.DataFrame, valley: Valley) -> pd.DataFrame:
    """From a column for each plant, or from a saved plan's column for each unit."""
    table = table.rename(columns=lambda name: re.sub(r"\s*[(\[]mw[)\]]$", "", name.casefold()))
    plants = {}
    used = set()
    for lake in valley.reservoirs:
        signs = {lake.name.casefold(): 1.0}
        if not signs.keys() & set(table.columns):
            labels = [label.casefold() for label in lake.unit_labels]
            signs = {f"power {label}": 1.0 for label in labels}
            signs |= {f"pump_power {label}": -1.0 for label in labels}
        columns = [name for name in signs if name in table.columns]
        net = table[columns] * [signs[name] for name in columns]
        plants[lake.name] = net.sum(axis=1, skipna=False) if columns else np.nan
        used |= set(columns)
    is_plan = any(name.startswith("power ") for name in table.columns)
    for name in table.columns.difference(used):
        if not is_plan or name.startswith(("power ", "pump_power ")):
            raise InputError(f"committed: {name!r} is not a plant of {valley.names}, in MW")
    return pd.DataFrame(plants, table.index)
