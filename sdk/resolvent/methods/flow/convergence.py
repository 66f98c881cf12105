"""Where a flow's path begins, and how its time runs. Tracing paths needs this, but not torch."""

import math

from resolvent.arrays import Floats
from resolvent.lp.interior import InteriorPoint
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate, origin

PATHS = ("ipm", "ot", "admm")
_DECADES = 4  # by which the rest of a path shrinks, at an even rate, from clock 0 to clock 1


def share_at(clock: Floats) -> Floats:
    """The share of a path's length that lies behind. The clock dwells on the path's end."""
    return (1 - 10 ** (-_DECADES * clock)) / (1 - 10**-_DECADES)


def clock_at(share: float) -> float:
    """The clock at which this share of a path's length lies behind: the inverse of `share_at`."""
    return min(1.0, -math.log10(1 - share * (1 - 10**-_DECADES)) / _DECADES)


def source(path: str, scaled: Scaled) -> Iterate:
    """Where a path begins, before any perturbation."""
    if path == "ipm":
        method = InteriorPoint(scaled)
        return method.iterate(method.cold_start())
    return scaled.to_original(origin(scaled.problem))
