"""What the valley, state and outage files are made of."""

import itertools
import re
import tomllib
import zoneinfo
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from resolvent.errors import InputError
from resolvent.storage import PathLike, read_text
from resolvent_hydro.truncation import ADVICE, has_parts, seems_cut

LIMIT_MB = 4
_BARE_VALUE = re.compile(r"^([^=#\n]+)=[ \t]*([+-]?\d[\w.:+ -]*?)[ \t]*(#.*)?\r?$", re.MULTILINE)

Number = Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]
Amount = Annotated[float, Field(strict=True, ge=0, le=1e9)]
PositiveAmount = Annotated[float, Field(strict=True, gt=0, le=1e9)]
Hours = Annotated[float, Field(strict=True, ge=0, le=720)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Strict(BaseModel):
    """A record that cannot change, and that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


def check_rising(values: Iterable[Any], what: str) -> None:
    """Refuse values that do not rise strictly."""
    if any(later <= earlier for earlier, later in itertools.pairwise(values)):
        raise ValueError(f"{what} must rise from each point to the next")


def check_timezone(name: str) -> str:
    """The zone's name, if it is a known one."""
    try:
        return zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {name!r}; give one like Europe/Paris") from None


def read_toml(path: PathLike, may_be_empty: bool = False) -> dict[str, Any]:
    """The document, unless it seems cut off inside its last value."""
    text = read_text(path, LIMIT_MB)
    if not (text.strip() or may_be_empty):
        raise InputError(f"{path} is empty")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    last_line = text.rpartition("\n")[2]
    if _ends_in_cut_value(text, last_line):
        raise InputError(f"{path} ends in {last_line.strip()!r}, and {ADVICE}")
    return document


def _ends_in_cut_value(text: str, last_line: str) -> bool:
    """A cut anywhere else than in a bare number or time leaves no valid TOML, or whole lines."""
    last = _BARE_VALUE.fullmatch(last_line)
    if not (last and last_line.endswith(last[2])) or last[3]:
        return False
    earlier = [(key.strip(), value) for key, value, _ in _BARE_VALUE.findall(text)[:-1]]
    others = [value for key, value in earlier if key == last[1].strip()]
    if len(others) < 2:
        others = [value for _, value in earlier if _is_time(value) == _is_time(last[2])]
    # Whole numbers that people type have any length, so they tell nothing.
    return all(map(has_parts, others)) and seems_cut(last[2], others)


def _is_time(value: str) -> bool:
    return value[4:5] == "-"
