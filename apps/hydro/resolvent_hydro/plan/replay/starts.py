"""The rules of minimum up and down times."""

from collections.abc import Iterator

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case.state import MODES
from resolvent_hydro.plan.replay.check import Check, Site


def checks(site: Site) -> Iterator[Check]:
    """Each run and each rest lasts as long as it must, unless an outage ends it."""
    for g, unit in enumerate(site.lake.units):
        if unit.min_up_h or unit.min_down_h:
            modes = site.data["on"] + 2 * site.data.get("pumping", 0)
            yield from _minimum_times(site, g, modes[:, g])


def _minimum_times(site: Site, number: int, modes: Floats) -> Iterator[Check]:
    """`modes` is 0 for off, 1 for generating and 2 for pumping."""
    case = site.case
    unit = site.lake.units[number]
    known = case.state.unit(site.lake, number)
    mode = MODES.index(known.mode) if known else modes[0]
    inherited = np.inf if known is None or known.hours is None else known.hours
    capacity = case.capacity.get((site.lake.name, number), np.full(len(modes), np.inf))
    early_stop = np.zeros(len(modes))
    early_start = np.zeros(len(modes))
    since = 0
    for t in np.flatnonzero(np.diff(modes, prepend=mode)).tolist():
        lasted = (t - since) * case.hours + inherited
        least_mw = unit.pump.min_mw if mode == 2 and unit.pump else unit.min_mw
        is_tripped = capacity[t] < least_mw or capacity[t] == 0
        if mode and not is_tripped:
            early_stop[t] = unit.min_up_h - lasted
        if modes[t]:
            early_start[t] = unit.min_down_h - (0.0 if mode else lasted)
        mode = modes[t]
        since = t
        inherited = 0.0
    name = site.unit_names[number]
    yield Check(f"{name} stops before its minimum up time", early_stop, "h", 1e-5)
    yield Check(f"{name} starts before its minimum down time", early_start, "h", 1e-5)
