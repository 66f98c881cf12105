"""Following a plan's releases down the river."""

from collections.abc import Mapping

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case.case import Case
from resolvent_hydro.times import HM3


def arrivals(case: Case, flows: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """As (time, reservoir): the net m3/s that other plants bring, and the hm3 still on the way."""
    places = {name: k for k, name in enumerate(case.valley.names)}
    arrived = np.zeros_like(case.inflow)
    in_transit = np.zeros_like(case.inflow)
    edges = np.arange(len(case.times) + 1) * case.hours
    for k, lake in enumerate(case.valley.reservoirs):
        for name, (to, delay) in lake.routes.items():
            if to:
                sent = np.r_[0.0, flows[name][:, k].cumsum() * case.hours]
                earlier = case.state.released(lake.name, name, delay - edges)
                come = np.interp(edges - delay, edges, sent) - earlier
                arrived[:, places[to]] += np.diff(come) / case.hours
                in_transit[:, places[to]] += (sent - come)[1:] / HM3
        if lake.has_pumps:
            arrived[:, k] += flows["pumped"][:, k]
        if lake.pump_source:
            arrived[:, places[lake.pump_source]] -= flows["pumped"][:, k]
    return arrived, in_transit
