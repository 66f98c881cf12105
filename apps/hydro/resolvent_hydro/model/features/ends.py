"""What a plan must leave in each lake, and what that water is worth."""

import math
from collections import defaultdict

import numpy as np
import pyomo.core as pyo

from resolvent.arrays import Ints
from resolvent_hydro.case import Case
from resolvent_hydro.model.elastic import Blame, Elastic
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.layout import Layout
from resolvent_hydro.model.parameters import Parameters, bounds, limits_of
from resolvent_hydro.times import HM3
from resolvent_hydro.valley import Reservoir


def stock_columns(layout: Layout) -> Ints:
    """By lake, the column of the water that is left: its stock, or else its last volume."""
    m = layout.model
    lasts = zip(m.reservoirs, layout.volume[-1], strict=True)
    return np.array([layout.place(m.stock[r]) if r in m.stock else last for r, last in lasts])


def _fill(p: Parameters, case: Case) -> None:
    for lake in case.valley.reservoirs:
        _fill_lake(p, case, lake)


def _fill_lake(p: Parameters, case: Case, lake: Reservoir) -> None:
    r = lake.name
    end = case.ends[lake.name]
    top = lake.max_volume_hm3
    is_soft = lake.soft.target_eur_per_hm3 is not None
    if not (is_soft or len(end.tiers) > 1 or r in p["earlier_transit"]):
        last = r, len(case.times) - 1
        p.tighten("volume", last, end.least * HM3, min(end.most, top) * HM3)
        p["water_value"][r] = end.marginal_value(0.0) / HM3
        return
    p["min_stock"][r] = -math.inf if is_soft else end.least * HM3
    p["max_stock"][r] = math.inf if is_soft else end.most * HM3
    if is_soft:
        p["soft_least"][r] = end.least * HM3
        p["soft_most"][r] = end.most * HM3
    if end.tiers:
        starts, values = np.array(end.tiers).T
        # More than the lake can hold may be on its way, and is worth nothing.
        p.put("max_tier", (r,), np.diff(np.r_[starts.clip(max=top), top, np.inf]) * HM3)
        p.put("tier_value", (r,), np.r_[values, min(0.0, values[-1])] / HM3)


def _build(f: Formulation) -> None:
    """A plain lake needs no stock: its target is the bound of its last volume."""
    m = f.model
    last = m.steps.last()
    stocked = list(m.min_stock)
    soft = list(m.soft_least)
    tiers = defaultdict(list)
    m.stock = pyo.Var(stocked, bounds=lambda m, r: (m.min_stock[r], m.max_stock[r]))
    m.tier = pyo.Var(list(m.tier_value), bounds=bounds(m, "tier", lambda r: math.inf))
    for (r, _), tier in m.tier.items():
        tiers[r].append(tier)
    m.shortfall = pyo.Var(soft, domain=pyo.NonNegativeReals)
    m.surplus = pyo.Var(soft, domain=pyo.NonNegativeReals)
    m.stock_total = pyo.Constraint(
        stocked, rule=lambda m, r: m.stock[r] == m.volume[r, last] + f.in_transit.get(r, 0.0)
    )
    m.tier_total = pyo.Constraint(list(tiers), rule=lambda m, r: sum(tiers[r]) == m.stock[r])
    m.soft_target = pyo.Constraint(
        soft,
        rule=lambda m, r: (
            m.soft_least[r],
            m.stock[r] + m.shortfall[r] - m.surplus[r],
            m.soft_most[r],
        ),
    )
    prices = {r: (f.lakes[r].soft.target_eur_per_hm3 or 0.0) / HM3 for r in soft}
    f.earnings += [m.water_value[r] * m.volume[r, last] for r in m.water_value]
    f.earnings += [m.tier_value[index] * tier for index, tier in m.tier.items()]
    f.costs += [price * (m.shortfall[r] + m.surplus[r]) for r, price in prices.items()]


def _relax(elastic: Elastic, case: Case, layout: Layout) -> None:
    """The problem comes with free ends, so the case's own are only asked for."""
    for lake, stock in zip(case.valley.reservoirs, stock_columns(layout)[:, None], strict=True):
        if lake.soft.target_eur_per_hm3 is None:
            end = case.ends[lake.name]
            elastic.ask(stock, end.least * HM3, end.most * HM3, Blame.END)


ENDS = Feature(
    parameters=(
        "water_value",
        "tier_value",
        "soft_least",
        "soft_most",
        *limits_of("stock", "tier"),
    ),
    fill=_fill,
    build=_build,
    relax=_relax,
)
