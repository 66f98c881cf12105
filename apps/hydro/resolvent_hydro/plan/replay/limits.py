"""The rules of limits on volume, flow, spill and power."""

from collections.abc import Iterator

from resolvent_hydro.plan.replay.check import M3S, MW, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """Each limit holds in its period. A soft one comes with its price."""
    for key, limit in site.case.limits[site.lake.name].items():
        side, quantity, *_ = key.split("_")
        sign = 1 if side == "min" else -1
        where = "below its minimum" if side == "min" else "above its maximum"
        if quantity == "mw":
            yield Check(f"the power is {where}", sign * (limit - site.generation), "MW", MW)
            continue
        rule = f"the {quantity} is {where}"
        price = site.lake.soft.price(key)
        if quantity == "volume":
            yield site.volume_check(
                rule, sign * (limit - site.volume), price and price * site.case.hours
            )
        else:
            flow = site.data["spill"] if quantity == "spill" else site.release
            yield Check(
                rule, sign * (limit - flow), "m3/s", M3S, price and price * site.hm3_per_m3s
            )
