"""A delimited text file or an Excel sheet, as a grid of text."""

import io
import itertools
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from resolvent.errors import InputError
from resolvent.storage import MEGABYTE, PathLike, plain_name, read_bytes, read_text
from resolvent_hydro.series.dates import DAY
from resolvent_hydro.series.numbers import is_number
from resolvent_hydro.series.options import LIMIT_MB, check_size, chosen
from resolvent_hydro.truncation import seems_cut

SAMPLE_ROWS = 300  # the header stands among these
_COMMENT = re.compile(r'^"?#(?![,;\t"]|N/A).*', re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class Grid:
    """A file's cells, and what else its text tells."""

    cells: pd.DataFrame  # stripped text, without empty rows; the index counts rows from 1
    separator: str | None = None
    comments: str = ""
    cut: tuple[int, int] | None = None  # the row and column in which the file seems cut off


def read_grid(path: PathLike, sheet: str | None = None) -> Grid:
    """Of a workbook, the `sheet`, or else the one that holds times."""
    suffix = Path(plain_name(path)).suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods"):
        raise InputError(f"cannot read {suffix} files; save it as .xlsx or as CSV")
    if suffix in (".xlsx", ".xlsm"):
        return _read_sheet(read_bytes(path, LIMIT_MB), sheet)
    text = re.sub(r"\r\n?", "\n", normalize("NFC", read_text(path, LIMIT_MB)))
    check_size(text.count("\n"), 2)  # before each line becomes an object
    comments = " ".join(_COMMENT.findall(text)) if "#" in text else ""
    text = _COMMENT.sub("", text) if comments else text
    lines = _QUOTED.sub(lambda m: re.sub(r"[,;|\t]", " ", m[0]), text).split("\n")
    separator = _separator(lines[:SAMPLE_ROWS])
    width = 1 + max(line.count(separator) for line in lines)
    check_size(len(lines), width)
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != "\t",
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(str(error).strip()) from None
    cells = cells.map(str.strip)
    place = _cut_at(cells, lines, separator)
    return Grid(_tidied(cells), separator, comments, None if place is None else (len(cells), place))


def _separator(lines: list[str]) -> str:
    """A comma comes last, since it also stands in numbers and dates."""
    dated = [line for line in lines if DAY.search(line)] or [line for line in lines if line]
    return next((s for s in "\t;|" if 2 * sum(s in line for line in dated) > len(dated)), ",")


def _cut_at(cells: pd.DataFrame, lines: list[str], separator: str) -> int | None:
    """The column in which the text seems to break off, by the look of the rows above its last."""
    *above, last = lines[-SAMPLE_ROWS:]
    if not last.strip():
        return None
    place = last.count(separator)
    places = [line.count(separator) for line in above if DAY.search(line)]
    if places and place < min(places):
        return place
    *rows, last_row = cells.tail(SAMPLE_ROWS).to_numpy()
    text = last_row[place]
    if last.endswith('"') or not _is_figure(text):
        return None
    others = [row[place] for row in rows if _is_figure(row[place]) and any(map(DAY.match, row))]
    return place if seems_cut(text, others) else None


def _is_figure(text: str) -> bool:
    """A number or a time, or what a cut may leave of one."""
    return not text.strip("+-") or is_number(text) or bool(DAY.match(text))


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.astype(object).set_axis(cells.index + 1)
    is_filled = cells != ""
    return cells.loc[is_filled.any(axis=1), is_filled.any(axis=0)]


def _read_sheet(content: bytes, sheet: str | None) -> Grid:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LIMIT_MB * MEGABYTE:
                raise InputError(f"unpacked, it is larger than the limit of {LIMIT_MB} MB")
        with pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book:
            names = [chosen(book.sheet_names, sheet, "sheet")] if sheet else book.sheet_names
            grids = {name: _sheet_cells(book.book[name]) for name in names}
    except InputError:
        raise
    except Exception as error:  # damage comes out of these libraries as errors of any class
        raise InputError(f"it is not an Excel workbook, or is damaged ({error})") from None
    if not grids:
        raise InputError("the workbook has no sheet that can be read")
    dated = [
        name
        for name, cells in grids.items()
        if sum(bool(DAY.match(text)) for text in cells.head(SAMPLE_ROWS).to_numpy().flat) > 1
    ]
    if len(dated) > 1:
        raise InputError(f"choose one of the sheets {dated} with `sheet`")
    return Grid(grids[next(itertools.chain(dated, grids))])


def _sheet_cells(sheet: Any) -> pd.DataFrame:
    sheet.reset_dimensions()  # writers often state them wrongly
    rows = []
    width = 0
    for row in sheet.iter_rows(values_only=True):
        rows.append([_as_text(value) for value in row])
        check_size(len(rows), width := max(width, len(row)))
    cells = _tidied(pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object))
    return cells.loc[[not _COMMENT.match(",".join(row)) for row in cells.to_numpy()]]


def _as_text(value: object) -> str:
    """Excel stores times as fractions of a day, which may fall a hair short of the minute."""
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime):
        return f"{value + timedelta(seconds=0.5):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    return "" if value is None else normalize("NFC", str(value)).strip()
