"""Dates in the valley file: once, or in every year."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, model_validator

from resolvent.arrays import Bools
from resolvent_hydro.times import instant
from resolvent_hydro.valley.fields import Amount, Strict

_YEARLY = re.compile(r"\d\d-\d\d")


def _as_when(value: Any) -> date | str:
    try:
        if isinstance(value, date):
            return value
        if _YEARLY.fullmatch(value):
            date.fromisoformat(f"2001-{value}")  # a day that every year has
            return str(value)
        return datetime.fromisoformat(value)
    except (ValueError, TypeError):
        raise ValueError(
            f'{value!r} is not a time like 2025-03-03T06:00:00, or "03-03" for every year'
        ) from None


When = Annotated[datetime | date | str, BeforeValidator(_as_when)]


def moments(when: When, around: pd.Timestamp, years: int = 1) -> list[pd.Timestamp]:
    """The instant, or for a yearly day those from the year before `around` to `years` after."""
    zone = str(around.tz)
    if not isinstance(when, str):
        return [instant(when, zone, "a date of the valley or its outages")]
    return [instant(f"{around.year + k}-{when}", zone, "day") for k in range(-1, years + 1)]


def in_order(times: list[When]) -> list[Any]:
    """Values that compare as the times do."""
    if len({isinstance(when, str) for when in times}) > 1:
        raise ValueError('give every time a year, or none (as in "03-03")')
    if len({getattr(when, "tzinfo", None) is None for when in times}) > 1:
        raise ValueError("give every time a UTC offset, or none")
    return [when if isinstance(when, str) else pd.Timestamp(when) for when in times]


class Period(Strict):
    """From `start` up to `end`. A date is the midnight that begins it."""

    start: When
    end: When

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        start, end = in_order([self.start, self.end])
        if start == end or (start > end and not isinstance(start, str)):
            raise ValueError(f"end ({self.end}) must lie after start ({self.start})")
        return self

    def touches(self, times: pd.DatetimeIndex, step: pd.Timedelta) -> Bools:
        """The steps that lie in the period, wholly or in part."""
        starts = moments(self.start, times[0], 2)
        ends = moments(self.end, times[0], 2)
        touched = np.zeros(len(times), bool)
        for start, end in zip(starts, ends[1:] if ends[0] < starts[0] else ends, strict=False):
            touched[times.searchsorted(start - step, "right") : times.searchsorted(end)] = True
        return touched


class Downtime(Period):
    """A unit is out, or held to `max_mw`."""

    max_mw: Amount = 0.0
