"""What a plan must leave in each lake, and what that water is worth."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent_hydro.times import HM3, iso
from resolvent_hydro.valley import Reservoir, Valley
from resolvent_hydro.valley.periods import moments

_CAUTION = 0.9  # of the mean price, so that flat prices still sell
_LEAST_PRICE = 1.0
_WEEK_HOURS = 168
_NEAR = 0.1  # of a lake's range


@dataclass(frozen=True)
class End:
    """In hm3 of stock: the lake's last volume, and the water that is on its way to it."""

    least: float = -math.inf
    most: float = math.inf
    tiers: tuple[tuple[float, float], ...] = ()  # (from hm3, EUR/hm3), ever less valuable

    def marginal_value(self, stock: float) -> float:
        """The EUR that one more hm3 adds to this stock."""
        return min((value for start, value in self.tiers if start <= stock), default=0.0)

    def worth(self, stock: float) -> float:
        """The EUR that this stock is worth, tier by tier."""
        edges = itertools.pairwise([*(start for start, _ in self.tiers), math.inf])
        filled = (max(0.0, min(stock, stop) - start) for start, stop in edges)
        return sum(hm3 * value for hm3, (_, value) in zip(filled, self.tiers, strict=True))


def usual_floor(lake: Reservoir, stock: float) -> float:
    """The floor of a lake that starts with `stock`, where the state names none.

    It is the valley file's initial volume, since a floor that followed each morning's volume would
    ratchet. But a lake that takes over a week to empty holds a season's water: far from that
    volume, it keeps its level.
    """
    usual = lake.initial_volume_hm3
    room = lake.max_volume_hm3 - lake.min_volume_hm3
    outlet_m3s = lake.max_mw * lake.flow_per_mw_m3s or lake.max_spill_m3s
    is_seasonal = room * HM3 > outlet_m3s * _WEEK_HOURS
    if is_seasonal and abs(stock - usual) > _NEAR * room:
        return min(stock, lake.max_volume_hm3)
    return usual


def refill(lake: Reservoir, natural_flow: Floats, hours: float) -> float:
    """hm3 that the river and the lake's own pumps could add, in steps of `hours`."""
    pumped = sum(unit.pump.max_mw * unit.pump.flow_per_mw_m3s for unit in lake.units if unit.pump)
    released = max(lake.min_flow_m3s, lake.min_spill_m3s)
    return max(0.0, float((natural_flow + pumped - released).sum()) * hours / HM3)


def end_of(lake: Reservoir, time: pd.Timestamp, floor: float) -> End:
    """As the valley file has it, for a plan that ends at `time`. `floor` is the default end."""
    target = lake.target_volume_hm3
    value = lake.water_value_eur_per_hm3
    if isinstance(value, tuple):
        return End(tiers=tuple((tier.from_hm3, tier.eur_per_hm3) for tier in value))
    if value is not None:
        return End(tiers=((0.0, value),))
    if target is None:
        return End(least=min(floor, lake.max_volume_hm3))
    if isinstance(target, tuple):
        points = sorted((at, point.hm3) for point in target for at in moments(point.time, time))
        if not points[0][0] <= time <= points[-1][0]:
            raise InputError(
                f"{lake.name} has no target for {iso(time)}: its curve runs from "
                f"{iso(points[0][0])} to {iso(points[-1][0])}"
            )
        seconds = [(at - time).total_seconds() for at, _ in points]
        target = float(np.interp(0.0, seconds, [volume for _, volume in points]))
    return End(target, target)


def later_worth(valley: Valley, mean_price: float, known: dict[str, float]) -> dict[str, float]:
    """EUR/hm3 that each lake's water would earn on its way down, a little below the mean price.

    `known` values stand. No estimate exceeds a known value above it, or water would be spilled
    down just to be counted higher.
    """
    order = valley.from_the_top()
    ceiling = dict.fromkeys(valley.names, math.inf)
    for lake in order:
        passed_on = min(ceiling[lake.name], known.get(lake.name, math.inf))
        for to in (route.to for route in lake.routes.values() if route.to):
            ceiling[to] = max(0.0, min(ceiling[to], passed_on))
    price = max(_CAUTION * mean_price, _LEAST_PRICE)
    worth = dict[str, float]()
    for lake in order[::-1]:
        turbined, spilled = (worth.get(to or "", 0.0) for to, _ in lake.routes.values())
        own = price * HM3 / lake.flow_per_mw_m3s if lake.max_mw else 0.0
        worth[lake.name] = known.get(
            lake.name, min(max(own + turbined, spilled), ceiling[lake.name])
        )
    return worth
