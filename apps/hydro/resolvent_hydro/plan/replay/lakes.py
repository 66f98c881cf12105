"""The rules of a lake and of the river below it."""

from collections.abc import Iterator, Mapping

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.plan.replay.violation import Check
from resolvent_hydro.valley import Reservoir

M3S = 1e-2


def lake_checks(
    case: Case, lake: Reservoir, own: Mapping[str, Floats], arriving: Floats, in_transit: float
) -> Iterator[Check]:
    spill, release = own["spill"], own["turbined"] + own["spill"]
    hm3_per_m3s, slack = case.step.total_seconds() / 1e6, 1e-4 + 2e-6 * lake.max_volume_hm3
    level = case.state.volume_hm3[lake.name] + (arriving - release).cumsum() * hm3_per_m3s

    def of_volume(rule: str, excess: Floats, price: float | None = None) -> Check:
        return Check(rule, excess, "hm3", slack, price, is_at_step_end=True)

    yield Check("the spill is out of range", -spill, "m3/s", M3S)
    yield Check("the spillway is too small", spill - lake.max_spill_m3s, "m3/s", M3S)
    yield of_volume("the volume does not follow from the flows", abs(level - own["volume"]))
    yield of_volume("the lake runs dry", -level)
    yield of_volume("the lake overflows", level - lake.max_volume_hm3)

    for key, limit in case.limits[lake.name].items():
        (side, quantity, *_), price = key.split("_"), lake.soft.price(key)
        sign, where = (1, "below its minimum") if side == "min" else (-1, "above its maximum")
        rule = f"the {quantity} is {where}"
        if quantity == "volume":
            yield of_volume(rule, sign * (limit - level), price and price * case.hours)
        elif quantity != "mw":
            excess = sign * (limit - (spill if quantity == "spill" else release))
            yield Check(rule, excess, "m3/s", M3S, price and price * hm3_per_m3s)

    if (ramp := lake.max_spill_ramp_m3s_per_h) is not None:
        past = case.state.releases.get(lake.name)
        change = np.diff(spill, prepend=past[-1].spill_m3s if past else spill[0])
        yield Check("the spill ramps too fast", abs(change) - ramp * case.hours, "m3/s", M3S)

    end, stock = case.ends[lake.name], level[-1] + in_transit
    low = "the target is missed: the lake ends too low"
    if lake.target_volume_hm3 is None:
        is_as_begun = end.least == case.initial_stock[lake.name]
        low = "the lake ends " + ("lower than it began" if is_as_begun else "below its floor")
    high, early = "the target is missed: the lake ends too high", np.zeros(len(level) - 1)
    for rule, excess in ((low, end.least - stock), (high, stock - end.most)):
        yield of_volume(rule, np.r_[early, excess], lake.soft.target_eur_per_hm3)
