"""Reservoirs joined by a river."""

import graphlib
import re
from collections import Counter
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from resolvent.errors import InputError, explain
from resolvent.storage import PathLike
from resolvent_hydro.valley.fields import Name, Strict, check_timezone, read_toml
from resolvent_hydro.valley.reservoir import Reservoir

DATA = Path(__file__).parents[1] / "data"
_BUILT_IN = ("ain", "full")


class Valley(Strict):
    """The reservoirs of one river system, and the time zone of its days."""

    name: Name
    timezone: str
    reservoirs: tuple[Reservoir, ...] = Field(alias="reservoir", min_length=1)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a valley from its TOML file."""
        document = read_toml(path)
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise InputError(f"{path}: {_with_names(explain(error), document)}") from None

    @classmethod
    def built_in(cls, name: str = "ain") -> Self:
        """Six plants, shaped like the Ain in France. "full" uses every key of the valley file."""
        if name not in _BUILT_IN:
            raise InputError(f"the built-in valleys are {' and '.join(_BUILT_IN)}, not {name!r}")
        return cls.load(DATA / f"{name}.toml")

    @property
    def names(self) -> list[str]:
        """The reservoirs' names, in the file's order."""
        return [reservoir.name for reservoir in self.reservoirs]

    @property
    def unit_labels(self) -> list[str]:
        """The labels of all units, plant by plant."""
        return [label for lake in self.reservoirs for label in lake.unit_labels]

    def changed(self, name: str, **fields: Any) -> Self:
        """This valley with other values for one reservoir, validated again."""
        if name not in self.names:
            raise InputError(f"the valley has no reservoir {name!r}")
        lakes = [dict(lake) | fields if lake.name == name else lake for lake in self.reservoirs]
        try:
            return self.model_validate(dict(self) | {"reservoirs": lakes})
        except ValidationError as error:
            raise InputError(f"{name}: {_readable(explain(error))}") from None

    def upstream(self) -> dict[str, list[Reservoir]]:
        """The reservoirs whose turbines drain straight into each one."""
        above: dict[str, list[Reservoir]] = {name: [] for name in self.names}
        for reservoir in self.reservoirs:
            if reservoir.downstream:
                above[reservoir.downstream].append(reservoir)
        return above

    def from_the_top(self) -> list[Reservoir]:
        """The reservoirs, each after all those whose turbines or spillways feed it."""
        lakes = {lake.name: lake for lake in self.reservoirs}
        below = {r: [to for to, _ in lake.routes.values() if to] for r, lake in lakes.items()}
        return [lakes[name] for name in graphlib.TopologicalSorter(below).static_order()][::-1]

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        return check_timezone(name)

    @model_validator(mode="after")
    def _is_a_river(self) -> Self:
        names = set(self.names)
        for kind, labels in (("reservoirs", self.names), ("units", self.unit_labels)):
            for name, count in Counter(name.casefold() for name in labels).most_common(1):
                if count > 1:
                    raise ValueError(f"name: {count} {kind} are called {name!r}")
        for lake in self.reservoirs:
            for key in ("downstream", "spill_to", "pump_from"):
                if (name := getattr(lake, key)) and name not in names:
                    raise ValueError(
                        f"reservoir {lake.name!r}: {key} names {name!r}, "
                        "which is not a reservoir of this valley"
                    )
            if lake.pump_from == lake.name:
                raise ValueError(f"reservoir {lake.name!r}: pump_from names the reservoir itself")
        try:
            self.from_the_top()
        except graphlib.CycleError as loop:
            listed = ", ".join(sorted(set(loop.args[1])))
            raise ValueError(
                f"downstream: the river runs in a loop, so {listed} never drain"
            ) from None
        return self


def _with_names(message: str, document: dict[str, Any]) -> str:
    """People know a reservoir by its name."""

    def named(match: re.Match[str]) -> str:
        entry = document[match[1]][int(match[2])]
        name = entry.get("name") if isinstance(entry, dict) else None
        return f"reservoir {name or int(match[2]) + 1!r}: "

    return _readable(re.sub(r"(?:^|(?<=; ))(reservoirs?)\.(\d+)(?:\.|: )", named, message))


def _readable(message: str) -> str:
    """People count from one."""
    message = re.sub(r"\.\[(?:list|number)\]", "", message)
    message = re.sub(r"units\.(\d+)(?:\.|: )", lambda m: f"unit {int(m[1]) + 1}: ", message)
    entry = r"\b(limits|outages|curve|head_curve|forbidden_mw|\w+_hm3)\.(\d+)(?:\.|: )"
    return re.sub(entry, lambda m: f"{m[1]}, entry {int(m[2]) + 1}: ", message)
