"""Dates and times, however they are spelled."""

import re
from datetime import date

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent.errors import InputError

# The beginnings of the months' names in English, French and German.
_MONTHS = (
    *("j[aä]n", "f[eé][bv]", "m[aä]r|mrz", "a[pv]r", "ma[iy]", "jun|juin"),
    *("jul|juil", "aug|ao[uû]", "sep", "o[ck]t", "nov", "d[eé][cz]"),
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[^\W\d]*\.?"
_NTH = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
_SPELLINGS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?(?:\d{4}|\d\d)(?![\d.])",
    rf"{_NTH}[ /-]?{_MONTH}[ ,/-]*(?:\d{{4}}|\d\d(?!\d))",
    rf"{_MONTH} {_NTH},? \d{{4}}",
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?=$|[^\d.]|(?:\d\d){1,3}$)",
)
DAY = re.compile(rf"'?(?:[^\W\d]{{2,10}}\.?,? )??({'|'.join(_SPELLINGS)})", re.IGNORECASE)
CLOCK = re.compile(r"\d{1,2}(?:[:h]\d\d|h$| ?[ap]m| ?- ?\d{1,2}$)", re.IGNORECASE)
_REST = re.compile(
    r"(?:[T ,_]*(?P<hour>\d{1,2})(?:[:h.]?(?P<minute>\d\d)|h)?(?::?(?P<second>\d\d(?:[.,]\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?(?: Uhr)?)?"
    r"(?: ?\(?(?:(?:UTC|GMT)?(?P<offset>[+-]\d\d?(?::?\d\d)?)|(?P<zone>[a-z]{1,5}))\)?)??"
    r"(?P<until>(?: (?:-|to|bis) | ?\u2013 ?|/).*)?",
    re.IGNORECASE,
)
_WIDEST_OFFSET = 14 * 60
# Those that mean the same everywhere. CST, BST and IST do not.
ZONES = {
    name: 60.0 * hours
    for hours, names in {
        0: "Z UTC GMT TU WET",
        1: "CET MEZ WEST",
        2: "CEST MESZ EET",
        3: "EEST",
        -4: "EDT",
        -5: "EST",
        -6: "MDT",
        -7: "MST PDT",
        -8: "PST",
    }.items()
    for name in names.split()
}


def parse_times(
    texts: pd.Series, day_first: bool | None, has_zone: bool = False
) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """The times, in UTC if every text states its offset or zone; and the clock times as written."""
    local, offsets, zones = parse_each(texts, day_first)
    has_offset = ~np.isnan(offsets) & (zones == "")
    for text in texts[np.isnan(offsets)] if has_offset.any() else ():
        raise InputError(f"either every time has a UTC offset or none, but see {text!r}")
    for zone in zones[np.isnan(offsets) & (zones != "")] if not has_zone else ():
        raise InputError(f"{zone} names no one time zone; give `timezone`")
    if np.isnan(offsets).any():  # zones named only around a clock change; the order tells as much
        return local, local
    return (local - pd.to_timedelta(offsets, "min").as_unit("us")).tz_localize("UTC"), local


def is_interval(text: str, is_naive: bool) -> bool:
    """Whether a time is written with its end. In a naive one, -01:00 is an end and no offset."""
    day = DAY.match(text)
    rest = day and _REST.fullmatch(text, day.end())
    return bool(rest and (rest["until"] or (is_naive and rest["offset"])))


