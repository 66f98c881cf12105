"""Power that is already sold or bought. It sets bounds, and needs no row."""

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.parameters import Parameters

_ROUNDING_MW = 1e-5  # a saved plan has six decimals for each unit


def _fill(p: Parameters, case: Case) -> None:
    if case.committed is None:
        return
    for plant, net in zip(case.valley.reservoirs, case.committed.T, strict=True):
        p.tighten_steps("power", (plant.name,), *_around(net, plant.max_mw))
        if plant.has_pumps:
            p.tighten_steps("pump_load", (plant.name,), *_around(-net, np.inf))


def _around(net: Floats, most: float) -> tuple[Floats, Floats]:
    """Bounds that hold the positive part of `net`. Where it is NaN, they are 0 and `most`."""
    power = np.maximum(net, 0.0)
    return np.fmax(0.0, power - _ROUNDING_MW), np.fmin(most, power + _ROUNDING_MW * (power > 0))


COMMITMENTS = Feature(fill=_fill)
