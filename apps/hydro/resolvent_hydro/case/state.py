"""Where a valley stands when a plan begins."""

from typing import Annotated, Literal, Self, get_args

import numpy as np
import tomli_w
from pydantic import AwareDatetime, Field, ValidationError

from resolvent.arrays import Floats
from resolvent.errors import InputError, explain
from resolvent.storage import PathLike, replacing
from resolvent_hydro.valley import Reservoir, Valley
from resolvent_hydro.valley.fields import Amount, PositiveAmount, Strict, read_toml

Mode = Literal["off", "generating", "pumping"]
MODES: tuple[Mode, ...] = get_args(Mode)


class UnitState(Strict):
    """What a unit is doing, and for how long it has."""

    mode: Mode
    hours: Amount | None = None
    """How long it has been so. By default, long enough for any minimum time."""


class Release(Strict):
    """A stretch of time in which a lake let go steady flows."""

    hours: PositiveAmount
    turbined_m3s: Amount = 0.0
    spill_m3s: Amount = 0.0


class State(Strict):
    """By reservoir. What it leaves out is as in the valley file, with a free first step."""

    time: AwareDatetime | None = None
    volume_hm3: dict[str, Amount] = {}  # noqa: RUF012
    power_mw: dict[str, Amount] = {}  # noqa: RUF012
    """Each plant's power in the step before, which its ramp limit starts from."""
    units: dict[str, UnitState] = {}  # noqa: RUF012
    """By label, as in "upper/G1"."""
    releases: dict[str, Annotated[tuple[Release, ...], Field(min_length=1)]] = {}  # noqa: RUF012
    """Oldest first, up to the state's time."""
    floor_hm3: dict[str, Amount] = {}  # noqa: RUF012
    """The least that a lake with neither a target nor a water value ends with."""

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a state from its TOML file."""
        try:
            return cls.model_validate(read_toml(path))
        except ValidationError as error:
            raise InputError(f"{path}: {explain(error)}") from None

    def save(self, path: PathLike) -> None:
        """Write the state as TOML, without the keys that are at their defaults."""
        with replacing(path) as draft:
            draft.write_text(tomli_w.dumps(self.model_dump(exclude_defaults=True)), "utf-8")

    def completed(self, valley: Valley) -> Self:
        """Checked against the valley, and with a volume for every reservoir."""
        lakes = {lake.name: lake for lake in valley.reservoirs}
        for field in ("volume_hm3", "power_mw", "releases", "floor_hm3"):
            for name in getattr(self, field).keys() - lakes.keys():
                raise InputError(f"the state's {field} names {name!r}, which is no reservoir")
        for field in ("volume_hm3", "floor_hm3", "power_mw"):
            limit = "max_mw" if field == "power_mw" else "max_volume_hm3"
            for name, value in getattr(self, field).items():
                if value > (most := getattr(lakes[name], limit)):
                    raise InputError(f"the state's {field} of {name} ({value:g}) is above {most:g}")
        for label in self.units.keys() - set(valley.unit_labels):
            raise InputError(f"the state's units name {label!r}, not one of {valley.unit_labels}")
        for lake in valley.reservoirs:
            self._check_plant(lake)
        volumes = {name: lake.initial_volume_hm3 for name, lake in lakes.items()}
        return self.model_copy(update={"volume_hm3": volumes | self.volume_hm3})

    def unit(self, plant: Reservoir, number: int) -> UnitState | None:
        """None where nothing is known. The turbines of a plant without power are off."""
        known = self.units.get(plant.unit_labels[number])
        if known is None and self.power_mw.get(plant.name) == 0 and not plant.units[number].pump:
            return UnitState(mode="off")
        return known

    def released(self, name: str, flow: str, hours_ago: Floats) -> Floats:
        """The "turbined" or "spill" water, in (m3/s) x h, let go since each of these times."""
        latest_first = self.releases.get(name, ())[::-1]
        ages = np.cumsum([0.0, *(release.hours for release in latest_first)])
        water = [release.hours * getattr(release, f"{flow}_m3s") for release in latest_first]
        return np.interp(hours_ago, ages, np.cumsum([0.0, *water]))

    def _check_plant(self, lake: Reservoir) -> None:
        modes = set()
        for label, unit in zip(lake.unit_labels, lake.units, strict=True):
            modes.add(mode := self.units[label].mode if label in self.units else None)
            if (mode == "pumping" and not unit.pump) or (mode == "generating" and not unit.max_mw):
                raise InputError(f"the state has {label} {mode}, which it cannot do")
        if "pumping" in modes and ("generating" in modes or self.power_mw.get(lake.name)):
            raise InputError(f"the state has {lake.name} pumping and generating at once")
        if modes == {"off"} and self.power_mw.get(lake.name):
            raise InputError(f"the state gives {lake.name} power, but has all its units off")
        known = sum(release.hours for release in self.releases.get(lake.name, ()))
        if 0 < known < (needed := travel_hours(lake)) - 1e-6:
            raise InputError(
                f"the state's releases of {lake.name} go back {known:g} h, "
                f"but its water travels for {needed:g} h"
            )


def travel_hours(lake: Reservoir) -> float:
    """The longest that the lake's water takes to reach another lake."""
    return max((delay for to, delay in lake.routes.values() if to), default=0.0)
