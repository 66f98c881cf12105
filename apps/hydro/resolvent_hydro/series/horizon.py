"""A plan's steps, and the price of each."""

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent_hydro.series.steps import mean_prices, no_data, ticks, usual_spacing
from resolvent_hydro.times import (
    HOUR,
    MOST_DAYS,
    USUAL_DAYS,
    Duration,
    Time,
    check_days,
    days_later,
    duration,
    instant,
    iso,
)


def price_steps(
    prices: pd.Series,
    first: pd.Timestamp,
    days: int | None,
    end: Time | None,
    asked: Duration | None,
) -> tuple[pd.DatetimeIndex, pd.Timedelta, Floats]:
    """The start of each step, its length, and its price. Unless `asked`, the prices' own steps."""
    last = _end(first, days, end, prices)
    step = _step(prices, first, last) if asked is None else duration(asked, "`step`")
    if asked is not None and HOUR % step:
        raise InputError(f"`step` must divide an hour, like 15min or 1h, not {asked!r}")
    if (last - first) % step:
        raise InputError(f"the horizon ends at {iso(last)}, inside one of the prices' steps")
    times = pd.date_range(first, last, freq=step, inclusive="left", name="time", unit="us")
    if asked is not None:
        return times, step, mean_prices(prices, times, step)
    inside = prices.iloc[prices.index.searchsorted(first) : prices.index.searchsorted(last)]
    if np.array_equal(ticks(inside.index), ticks(times)) and np.isfinite(inside.to_numpy()).all():
        return times, step, inside.to_numpy(copy=True)
    on_grid = inside.reindex(times)
    advice = "; if their interval changes, choose one with `step`"
    for time in times[~np.isfinite(on_grid)]:
        raise no_data("price", time, prices, advice * (time not in prices.index))
    for time in inside.index.difference(times):
        minutes = step / HOUR * 60
        raise InputError(f"the price at {iso(time)} breaks the steps of {minutes:g} min{advice}")
    return times, step, on_grid.to_numpy()


def _end(
    first: pd.Timestamp, days: int | None, end: Time | None, prices: pd.Series
) -> pd.Timestamp:
    known = prices.index
    if days is not None and end is not None:
        raise InputError("give days or end, not both")
    last = days_later(first, USUAL_DAYS if days is None else check_days(days))
    if end is not None:
        last = instant(end, str(first.tz), "end")
    elif days is None and first <= known[-1] < last:
        last = known[-1] + _step(prices, max(first, known[-1] - 3 * HOUR), last)
    if not first < last <= days_later(first, MOST_DAYS):
        raise InputError(f"end must lie after the start, {iso(first)}, by at most {MOST_DAYS} days")
    return last


def _step(prices: pd.Series, first: pd.Timestamp, last: pd.Timestamp) -> pd.Timedelta:
    """The usual spacing of the prices in the horizon."""
    known = prices.index
    begin = known.searchsorted(first)
    stop = known.searchsorted(last)
    if begin == stop:
        raise no_data("price", first, prices)
    nearby = known[begin:stop] if stop - begin > 1 else known[max(0, begin - 1) : stop + 1]
    if (step := usual_spacing(nearby, HOUR)) > HOUR:
        raise no_data("price", known[begin] + HOUR, prices)
    return step