def parse_each(
    texts: pd.Series, day_first: bool | None
) -> tuple[pd.DatetimeIndex, Floats, np.ndarray]:
    """Each text's clock time, its minutes east of UTC or NaN, and the zone that it names."""
    day_texts = []
    rests = []
    for row, text in zip(texts.index.tolist(), texts.tolist(), strict=True):
        if not (match := DAY.match(text)):
            raise _not_a_time(row, text)
        day_texts.append(match[1])
        rests.append(text[match.end() :])
    day_of, days = pd.factorize(np.array(day_texts, object))
    clock_of, clocks = pd.factorize(np.array(rests, object))
    dates = _dates(list(days), day_first)
    parts = [_clock(rest) for rest in clocks]
    is_bad = np.isnat(dates)[day_of] | np.array([part is None for part in parts])[clock_of]
    for row, text in texts[is_bad].items():
        raise _not_a_time(row, text)
    seconds, offsets, zones = map(np.array, zip(*filter(None, parts), strict=True))
    if len(set(offsets[offsets < 0])) > 2 and not any(zones):  # 00:00-01:00 is an interval
        offsets[:] = np.nan
    for row, text in texts[(abs(offsets) > _WIDEST_OFFSET)[clock_of]].items():
        raise _not_a_time(row, text)
    micros = (seconds * 1e6).round().astype("timedelta64[us]")
    local = pd.DatetimeIndex(dates[day_of] + micros[clock_of], name="time")
    return local, offsets[clock_of], zones[clock_of]


def minutes_east(offset: str) -> float:
    """Of +1, -05 or +05:30."""
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
    return float(f"{offset[0]}1") * (60 * int(hours) + int(minutes))


def _not_a_time(row: object, text: str) -> InputError:
    return InputError(
        f"row {row} has {text!r} for a time; write times like 2025-03-03T14:00+01:00 or "
        "03.03.2025 14:00, or name their column with `time_column`"
    )


def _clock(text: str) -> tuple[float, float, str] | None:
    """(seconds since midnight, minutes east of UTC, zone)"""
    if not (match := _REST.fullmatch(text)):
        return None
    hour = int(match["hour"] or 0)
    minute = int(match["minute"] or 0)
    second = float((match["second"] or "0").replace(",", "."))
    if minute > 59 or second > 60 or (hour, minute) > ((12, 59) if match["half"] else (24, 0)):
        return None
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    zone = (match["zone"] or "").upper()
    offset = minutes_east(match["offset"]) if match["offset"] else ZONES.get(zone, np.nan)
    return 3600 * hour + 60 * minute + second, offset, "" if zone == "Z" else zone


def _dates(texts: list[str], day_first: bool | None) -> np.ndarray:
    """One order of day and month serves the whole column. Dots always put the day first."""
    if day_first is not None:
        return np.array([_date(text, day_first) for text in texts], "datetime64[us]")
    if all(text[:4].isdigit() for text in texts):  # the year comes first, and so the day last
        return _dates(texts, True)
    for text in texts:
        if re.fullmatch(r"\d\d-\d\d-\d\d", text):
            raise InputError(
                f"{text!r} may begin or end with its year; if it ends, set `day_first`"
            )
    by_day = _dates(texts, True)
    by_month = _dates(texts, False)
    unread_by_day = np.isnat(by_day).sum()
    unread_by_month = np.isnat(by_month).sum()
    if unread_by_day or unread_by_month or all("." in text for text in texts):
        return by_day if unread_by_day <= unread_by_month or "." in texts[0] else by_month
    for k in np.flatnonzero(by_day != by_month):
        raise InputError(
            f"{texts[k]!r} may be {by_day[k].item():%d %B} or {by_month[k].item():%d %B}; "
            "say which with `day_first`"
        )
    return by_day


def _date(text: str, day_first: bool) -> date | None:
    fields = re.findall(r"\d+", text)
    if len(fields) == 1:
        year = int(text[:4])
        month = int(text[4:6])
        day = int(text[6:])
    elif len(fields) == 2:
        day, year = map(int, fields)
        month = next(k for k, name in enumerate(_MONTHS, 1) if re.search(name, text.lower()))
    elif len(fields[0]) == 4:
        year, month, day = map(int, fields)
    else:
        day, month, year = map(int, fields if day_first else (fields[1], fields[0], fields[2]))
    try:
        return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
    except ValueError:
        return None
