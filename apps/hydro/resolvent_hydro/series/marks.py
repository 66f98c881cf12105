"""Whether a series' times mark the starts of its intervals, or their ends."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from resolvent.errors import InputError
from resolvent_hydro.series.steps import DAY, usual_spacing
from resolvent_hydro.times import HOUR, iso, localized

Marks = Literal["start", "end"]

_PERIOD = "(?:hour|interval|period)"
_END = re.compile(
    rf"(?<![a-z])(?:(?:{_PERIOD}|time|date|intervall|perioden|stunden)?end(?:e|ed|ing|s)?"
    r"(?:time|date|datum|zeit\w*)?|he|to|until|till?|stop|finish|bis|fine?|hasta|eind\w*|slutt?)"
    r"(?![a-z])"
)
_START = re.compile(r"start|begin|anfang|from|von|d[eé]but")
_END_IN_PROSE = re.compile(
    rf"{_PERIOD}[ -]end(?:ing)?\b(?!:? *\d| on)|ends? of (?:the |each |its )?{_PERIOD}(?!:? *\d)"
    r"|fin d(?:e l.|.)intervalle|fin de (?:la )?période|intervallende|ende des intervalls"
)
_LAST_MOMENTS = (pd.Timedelta(seconds=1), pd.Timedelta(minutes=1))  # as in 00:59:59 and 00:59
_SHORTEST_STEP = pd.Timedelta(minutes=5)


def marks_in_header(words: str) -> Marks | None:
    """What the header of the times says, given in lower case."""
    return "start" if _START.search(words) else "end" if _END.search(words) else None


def speaks_of_ends(words: str) -> bool:
    """Whether a title, a comment or another header says that values are timed by their ends."""
    return bool(_END_IN_PROSE.search(words))


def unclear_marks(sign: str) -> InputError:
    """The error that asks what the times mark."""
    return InputError(
        f"the times seem to mark the ends of intervals: {sign}. If they are starts, head their "
        "column 'start'; or say which they are with `marks`"
    )


class Span(NamedTuple):
    """A series' first and last times on some clock, and its step."""

    first: pd.Timestamp
    last: pd.Timestamp
    step: pd.Timedelta

    @classmethod
    def of(cls, times: pd.DatetimeIndex) -> Self:
        """The step is zero unless the series begins at its usual pace."""
        times = times.unique().sort_values()
        step = usual_spacing(times, 0 * HOUR)
        is_steady = len(times) > 1 and times[1] - times[0] == step
        return cls(times[0], times[-1], step if is_steady else 0 * HOUR)

    def on(self, zone: str) -> Self:
        """The same instants on another clock."""
        return self._replace(first=self.first.tz_convert(zone), last=self.last.tz_convert(zone))

    @property
    def begins_a_day(self) -> bool:
        """Whether the first time is a midnight."""
        return not _time_of_day(self.first)

    @property
    def begins_a_step_late(self) -> bool:
        """Whether the first time is one step after a midnight."""
        return bool(self.step) and _time_of_day(self.first) == self.step

    @property
    def ends_whole_days(self) -> bool:
        """Whether the times, taken as ends, cover whole days."""
        return self.begins_a_step_late and not _time_of_day(self.last)

    @property
    def error(self) -> InputError:
        """The error that asks what these times mark."""
        return unclear_marks(f"they run from {iso(self.first)} to {iso(self.last)}")


def check_starts(times: pd.DatetimeIndex, clock: pd.DatetimeIndex) -> None:
    """Refuse times that look like ends on the `clock` that the file is written in.

    Instants may just as well be the whole days of another zone. Those that begin a UTC day pass,
    and those that are written in UTC wait for `check_starts_in`.
    """
    written = Span.of(clock)
    if _last_moment(clock) is not None:
        raise unclear_marks(f"they stop just short of a step, as {clock[0]:%H:%M:%S} does")
    # No zone's day begins at 00:05, so such a series need not reach a midnight to be in doubt.
    lacks_only_its_first = _time_of_day(written.last) + written.step == DAY
    is_late = written.begins_a_step_late and written.step < HOUR and not lacks_only_its_first
    if not (written.ends_whole_days or is_late):
        return
    if times.tz is not None and written.step >= HOUR:
        in_utc = Span.of(times).on("UTC")
        if in_utc.begins_a_day or in_utc.first.tz_localize(None) == written.first:
            return
    raise written.error


def note_for_zone(times: pd.DatetimeIndex) -> str | None:
    """What `check_starts_in` needs of instants that only the valley's zone can clear."""
    span = Span.of(times).on("UTC")
    is_off_the_hour = span.first.minute and not span.last.minute
    if span.ends_whole_days or (is_off_the_hour and span.step < HOUR):
        return " ".join(part.isoformat() for part in span)
    return None


def check_starts_in(zone: str, note: str, role: str) -> None:
    """Refuse instants that fill whole days as ends, here or in UTC, and begin no day here."""
    first, last, step = note.split()
    span = Span(pd.Timestamp(first), pd.Timestamp(last), pd.Timedelta(step))
    for own in (span.on(zone), span):
        if own.ends_whole_days and not span.on(zone).begins_a_day:
            raise InputError(f"{role}: {own.error}")


def as_starts(ends: pd.DatetimeIndex, zone: str | None) -> pd.DatetimeIndex:
    """The start of each interval. Their length may change from one day to the next."""
    ends = ends + (_last_moment(ends) or 0 * HOUR)
    if zone and ends.tz is None:
        # Some files give what the clock showed at the end. Others give its start plus an hour,
        # which around a clock change is no time of that zone.
        with suppress(InputError):
            ends = localized(ends, zone, "")
    distinct = ends.unique().sort_values()
    usual = usual_spacing(distinct, HOUR)
    since = distinct.to_series().diff().bfill().fillna(usual)
    if usual < HOUR * 23:
        days = since.groupby((distinct - _LAST_MOMENTS[0]).date)
        lengths = np.minimum(since, days.transform("median").clip(upper=max(usual, HOUR)))
    else:
        lengths = since.where(since <= usual + HOUR, usual)  # a day may have 25 hours
    return (ends - pd.TimedeltaIndex(lengths[ends])).rename(ends.name)


def _last_moment(times: pd.DatetimeIndex) -> pd.Timedelta | None:
    """What every time lacks to a round one, if they are written like 00:59."""
    if times[0].minute % 5 != 4:
        return None
    step = usual_spacing(times.unique().sort_values(), HOUR)
    for rest in _LAST_MOMENTS if step >= _SHORTEST_STEP else ():
        if not (_time_of_day(times + rest) % min(step, HOUR)).to_numpy().any():
            return rest
    return None


def _time_of_day(time: pd.Timestamp | pd.DatetimeIndex) -> pd.Timedelta | pd.TimedeltaIndex:
    clock = time.tz_localize(None)
    return clock - clock.normalize()
