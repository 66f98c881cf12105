"""A lake with its plant."""

import itertools
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from resolvent.arrays import Floats
from resolvent_hydro.valley.fields import (
    Amount,
    Hours,
    Name,
    Number,
    PositiveAmount,
    Strict,
    check_rising,
)
from resolvent_hydro.valley.periods import Period, When, in_order
from resolvent_hydro.valley.units import Interval, Unit, reachable_power


class Route(NamedTuple):
    """Where released water goes, and how long it takes."""

    to: str | None  # None leaves the valley
    delay_h: float


class HeadPoint(Strict):
    """The head at one volume."""

    hm3: Amount
    m: PositiveAmount


class TargetPoint(Strict):
    """The target volume at one time."""

    time: When
    hm3: Amount


class ValueTier(Strict):
    """What water is worth from one volume upwards."""

    from_hm3: Amount
    eur_per_hm3: Number


class Limit(Period):
    """Tighter limits for a while."""

    min_volume_hm3: Amount | None = None
    max_volume_hm3: Amount | None = None
    min_flow_m3s: Amount | None = None
    min_spill_m3s: Amount | None = None
    max_spill_m3s: Amount | None = None
    min_mw: Amount | None = None
    max_mw: Amount | None = None


class Soft(Strict):
    """A limit with a price may be broken."""

    min_volume_eur_per_hm3_h: PositiveAmount | None = None
    max_volume_eur_per_hm3_h: PositiveAmount | None = None
    min_flow_eur_per_hm3: PositiveAmount | None = None
    min_spill_eur_per_hm3: PositiveAmount | None = None
    target_eur_per_hm3: PositiveAmount | None = None

    def price(self, limit: str) -> float | None:
        """Of a key such as `min_flow_m3s`, or of `target`. None where the limit is hard."""
        stem = limit.rsplit("_", 1)[0]
        return next((price for key, price in vars(self).items() if key.startswith(stem)), None)


def _form(value: Any) -> str:
    return "[list]" if isinstance(value, list | tuple) else "[number]"


_EITHER = Discriminator(_form)
_SOME = Field(min_length=1, max_length=1000)
Target = Annotated[
    Annotated[Amount, Tag("[number]")] | Annotated[tuple[TargetPoint, ...], _SOME, Tag("[list]")],
    _EITHER,
]
WaterValue = Annotated[
    Annotated[Number, Tag("[number]")] | Annotated[tuple[ValueTier, ...], _SOME, Tag("[list]")],
    _EITHER,
]


