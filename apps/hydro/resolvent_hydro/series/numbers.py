"""Numbers with either decimal mark, and the markers that stand for none."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from resolvent.errors import InputError
from resolvent_hydro.series.options import FileOptions

_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null"}
_IGNORED = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}(?!\d))|^'|\s*€\s*")
_SENTINEL = re.compile(r"(?:-9{3,}|9{5,})(?:[.,](?:0*|9+))?")


def _grammar(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?(?=[{decimal}]?\d){whole}(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")


_WITH = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_OTHER = {".": ",", ",": "."}


def is_number(text: str) -> bool:
    """Whether the text is a number, with either decimal mark."""
    plain = _plain(text)
    return any(grammar.fullmatch(plain) for grammar in _WITH.values())


def parse_numbers(
    texts: pd.DataFrame, times: pd.Series, separator: str | None, options: FileOptions
) -> pd.DataFrame:
    """One decimal mark serves the whole table. Empty cells and no-data markers become NaN."""
    if separator != ";" and options.get("decimal") is None and options.get("no_data") is None:
        tidy = texts.apply(pd.to_numeric, errors="coerce").astype(float)
        if ((tidy > -999) & (tidy < 99999)).all(axis=None):  # most files, at a tenth of the time
            return tidy.reset_index(drop=True)
    places, distinct = pd.factorize(texts.to_numpy().ravel())

    def fault(k: int, problem: str) -> InputError:
        row, column = divmod(int(np.argmax(places == k)), texts.shape[1])
        where = f"{texts.columns[column]} has {distinct[k]!r} at {times.iloc[row]}"
        return InputError(f"{where}, {problem}")

    markers = _markers(options.get("no_data"))
    plain = {k: _plain(text) for k, text in enumerate(distinct) if _key(text) not in markers}
    for k, text in plain.items():
        if not any(grammar.fullmatch(text) for grammar in _WITH.values()):
            raise fault(k, "which is not a number; if it means no data, say so with `no_data`")
        if options.get("no_data") is None and _SENTINEL.fullmatch(text):
            raise fault(k, "which looks like a no-data marker; name the markers with `no_data`")
    decimal = options.get("decimal") or _decimal_mark(plain.values(), separator)
    group = _OTHER.get(decimal or "", ".,")
    has_groups = options.get("decimal") or any(
        len(re.findall("[.,]", t)) > 1 for t in plain.values()
    )
    numbers = np.full(len(distinct), np.nan)
    for k, text in plain.items():
        if decimal and not _WITH[decimal].fullmatch(text):
            raise fault(k, f"but the decimal mark is {decimal!r}; write numbers in one way")
        if not has_groups and any(mark in text for mark in group):
            raise fault(k, "with a decimal mark or a thousands separator; say which with `decimal`")
        numbers[k] = float(text.replace(group, "").replace(",", "."))
    return pd.DataFrame(numbers[places].reshape(texts.shape), columns=texts.columns)


def _plain(text: str) -> str:
    return _IGNORED.sub("", text).replace("\u2212", "-")


def _key(text: str) -> str:
    """-999 also stands for -999.0 and -999,00."""
    return re.sub(r"(?<=\d)[.,]0*$", "", text.strip().casefold())


def _markers(no_data: str | Sequence[str] | None) -> set[str]:
    named = [no_data] if isinstance(no_data, str | int | float) else no_data or []
    return _EMPTY | {_key(str(marker)) for marker in named}


def _decimal_mark(texts: Iterable[str], separator: str | None) -> str | None:
    """The first number that reads in only one way decides. 1.500 does, except among semicolons."""
    for text in texts:
        if len(fitting := [mark for mark in _WITH if _WITH[mark].fullmatch(text)]) == 1:
            return fitting[0]
    return None if separator == ";" else "."
