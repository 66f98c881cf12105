"""Finding the table in a grid of text: its header, its times, and its rows."""

import re
from dataclasses import dataclass

import pandas as pd

from resolvent.errors import InputError
from resolvent_hydro.series.cells import SAMPLE_ROWS, Grid
from resolvent_hydro.series.dates import CLOCK, DAY, is_interval, minutes_east, parse_times
from resolvent_hydro.series.marks import Marks, marks_in_header, speaks_of_ends
from resolvent_hydro.series.numbers import is_number
from resolvent_hydro.series.options import FileOptions, chosen

_UNIT = re.compile(r"[(\[]?(?:\S{1,6} ?/ ?\S{1,4}|\S+ s-1|cfs|mw|hm3|mm?|-)[)\]]?", re.IGNORECASE)
_FORMAT = re.compile(r"\d+[sdn]|:?-{3,}:?")  # a row of column widths, or a rule
_UTC = re.compile(r"(?:utc|gmt|\(tu\))(?![a-z]) ?([+-]\d\d?(?::?\d\d)?)?")
_ZONE = re.compile(r"[A-Z]{1,5}|[+-]\d\d:?\d\d")
_DAYS_END = re.compile(r"\S+[ T]24:00")
_HOUR = re.compile(r"(?:hour(?:ending)?|he|heure|stunde|ora|hora)\b")
_REGIONS = {"cet|mez": "Europe/Paris", "eet": "Europe/Athens", "wet": "Europe/Lisbon"}


@dataclass(frozen=True)
class Frame:
    """A table's rows of data, still as text, and their times."""

    texts: pd.DataFrame  # the other columns that have a header, oldest row first
    times: pd.DatetimeIndex
    clock: pd.DatetimeIndex  # the times as they are written, without their offsets
    time_texts: pd.Series
    marks: Marks | None  # by the file's own word
    zone: str | None  # of naive times, if the header names it
    notes: str  # comments and titles
    cut: list[str]  # the columns whose cell in the file's last row seems cut off


def find_frame(grid: Grid, options: FileOptions, has_zone: bool) -> Frame:
    """The table among a grid's titles, remarks and footers."""
    cells = _without_cut_time(grid)
    counts = cells.head(SAMPLE_ROWS).map(lambda text: bool(DAY.match(text))).sum()
    if not counts.any():
        raise InputError("found no column of times, like 2025-03-03T14:00+01:00 or 03.03.2025")
    dated = list(counts.index[2 * counts > counts.max()])
    top, body = _split(cells, dated[0])
    headers = _headers(top, body, dated[0])
    place = _time_column(headers, body, dated, options.get("time_column"))
    texts, used = _joined(headers, body, place, options.get("marks"))
    header = _words(" ".join(headers[k] for k in used))
    zone = _zone_of(header, has_zone)
    times, clock = parse_times(texts, options.get("day_first"), has_zone or zone is not None)
    if (stated := _UTC.search(header)) and times.tz is None:
        times = (times - pd.Timedelta(minutes=minutes_east(stated[1] or "+0"))).tz_localize("UTC")
    if times[0] > times[-1]:
        times = times[::-1]
        texts = texts[::-1]
        body = body[::-1]

    others = [k for k in body if headers[k] and k not in (*used, *dated)]
    titles = [text for text in top.to_numpy().flat if not any(text in own for own in headers)]
    notes = " ".join([grid.comments, *titles])
    beside = [k for k in body if k not in used and (k in dated or CLOCK.match(body[k].iloc[0]))]
    has_ends_too = any(_is_end(_words(headers[k])) for k in beside)
    has_ends_too |= is_interval(texts.iloc[0], times.tz is None)
    marks = _stated_marks(texts, header, has_ends_too, " ".join([notes, *headers]))
    row, column = grid.cut or (None, 0)
    cut = [headers[k] for k in others if row in body.index and k >= column]
    values = body[others].set_axis(headers[others], axis=1)
    return Frame(values, times, clock, texts, marks, zone, notes, cut)


def _stated_marks(texts: pd.Series, header: str, has_ends_too: bool, prose: str) -> Marks | None:
    """What the file says that its times mark. The word that stands nearest to them counts."""
    if any(_DAYS_END.match(text) for text in texts.tolist() if "24:00" in text):
        return "end"
    if marks := marks_in_header(header):
        return marks
    if has_ends_too:
        return "start"
    return "end" if speaks_of_ends(_words(prose)) else None


def _without_cut_time(grid: Grid) -> pd.DataFrame:
    """A last row that breaks off before its time is whole says nothing."""
    if grid.cut is None or grid.cut[0] not in grid.cells.index[2:]:
        return grid.cells
    row, place = grid.cut
    lost = grid.cells.iloc[-2].loc[place:]
    has_time = not any(DAY.match(text) or CLOCK.match(text) for text in lost)
    return grid.cells if has_time else grid.cells.drop(row)


