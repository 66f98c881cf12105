"""Units that are out of service, from a file of their own."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from resolvent.errors import InputError, explain
from resolvent.storage import PathLike, plain_name
from resolvent_hydro.series.options import naming
from resolvent_hydro.series.records import read_records
from resolvent_hydro.valley import Valley
from resolvent_hydro.valley.fields import Name, read_toml
from resolvent_hydro.valley.periods import Downtime


class Outage(Downtime):
    """A time in which a unit, or a whole plant, is out of service or held to less power."""

    plant: Name
    unit: Name | int | None = None
    """Its name, or its number from 1. By default every unit of the plant."""
    reason: str | None = None

    def units(self, valley: Valley) -> list[tuple[str, int]]:
        """(plant, unit from 0) of those that it takes out."""
        for lake in valley.reservoirs:
            if lake.name.casefold() == self.plant.casefold():
                break
        else:
            raise InputError(f"an outage names the plant {self.plant!r}, not one of {valley.names}")
        if self.unit is None:
            return [(lake.name, g) for g in range(len(lake.units))]
        # pandas writes 1 as 1.0 in a column that has empty cells.
        numbers = {f"{g + 1}{tail}": g for g in range(len(lake.units)) for tail in ("", ".0")}
        numbers |= {unit.name.casefold(): g for g, unit in enumerate(lake.units) if unit.name}
        if str(self.unit).casefold() not in numbers:
            raise InputError(
                f"an outage names the unit {self.unit!r}, not one of {lake.unit_labels}"
            )
        return [(lake.name, numbers[str(self.unit).casefold()])]


Outages: TypeAlias = PathLike | Iterable[Outage | Mapping[str, Any]]


def read_outages(path: PathLike) -> tuple[Outage, ...]:
    """From TOML, or from a CSV or Excel table with a row for each."""
    try:
        if Path(plain_name(path)).suffix.lower() != ".toml":
            columns = ("start", "end"), ("max_mw",), ("plant", "unit")
            return as_outages(read_records(path, *columns, remark="reason"))
        document = read_toml(path, may_be_empty=True)
        entries = document.pop("outage", [])
        if document or not isinstance(entries, list):
            raise InputError("the file may hold only [[outage]] entries")
        return as_outages(entries)
    except InputError as error:
        raise naming(path, error) from None


def as_outages(source: Outages) -> tuple[Outage, ...]:
    """From a file, or from outages and mappings of their fields."""
    if isinstance(source, str | os.PathLike):
        return read_outages(source)
    outages = []
    for number, entry in enumerate(source, 1):
        try:
            outages.append(Outage.model_validate(entry))
        except ValidationError as error:
            raise InputError(f"outage {number}: {explain(error)}") from None
    return tuple(outages)
