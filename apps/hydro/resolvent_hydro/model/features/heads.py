"""Heads that follow a lake's volume.

The model takes them as given, in rows `head x flow = flow at the rated head`. `solving.heads` then
moves a plan to the heads of its own volumes.
"""

from typing import NamedTuple

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import BY_LAKE, Feature, PlanVariable, Quantities
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters


class HeadTerms(NamedTuple):
    """Each place in the matrix where a head multiplies a flow, and whose head it is."""

    rows: Ints
    flows: Ints  # columns
    steps: Ints
    lakes: Ints


def head_terms(layout: Layout) -> HeadTerms:
    """The terms of the turbines and the pumps of every lake with a head curve."""
    m = layout.model
    lakes = {name: k for k, name in enumerate(m.reservoirs)}
    terms = [
        (layout.place(row), layout.place(flows[r, t]), t, lakes[r])
        for rows, flows in ((m.turbine_flow, m.turbined), (m.pump_flow, m.pumped))
        for (r, t), row in rows.items()
        if (r, t) in m.head_ratio and layout.place(row) >= 0
    ]
    return HeadTerms(*np.array(terms, int).reshape(-1, 4).T)


def _fill(p: Parameters, case: Case) -> None:
    if case.has_heads:
        for lake, ratios in zip(case.valley.reservoirs, case.head_ratios().T, strict=True):
            if lake.head_curve:
                p.put("head_ratio", (lake.name,), ratios)


def _read(found: Quantities, case: Case, layout: Layout, point: Floats) -> None:
    if case.has_heads:
        found["head_ratio"] = case.head_ratios()


HEADS = Feature(
    parameters=("head_ratio",),
    fill=_fill,
    read=_read,
    variables={"head_ratio": PlanVariable(BY_LAKE, "m/m", "head over rated head")},
)