def _split(cells: pd.DataFrame, place: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows above the data, and the data without remarks, repeated headers or a footer."""
    is_dated = cells[place].map(DAY.match).notna()
    has_number = cells.head(SAMPLE_ROWS).drop(columns=place).map(is_number).any(axis=1)
    is_data = is_dated.head(SAMPLE_ROWS)
    first = (is_data & has_number if (is_data & has_number).any() else is_data).idxmax()
    above = cells.index[cells.index < first]
    while len(above) > 1 and is_dated[above[-1]]:  # rows of data may begin with empty values
        first = above[-1]
        above = above[:-1]
    last = is_dated[::-1].idxmax()
    keep = cells.index >= first
    for row in cells.index[keep & ~is_dated]:
        text = cells.loc[row, place]
        holds_data = cells.loc[row].map(is_number).any()
        is_footer = row > last and not re.match(r"\d", text) and not is_number(text or "0")
        is_total = row > last and not text and not is_number(cells.loc[row].iloc[0] or "0")
        if is_footer or is_total or not (holds_data or re.match(r"\d", text)):
            keep[cells.index.get_loc(row)] = False
    return cells.loc[above], cells[keep]


def _headers(top: pd.DataFrame, body: pd.DataFrame, place: int) -> pd.Series:
    """The row above the data, with what a row of units below it says."""
    rows = [row for _, row in top.iterrows() if any(row.drop(place))]
    units = pd.Series("", top.columns, object)
    while len(rows) > 1:
        filled = [text for text in rows[-1].drop(place) if text]
        if all(map(_FORMAT.fullmatch, filled)):
            rows.pop()
        elif all(map(_UNIT.fullmatch, filled)) or (rows[-2][place] and not rows[-1][place]):
            units = rows.pop().map(lambda text: text if _UNIT.search(text) else "")
        else:
            break
    if not rows or DAY.match(rows[-1][place]):
        raise InputError("the first row must name the columns, as in time,price")
    names = rows[-1].map(lambda text: " ".join(text.split()))
    last = names.index[(names != "") | (names.index == place)][-1]
    for row in body.index[(body.loc[:, last + 1 :].map(is_number)).any(axis=1)]:
        raise InputError(
            f"row {row} has more cells than the header; quote numbers that hold the separator"
        )
    folded = [name.casefold() for name in names]
    for name in names:
        if name and folded.count(name.casefold()) > 1:
            raise InputError(f"two columns are called {name!r}")
    return names + units.map(lambda unit: f" ({_bare(unit)})" if unit.strip("-") else "")


def _bare(unit: str) -> str:
    return unit[1:-1] if unit[0] in "([" and unit[-1] in ")]" else unit


def _words(header: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).casefold()


def _is_end(words: str) -> bool:
    return marks_in_header(words) == "end"


def _time_column(headers: pd.Series, body: pd.DataFrame, dated: list[int], name: str | None) -> int:
    if name is not None:
        return int((headers == chosen([h for h in headers if h], name, "time_column")).idxmax())
    for prefers in (
        lambda k: not _is_end(_words(headers[k])),
        lambda k: len(body) < 2 or body[k].nunique() > 1,
        lambda k: _UTC.search(_words(headers[k])),
        lambda k: headers[k].casefold() in ("time", "timestamp", "datetime"),
        lambda k: headers[k].casefold() == "date",
    ):
        dated = [k for k in dated if prefers(k)] or dated
    if len(dated) > 1:
        raise InputError(f"choose one of {list(headers[dated])} with `time_column`")
    return dated[0]


def _joined(
    headers: pd.Series, body: pd.DataFrame, place: int, marks: Marks | None
) -> tuple[pd.Series, list[int]]:
    """A date may have its time of day, and a time its zone, in another column."""
    texts = body[place]
    used = [place]
    sample = body.head(SAMPLE_ROWS)
    days = sample[place].map(lambda text: re.sub(r"[ T]0?0:00(:00)?$", "", text))
    if all(map(DAY.fullmatch, days)):
        clocks = [k for k in body if k != place and all(map(CLOCK.match, sample[k]))]
        clocks.sort(key=lambda k: _is_end(_words(headers[k])))
        hours = [
            k for k in body if _HOUR.match(_words(headers[k])) and all(body[k].str.isdecimal())
        ]
        if clocks or hours:
            used.append((clocks or hours)[0])
            own = body[used[1]]
            clock = own if clocks else _hour_numbers(own, headers[used[1]], marks)
            texts = texts.str.replace(r"[ T]0?0:00(:00)?$", "", regex=True) + " " + clock
    for k in body:
        is_named = re.search(r"\btz\b|time ?zone|offset|fuseau|zeitzone", _words(headers[k]))
        if is_named and all(map(_ZONE.fullmatch, sample[k])):
            return texts + " " + body[k], used
    return texts, used


def _hour_numbers(texts: pd.Series, header: str, marks: Marks | None) -> pd.Series:
    """0 to 23 are starts. Hour 1 of 24 is the one that ends at 01:00."""
    numbers = texts.astype(float).clip(upper=99).astype(int)
    if numbers.min() and numbers.max() < 24:
        raise InputError(f"{header} may count from 0 or from 1; write times like 14:00")
    is_ordinal = numbers.min() and marks != "end" and not _is_end(_words(header))
    return (numbers - int(is_ordinal)).astype(str).astype(object) + ":00"


def _zone_of(header: str, has_zone: bool) -> str | None:
    """CET/CEST names a zone. CET alone is often meant so, but gives way to the user's word."""
    for names, zone in _REGIONS.items():
        match = re.search(rf"\b(?:{names})\b([/ ][cemw]es[tz]\b)?", header)
        if match and (match[1] or not has_zone):
            return zone
    return None
