"""The rules of a lake and its spillway."""

from collections.abc import Iterator

from resolvent_hydro.plan.replay.check import M3S, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The volumes follow from the flows, with their delays, and stay within the lake."""
    spill = site.data["spill"]
    mismatch = abs(site.volume - site.data["volume"])
    yield Check("the spill is out of range", -spill, "m3/s", M3S)
    yield Check("the spillway is too small", spill - site.lake.max_spill_m3s, "m3/s", M3S)
    yield site.volume_check("the volume does not follow from the flows", mismatch)
    yield site.volume_check("the lake runs dry", -site.volume)
    yield site.volume_check("the lake overflows", site.volume - site.lake.max_volume_hm3)
