"""Training a policy for `schedule`, on a user's history or on synthetic valleys."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import resolvent as rv
from resolvent_hydro.case import Case, make_case
from resolvent_hydro.model.compiling import compile_case
from resolvent_hydro.series.history import History
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.series.synthetic import synthetic_valley
from resolvent_hydro.studies.instances import draining, redrawn, synthetic_case
from resolvent_hydro.times import HOUR, USUAL_DAYS, Duration, days_later
from resolvent_hydro.valley import Valley

COUNT = 200


def train(
    valley: Valley | None = None,
    prices: Series | None = None,
    inflows: Inflows | None = None,
    days: int = USUAL_DAYS,
    *,
    step: Duration | None = None,
    count: int = COUNT,
    seed: int = 0,
    **options: Any,
) -> rv.Policy:
    """Fit a policy to `count` horizons of a valley's history. `options` go to `resolvent.train`.

    Without a valley and its series, it trains on synthetic ones, as the shipped policy was.
    """
    if count < 2 or seed < 0:
        raise rv.InputError("count must be at least 2, and seed at least 0")
    rng = np.random.default_rng(seed)
    if valley is None and prices is None and inflows is None:
        cases = _synthetic_cases(count, rng)
    elif valley is None or prices is None or inflows is None:
        raise rv.InputError("give a valley, prices and inflows, or none of them")
    else:
        cases = _past_cases(valley, History.of(valley, prices, inflows), days, step, count)
    drawn = (redrawn(case, rng, may_spill=False) for case in cases)
    return rv.train((compile_case(case)[0] for case in drawn if case), seed=seed, **options)


def _past_cases(
    valley: Valley, history: History, days: int, step: Duration | None, count: int
) -> Iterator[Case]:
    """Horizons spread evenly over the history, oldest first. Those with gaps are passed over."""
    zone = valley.timezone
    first = history.first
    last = history.last
    midnight = first.tz_localize(None).normalize().tz_localize(zone, True, "shift_forward")
    latest = max(0, ((last + HOUR).date() - first.date()).days - days)
    faults = []
    for offset in np.linspace(0, latest, count).round().astype(int):
        try:
            start = days_later(midnight, offset)
            yield make_case(valley, history.prices, history.inflows, start, days, step=step)
        except rv.InputError as fault:
            faults.append(fault)
    if len(faults) == count:
        raise faults[0]


def _synthetic_cases(count: int, rng: np.random.Generator) -> Iterator[Case]:
    """Mostly weeks. Two in three are of the built-in valley, and the others of random ones."""
    built_in = Valley.built_in()
    for k in range(count):
        valley = built_in if k % 3 else synthetic_valley(rng, int(rng.integers(2, 9)))
        days = USUAL_DAYS if rng.random() < 0.7 else int(rng.integers(1, USUAL_DAYS))
        yield synthetic_case(draining(valley) if rng.random() < 0.5 else valley, days, rng)
