"""A plant as the ranges of power that its units can reach together.

While units differ only in their limits, a plan needs to know the plant's total and nothing else.
That takes one binary for each gap between ranges rather than one for each unit, and it has no
symmetric copies of a plan for a solver to wade through.
"""

from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Bools, Floats
from resolvent_hydro.valley import Reservoir
from resolvent_hydro.valley.units import Interval, reachable_power

_MOST_LINE_UPS = 1000


@dataclass(frozen=True)
class Ranges:
    """The totals that a plant can give, and the units that give each."""

    intervals: list[Interval]  # disjoint and rising; the first starts at zero
    _line_ups: Bools  # (line-up, unit): which units run, fewest first
    _limits: Floats  # (2, line-up, unit): the band that each runs in

    def dispatch(self, power: Floats) -> tuple[Floats, Bools]:
        """Each step's (power, on) by unit: the fewest units, equally far into their ranges."""
        least, most = self._limits.sum(axis=2)
        miss = np.maximum(np.maximum(least - power[:, None], power[:, None] - most), 1e-7)
        choice = miss.argmin(axis=1)
        room = np.maximum(most - least, 1e-12)[choice]
        share = np.clip((power - least[choice]) / room, 0.0, 1.0)[:, None]
        low, high = self._limits[:, choice]
        return low + share * (high - low), self._line_ups[choice]


def operating_ranges(plant: Reservoir, has_outages: bool = False) -> Ranges | None:
    """The one choice between the two forms: None where the plant is modelled unit by unit."""
    if has_outages or any(unit.curve or unit.pump or unit.has_memory for unit in plant.units):
        return None
    intervals = reachable_power(plant.units, plant.ordered_units)
    if intervals is None or len(intervals) - 1 > sum(len(unit.bands) for unit in plant.units):
        return None
    line_ups: dict[Interval, dict[int, Interval]] = {(0.0, 0.0): {}}
    for number, unit in enumerate(plant.units):
        for (least, most), running in list(line_ups.items()):
            for band in () if plant.ordered_units and len(running) < number else unit.bands:
                limits = round(least + band[0], 9), round(most + band[1], 9)
                if limits not in line_ups or len(line_ups[limits]) > len(running) + 1:
                    line_ups[limits] = running | {number: band}
        if len(line_ups) > _MOST_LINE_UPS:
            return None
    on = np.zeros((len(line_ups), len(plant.units)), bool)
    bands = np.zeros((2, *on.shape))
    for row, running in enumerate(sorted(line_ups.values(), key=len)):
        for number, band in running.items():
            on[row, number] = True
            bands[:, row, number] = band
    return Ranges(intervals, on, bands)
