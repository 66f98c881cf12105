"""The rule of heads."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.case import HEAD_TOLERANCE
from resolvent_hydro.plan.replay.check import Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The plan's heads are those of its own volumes, halfway through each step."""
    if site.case.has_heads:
        after = site.data["volume"]
        before = np.append(site.case.state.volume_hm3[site.lake.name], after[:-1])
        error = abs(site.lake.head_ratio((before + after) / 2) / site.data["head_ratio"] - 1)
        rule = "the head does not follow from the volume"
        yield Check(rule, error, "", HEAD_TOLERANCE, is_limit=False)