class Reservoir(Strict):
    """A lake, with the plant and the spillway through which it drains."""

    name: Name
    downstream: Name | None = None
    delay_h: Hours = 0.0
    spill_to: Name | Literal[False] | None = None
    spill_delay_h: Hours | None = None
    pump_from: Name | None = None
    min_volume_hm3: Amount = 0.0
    max_volume_hm3: Amount
    initial_volume_hm3: Amount
    target_volume_hm3: Target | None = None
    water_value_eur_per_hm3: WaterValue | None = None
    min_flow_m3s: Amount = 0.0
    min_spill_m3s: Amount = 0.0
    max_spill_m3s: Amount
    max_spill_ramp_m3s_per_h: Amount | None = None
    flow_per_mw_m3s: PositiveAmount
    rated_head_m: PositiveAmount | None = None
    head_curve: tuple[HeadPoint, ...] = ()
    max_ramp_mw_per_h: Amount | None = None
    ordered_units: Annotated[bool, Field(strict=True)] = False
    units: tuple[Unit, ...]
    limits: tuple[Limit, ...] = ()
    soft: Soft = Soft()

    @property
    def max_mw(self) -> float:
        """The power of all its turbines together."""
        return sum(unit.max_mw for unit in self.units)

    @property
    def unit_labels(self) -> list[str]:
        """A label such as "upper/G1" for each unit. One without a name has its number from 1."""
        return [f"{self.name}/{unit.name or k + 1}" for k, unit in enumerate(self.units)]

    @property
    def has_pumps(self) -> bool:
        """Whether any of its units can pump."""
        return any(unit.pump for unit in self.units)

    @property
    def has_default_end(self) -> bool:
        """Whether it has neither a target nor a water value, and so ends on a floor."""
        return self.target_volume_hm3 is None and self.water_value_eur_per_hm3 is None

    @property
    def pump_source(self) -> str | None:
        """The lake that its pumps draw from. None without pumps, or for water from outside."""
        return (self.pump_from or self.downstream) if self.has_pumps else None

    @property
    def turbine_route(self) -> Route:
        """Where the turbined water goes."""
        return Route(self.downstream, self.delay_h)

    @property
    def spill_route(self) -> Route:
        """Where the spill goes; by default with the turbined water."""
        to = self.downstream if self.spill_to is None else self.spill_to or None
        usual = self.delay_h if to == self.downstream else 0.0
        return Route(to, usual if self.spill_delay_h is None else self.spill_delay_h)

    @property
    def routes(self) -> dict[str, Route]:
        """Each route, by the name of its flow in a plan."""
        return {"turbined": self.turbine_route, "spill": self.spill_route}

    def head_ratio(self, volume: Floats) -> Floats:
        """The head at these volumes, as a share of the rated head."""
        if not self.rated_head_m:
            return np.ones_like(volume)
        points = [point.hm3 for point in self.head_curve], [point.m for point in self.head_curve]
        return np.interp(volume, *points) / self.rated_head_m

    def jumps(self, hours: float) -> list[Interval]:
        """The gaps in the plant's power that its ramp crosses in an hour, but not in a step."""
        ramp = self.max_ramp_mw_per_h
        if ramp is None or hours >= 1:
            return []
        intervals = reachable_power(self.units, self.ordered_units) or []
        gaps = [(below[1], above[0]) for below, above in itertools.pairwise(intervals)]
        return [(low, high) for low, high in gaps if ramp * hours < high - low - 1e-6 <= ramp]

    @model_validator(mode="after")
    def _has_consistent_volumes(self) -> Self:
        target = self.target_volume_hm3
        targets = [point.hm3 for point in target] if isinstance(target, tuple) else [target]
        for field, volumes in (
            ("min_volume_hm3", [self.min_volume_hm3, *(x.min_volume_hm3 for x in self.limits)]),
            ("initial_volume_hm3", [self.initial_volume_hm3]),
            ("target_volume_hm3", targets),
        ):
            if (volume := max(volume or 0 for volume in volumes)) > self.max_volume_hm3:
                raise ValueError(
                    f"{field} ({volume:g}) is above max_volume_hm3 ({self.max_volume_hm3:g})"
                )
        if target is not None and self.water_value_eur_per_hm3 is not None:
            raise ValueError("give target_volume_hm3 or water_value_eur_per_hm3, not both")
        return self

    @model_validator(mode="after")
    def _has_sound_curves(self) -> Self:
        if isinstance(target := self.target_volume_hm3, tuple):
            check_rising(in_order([point.time for point in target]), "target_volume_hm3: time")
        if isinstance(tiers := self.water_value_eur_per_hm3, tuple):
            check_rising((tier.from_hm3 for tier in tiers), "water_value_eur_per_hm3: from_hm3")
            values = [tier.eur_per_hm3 for tier in tiers]
            if tiers[0].from_hm3 or values != sorted(values, reverse=True):
                raise ValueError(
                    "water_value_eur_per_hm3 must begin with from_hm3 = 0, and never rise"
                )
        if bool(self.head_curve) != bool(self.rated_head_m):
            raise ValueError("give both head_curve and rated_head_m, or neither")
        volumes = [point.hm3 for point in self.head_curve]
        check_rising(volumes, "head_curve: hm3")
        if volumes and (volumes[0] > self.min_volume_hm3 or volumes[-1] < self.max_volume_hm3):
            raise ValueError("head_curve must reach from min_volume_hm3 to max_volume_hm3")
        return self

    @model_validator(mode="after")
    def _has_a_sound_plant(self) -> Self:
        if len({label.casefold() for label in self.unit_labels}) < len(self.units):
            raise ValueError("two units have the same name")
        if self.pump_from and not self.has_pumps:
            raise ValueError("pump_from needs a unit with a pump")
        if self.min_spill_m3s > self.max_spill_m3s:
            raise ValueError(f"min_spill_m3s ({self.min_spill_m3s:g}) is above max_spill_m3s")
        return self
