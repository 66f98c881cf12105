"""Readings averaged over a plan's steps. The means conserve water and energy."""

import numpy as np
import pandas as pd

from resolvent.arrays import Floats, Ints
from resolvent.errors import InputError
from resolvent_hydro.times import HOUR, days_later, iso
from resolvent_hydro.truncation import ADVICE

DAY = 24 * HOUR  # by default, the longest interval between irregular readings
_TICK = pd.Timedelta(1, "us")
_NEIGHBOURS = 8


def mean_flows(table: pd.DataFrame, times: pd.DatetimeIndex, step: pd.Timedelta) -> Floats:
    """A regular reading holds for its interval. Irregular ones are joined by straight lines."""
    stated = table.attrs.get("longest_interval")
    if stated and table.shape[1] > 1:  # each column has its own gaps to bridge
        return np.hstack([mean_flows(table[[name]], times, step) for name in table])
    is_regular = _is_regular(table.index)
    if stated and table.notna().any(axis=None):
        table = table.dropna()
    low = max(0, table.index.searchsorted(times[0], side="right") - 1)
    high = table.index.searchsorted(times[-1] + step) + 1
    near = table.iloc[max(0, low - _NEIGHBOURS) : high + _NEIGHBOURS]
    begins = ticks(near.index)
    ends = _usual_ends(near.index) if is_regular else begins.copy()
    longest = pd.Timedelta(stated) if stated else 0 * DAY if is_regular else DAY
    is_joined = np.r_[np.diff(begins) <= longest // _TICK, False]
    ends[is_joined] = np.roll(begins, -1)[is_joined]
    flows, gaps = _means(near, ends, times, step, is_sloped=not is_regular)
    for time, column in gaps:
        advice = "; to bridge it, give a `longest_interval` that spans it"
        raise no_data(f"inflow for {table.columns[column]}", time, table.iloc[:, column], advice)
    return flows


def mean_prices(prices: pd.Series, times: pd.DatetimeIndex, step: pd.Timedelta) -> Floats:
    """Each price holds for the usual interval of its day, since markets change that at midnight."""
    near = prices[times[0] - 2 * DAY : times[-1] + 2 * DAY]
    if near.empty:
        raise no_data("price", times[0], prices)
    days = near.index.to_series().groupby(near.index.date)
    spans = days.transform(lambda day: min(HOUR, usual_spacing(pd.Index(day), HOUR)) // _TICK)
    means, gaps = _means(near.to_frame(), ticks(near.index) + spans.to_numpy(int), times, step)
    for time, _ in gaps:
        raise no_data("price", time, prices)
    return means[:, 0]


def held_over(table: pd.DataFrame, times: pd.DatetimeIndex, step: pd.Timedelta) -> Floats:
    """NaN for a step that the table does not cover."""
    span = min(HOUR, usual_spacing(table.index, step))
    is_needed = (table.index + span > times[0]) & (table.index < times[-1] + step)
    for time in table.index[is_needed & np.isinf(table.to_numpy()).any(axis=1)]:
        raise InputError(f"no committed power at {iso(time)}: its file {ADVICE}")
    return _means(table, ticks(table.index) + span // _TICK, times, step)[0]


def usual_spacing(times: pd.DatetimeIndex, if_single: pd.Timedelta) -> pd.Timedelta:
    """The most frequent interval between sorted times."""
    spacings, counts = np.unique(np.diff(ticks(times)), return_counts=True)
    return int(spacings[counts.argmax()]) * _TICK if len(spacings) else if_single


def ticks(times: pd.DatetimeIndex) -> Ints:
    """Microseconds since 1970."""
    return (times if times.unit == "us" else times.as_unit("us")).asi8


def no_data(what: str, time: pd.Timestamp, values: pd.Series, advice: str = "") -> InputError:
    """The error for a time that has no value, with the cause."""
    known = values.index
    after = known.searchsorted(time, side="right")
    if np.isinf(values.iloc[max(0, after - 1) : after + 1]).any():
        return InputError(f"no {what} at {iso(time)}: its file {ADVICE}")
    if known[0] <= time < known[-1]:
        return InputError(f"no {what} at {iso(time)}: the data have a gap there{advice}")
    span = f"{iso(known[0])} to {iso(known[-1])}"
    return InputError(f"no {what} at {iso(time)}: the data run from {span}")


def _is_regular(times: pd.DatetimeIndex) -> bool:
    spacings = np.diff(ticks(times))
    usual = usual_spacing(times, DAY) // _TICK
    return bool(2 * (spacings == usual).sum() >= len(spacings) or not (spacings % usual).any())


def _usual_ends(times: pd.DatetimeIndex) -> Ints:
    """Daily readings hold until the next local day."""
    begins = ticks(times)
    spacing = usual_spacing(times, DAY)
    if spacing < 23 * HOUR:
        return begins + spacing // _TICK
    ends = np.roll(begins, -1)
    for k in np.flatnonzero(np.r_[np.diff(begins) > 25 * HOUR // _TICK, True]):
        ends[k] = ticks(pd.DatetimeIndex([days_later(times[k], 1)]))[0]
    return ends


def _means(
    table: pd.DataFrame,
    ends: Ints,
    times: pd.DatetimeIndex,
    step: pd.Timedelta,
    is_sloped: bool = False,
) -> tuple[Floats, list[tuple[pd.Timestamp, int]]]:
    """Each step's mean over time, and the first (time, column) without data if there is one."""
    edges = np.append(ticks(times), ticks(times)[-1] + step // _TICK)
    begins = ticks(table.index)
    cuts = np.union1d(edges, np.r_[begins, ends].clip(edges[0], edges[-1]))
    reading = np.searchsorted(begins, cuts[:-1], side="right") - 1
    known = table.to_numpy()
    values = known[reading]
    if is_sloped:
        middles = cuts[:-1] - edges[0] + np.diff(cuts) / 2
        values = np.stack([np.interp(middles, begins - edges[0], own) for own in known.T], axis=1)
    is_covered = (reading >= 0) & (cuts[:-1] < ends[reading])
    values = np.where(is_covered[:, None] & np.isfinite(values), values, np.nan)
    gaps = [
        (pd.Timestamp(cuts[piece], unit="us", tz="UTC").tz_convert(times.tz), column)
        for piece, column in np.argwhere(np.isnan(values))[:1]
    ]
    shares = np.diff(cuts) / (edges[1] - edges[0])
    return np.add.reduceat(values * shares[:, None], np.searchsorted(cuts, edges[:-1])), gaps
