"""What a plan must leave in each lake, and what that water is worth."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from resolvent.errors import InputError
from resolvent_hydro.times import HM3, iso
from resolvent_hydro.valley import Reservoir, Valley
from resolvent_hydro.valley.periods import moments

_CAUTION = 0.9  # of the mean price, so that flat prices still sell
_LEAST_PRICE = 1.0


@dataclass(frozen=True)
class End:
    """In hm3 of stock: the lake's last volume, and the water that is on its way to it."""

    least: float = -math.inf
    most: float = math.inf
    tiers: tuple[tuple[float, float], ...] = ()  # (from hm3, EUR/hm3), ever less valuable

    def marginal_value(self, stock: float) -> float:
        return min((value for start, value in self.tiers if start <= stock), default=0.0)

    def worth(self, stock: float) -> float:
        edges = itertools.pairwise([*(start for start, _ in self.tiers), math.inf])
        filled = (max(0.0, min(stock, stop) - start) for start, stop in edges)
        return sum(hm3 * value for hm3, (_, value) in zip(filled, self.tiers, strict=True))


def end_of(lake: Reservoir, time: pd.Timestamp, initial_stock: float) -> End:
    """As the valley file has it, for a plan that ends at `time`."""
    target, value = lake.target_volume_hm3, lake.water_value_eur_per_hm3
    if isinstance(value, tuple):
        return End(tiers=tuple((tier.from_hm3, tier.eur_per_hm3) for tier in value))
    if value is not None:
        return End(tiers=((0.0, value),))
    if target is None:
        return End(least=min(initial_stock, lake.max_volume_hm3))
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
    price, worth = max(_CAUTION * mean_price, _LEAST_PRICE), dict[str, float]()
    for lake in order[::-1]:
        turbined, spilled = (worth.get(to or "", 0.0) for to, _ in lake.routes.values())
        own = price * HM3 / lake.flow_per_mw_m3s if lake.max_mw else 0.0
        worth[lake.name] = known.get(
            lake.name, min(max(own + turbined, spilled), ceiling[lake.name])
        )
    return worth
