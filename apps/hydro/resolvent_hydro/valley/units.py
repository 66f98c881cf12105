"""Turbines and pumps."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from resolvent.arrays import Floats
from resolvent_hydro.valley.fields import Amount, Hours, Name, PositiveAmount, Strict, check_rising
from resolvent_hydro.valley.periods import Downtime

Interval = tuple[float, float]
_MOST_INTERVALS = 1000


class CurvePoint(Strict):
    """The flow that a turbine takes at one power."""

    mw: Amount
    m3s: Amount


class _Machine(Strict):
    min_mw: Amount
    max_mw: Amount

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min_mw > self.max_mw:
            raise ValueError(f"min_mw ({self.min_mw:g}) is above max_mw ({self.max_mw:g})")
        return self


class Pump(_Machine):
    """A pump's range of power, and the flow that each MW lifts."""

    max_mw: PositiveAmount
    flow_per_mw_m3s: PositiveAmount


class Unit(_Machine):
    """A turbine is off, or runs between its limits. With `pump` it is reversible, or only pumps."""

    name: Name | None = None
    min_mw: Amount = 0.0
    max_mw: Amount = 0.0
    curve: Annotated[tuple[CurvePoint, ...], Field(max_length=50)] = ()
    forbidden_mw: Annotated[tuple[tuple[Amount, Amount], ...], Field(max_length=10)] = ()
    start_cost_eur: Amount = 0.0
    min_up_h: Hours = 0.0
    min_down_h: Hours = 0.0
    pump: Pump | None = None
    outages: tuple[Downtime, ...] = ()

    @property
    def bands(self) -> list[Interval]:
        """The ranges of power between its forbidden zones."""
        edges = [self.min_mw, *(mw for zone in self.forbidden_mw for mw in zone), self.max_mw]
        return list(zip(edges[::2], edges[1::2], strict=True)) if self.max_mw else []

    @property
    def has_memory(self) -> bool:
        """Whether it matters if it ran in the step before."""
        return bool(self.start_cost_eur or self.min_up_h or self.min_down_h)

    def flow(self, power: Floats, flow_per_mw: float) -> Floats:
        """While it runs at the rated head."""
        if not self.curve:
            return flow_per_mw * power
        return np.interp(power, [p.mw for p in self.curve], [p.m3s for p in self.curve])

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not (self.max_mw or self.pump) or (
            self.max_mw and "min_mw" not in self.model_fields_set
        ):
            raise ValueError("give min_mw and a max_mw above 0, or a pump, or both")
        if not self.max_mw and (self.curve or self.forbidden_mw):
            raise ValueError("a curve or a forbidden zone needs min_mw and max_mw")
        if any(a >= b for a, b in self.forbidden_mw) or any(a > b for a, b in self.bands):
            raise ValueError("forbidden_mw needs rising zones [from, to] within min_mw and max_mw")
        if self.curve:
            check_rising((point.mw for point in self.curve), "curve: mw")
            check_rising((point.m3s for point in self.curve), "curve: m3s")
            if self.curve[0].mw > self.min_mw or self.curve[-1].mw < self.max_mw:
                raise ValueError(f"curve must reach from {self.min_mw:g} to {self.max_mw:g} MW")
            if self.curve[0].mw and not self.curve[0].m3s:
                raise ValueError("curve: power needs a flow above 0")
        return self


def reachable_power(units: Sequence[Unit], ordered: bool) -> list[Interval] | None:
    """The totals that the units can give, as rising disjoint intervals. None if too many."""
    every = latest = [(0.0, 0.0)]
    for unit in (unit for unit in units if unit.max_mw):
        latest = _merged(
            [
                (round(low + least, 9), round(high + most, 9))
                for low, high in (latest if ordered else every)
                for least, most in unit.bands
            ]
        )
        if len(every := _merged(every + latest)) > _MOST_INTERVALS:
            return None
    return every


def _merged(intervals: list[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for low, high in sorted(intervals):
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], high))
        else:
            merged.append((low, high))
    return merged
