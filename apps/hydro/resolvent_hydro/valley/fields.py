"""What the valley, state and outage files are made of."""

import itertools
import tomllib
import zoneinfo
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from resolvent.errors import InputError
from resolvent.storage import PathLike, read_text

LIMIT_MB = 4

Number = Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]
Amount = Annotated[float, Field(strict=True, ge=0, le=1e9)]
PositiveAmount = Annotated[float, Field(strict=True, gt=0, le=1e9)]
Hours = Annotated[float, Field(strict=True, ge=0, le=720)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


def check_rising(values: Iterable[Any], what: str) -> None:
    if any(later <= earlier for earlier, later in itertools.pairwise(values)):
        raise ValueError(f"{what} must rise from each point to the next")


def check_timezone(name: str) -> str:
    try:
        return zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {name!r}; give one like Europe/Paris") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, LIMIT_MB)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
