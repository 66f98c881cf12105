"""What a user may say to settle an unclear file."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from resolvent.errors import InputError
from resolvent_hydro.times import Duration, duration

LIMIT_MB = 128
_MOST_COLUMNS = 2000
_MOST_CELLS = 50_000_000


class FileOptions(TypedDict, total=False):
    """What a user may say of a file that is ambiguous without it."""

    time_column: str | None
    sheet: str | None
    day_first: bool | None
    decimal: Literal[".", ","] | None
    no_data: str | Sequence[str] | None
    duplicates: Literal["first", "last"] | None
    marks: Literal["start", "end"] | None
    longest_interval: Duration | None


_CHOICES = {
    "day_first": (True, False),
    "decimal": (".", ","),
    "duplicates": ("first", "last"),
    "marks": ("start", "end"),
}


def check_options(options: FileOptions) -> None:
    """Refuse an unknown option, or a value that it cannot take."""
    for name, value in options.items():
        if name not in FileOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None and value not in _CHOICES.get(name, (value,)):
            first, second = _CHOICES[name]
            raise InputError(f"`{name}` must be {first!r} or {second!r}, not {value!r}")
    if (longest := options.get("longest_interval")) is not None:
        duration(longest, "`longest_interval`")


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    if columns > _MOST_COLUMNS or rows * columns > _MOST_CELLS:
        raise InputError(f"a table may have {_MOST_COLUMNS} columns and {_MOST_CELLS:,} cells")


def naming(source: object, error: InputError) -> InputError:
    """The error with the file or the role that it is about, unless it names that already."""
    return InputError(str(error) if str(source) in str(error) else f"{source}: {error}")


def chosen(headers: Sequence[str], wanted: str, option: str) -> str:
    """The header itself, or else the only one that contains `wanted`, in any letter case."""
    folded = wanted.strip().casefold()
    matches = [h for h in headers if h.casefold() == folded]
    matches = matches or [h for h in headers if h.casefold().split(" (")[0] == folded]
    matches = matches or [h for h in headers if folded in h.casefold()]
    if len(matches) != 1:
        raise InputError(f"`{option}` {wanted!r} must match exactly one of {list(headers)}")
    return matches[0]
