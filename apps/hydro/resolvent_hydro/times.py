"""Turning the times that people write into instants."""

import math
from datetime import date, timedelta
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.errors import InputError

Time = str | date | np.datetime64 | xr.DataArray
Duration = str | timedelta
HOUR = pd.Timedelta(hours=1)
HM3 = 1e6 / 3600  # one hm3, in (m3/s) x h
USUAL_DAYS = 7
MOST_DAYS = 366


def instant(time: Time, timezone: str, role: str) -> pd.Timestamp:
    """The time in the valley's zone. A naive one is read in that zone."""
    given: Any = time.expand_dims("_").to_index()[0] if isinstance(time, xr.DataArray) else time
    try:
        if isinstance(given, int | float):
            raise ValueError
        # Only ISO 8601, since 03/04/2025 could be either of two days.
        stamp = pd.to_datetime(given, format="ISO8601" if isinstance(given, str) else None)
        if stamp.tz is not None:
            return stamp.as_unit("us").tz_convert(timezone)
        return localized(pd.DatetimeIndex([stamp.as_unit("us")]), timezone, role)[0]
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{role} {time!r} is not a time like 2025-03-03T06:00") from None


def duration(span: Duration, role: str) -> pd.Timedelta:
    """The span as a Timedelta of a minute or more. `role` names it in an error."""
    try:
        if (length := pd.Timedelta(span)) >= pd.Timedelta(minutes=1):
            return length
    except (ValueError, TypeError):
        pass
    raise InputError(f"{role} must be a minute or more, like 15min or 6h, not {span!r}")


def steps_in(span_hours: float, step_hours: float) -> int:
    """How many steps it takes to cover a span."""
    return math.ceil(span_hours / step_hours - 1e-6)


def check_days(days: int, role: str = "days") -> int:
    """The number of days, if a horizon may have so many."""
    if not (isinstance(days, Integral) and 1 <= days <= MOST_DAYS):
        raise InputError(f"{role} must be a whole number from 1 to {MOST_DAYS}, not {days!r}")
    return days


def days_later(time: pd.Timestamp, days: int) -> pd.Timestamp:
    """Calendar days, which may have 23 or 25 hours."""
    later = time.tz_localize(None) + pd.Timedelta(days=days)
    return later.tz_localize(time.tz, ambiguous=True, nonexistent="shift_forward")


def localized(times: pd.DatetimeIndex, timezone: str, role: str) -> pd.DatetimeIndex:
    """A local hour that appears twice, in order, is the one that comes twice in autumn."""
    if times.tz is not None:
        return times.tz_convert(timezone)
    is_first = ~times.duplicated()
    if are_dates(times):
        return times.tz_localize(timezone, ambiguous=is_first, nonexistent="shift_forward")
    certain = times.tz_localize(timezone, ambiguous="NaT", nonexistent="shift_forward")
    aware = times.tz_localize(timezone, ambiguous=is_first, nonexistent="NaT")
    for time in times[aware.isna() | (certain.isna() & ~times.duplicated(keep=False))]:
        raise InputError(
            f"{role}: {time:%Y-%m-%d %H:%M} is skipped or repeated by a clock change in "
            f"{timezone}; give times a UTC offset, or name their zone with `timezone`"
        )
    return aware


def are_dates(times: pd.DatetimeIndex) -> bool:
    """Whether the times are all naive midnights, and so stand for days."""
    return times.tz is None and bool(times.is_normalized)


def iso(time: pd.Timestamp) -> str:
    """The time in ISO 8601, to the minute."""
    return time.isoformat(timespec="minutes")
