"""Water values by stochastic dynamic programming, after appendix C.1 of Strang (2026).

Going back from the last stage, the main reservoir's worth at each of a few volumes is the mean,
over the scenarios, of one MILP: a stage's sales, plus the next stage's worth of the water left.
"""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.checkpoints import Store, digest
from resolvent.console import progress_bars
from resolvent.storage import PathLike
from resolvent_hydro.case import Case, make_case
from resolvent_hydro.case.ends import End, end_of, later_worth
from resolvent_hydro.case.values import WaterValues
from resolvent_hydro.model.compiling import compile_case
from resolvent_hydro.series.history import History
from resolvent_hydro.series.inflows import Inflows
from resolvent_hydro.series.sources import Series
from resolvent_hydro.series.synthetic import synthetic_series
from resolvent_hydro.solving.budget import Advice, as_policy
from resolvent_hydro.solving.conflicts import find_conflicts
from resolvent_hydro.times import HOUR, Time, check_days, days_later, instant, iso
from resolvent_hydro.valley import Reservoir, Valley
from resolvent_hydro.valley.reservoir import Soft

SCENARIOS = 5
_A_YEAR = 364
_PENALTY = 10  # times the water's usual worth, for a limit that some volume cannot meet


def water_values(
    valley: Valley,
    prices: Series | None = None,
    inflows: Inflows | None = None,
    *,
    start: Time,
    days: int = 365,
    reservoir: str | None = None,
    stage_days: int = 7,
    levels: int = 7,
    scenarios: int | None = None,
    seed: int = 0,
    solver: str | None = None,
    policy: Advice = "shipped",
    gap: float = 1e-4,
    time_limit: float | None = 60,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoints: PathLike | None = None,
    save: Callable[[WaterValues], object] | None = None,
    progress: bool = False,
) -> WaterValues:
    """What water left in one reservoir is worth, at the start of each stage and at the end.

    Args:
        prices: With `inflows`, a history: each of its years is a scenario.
        reservoir: By default the largest.
        levels: How many volumes, evenly from the least to the most.
        scenarios: How many synthetic years to draw, where there is no history.
        time_limit: Seconds for each transition.
        checkpoints: Where finished transitions wait, so that the same call resumes after an
            interruption; by default the user's cache folder. They are deleted on success.
        save: Called with the table. If it fails, as on a full disk, the checkpoints stay.
    """
    main = _main_lake(valley, reservoir)
    if not 2 <= levels <= 200:
        raise rv.InputError(f"levels must be from 2 to 200, not {levels!r}")
    first = instant(start, valley.timezone, "start")
    offsets = [*range(0, check_days(days), check_days(stage_days, "stage_days")), days]
    edges = pd.DatetimeIndex([days_later(first, offset) for offset in offsets], name="time")
    stages = _stages(valley, prices, inflows, edges, scenarios, seed)
    mean_price = float(np.concatenate([case.price for cases in stages for case in cases]).mean())
    worth = later_worth(valley, mean_price, {})
    lenient = _with_priced_limits(valley, _PENALTY * max(1.0, *worth.values()), stage_days)

    volumes = np.linspace(main.min_volume_hm3, main.max_volume_hm3, levels)
    from_hm3 = np.r_[0.0, volumes[1:-1]]
    values = np.empty((len(edges), levels - 1))
    values[-1] = worth[main.name]
    if main.water_value_eur_per_hm3 is not None:
        stated = end_of(main, edges[-1], 0.0)
        values[-1] = np.diff([stated.worth(volume) for volume in volumes]) / np.diff(volumes)
    held = {lake.name: End(least=lake.initial_volume_hm3) for lake in valley.reservoirs}
    advice = as_policy(policy)
    transitions = _Transitions(
        task=partial(_solve, solver, advice, gap, time_limit),
        terms=digest(solver, advice.fingerprint, gap, time_limit, lenient.model_dump_json()),
        store=Store(checkpoints, "" if checkpoints else "water-values"),
    )
    # A year is gone through twice, so that its end is worth what its start is.
    passes = 2 if days >= _A_YEAR and main.water_value_eur_per_hm3 is None else 1
    with rv.Pool(workers, cluster) as pool, progress_bars(progress) as bars:
        order = list(itertools.product(range(passes), reversed(range(len(stages)))))
        for lap, k in bars.track(order, description="stages"):
            if lap and k == len(stages) - 1:
                values[-1] = values[0]
            tiers = tuple(zip(from_hm3.tolist(), values[k + 1].tolist(), strict=True))
            ends = held | {main.name: End(tiers=tiers)}
            cases = [
                _from_volume(replace(case, valley=lenient, other_ends=ends), main.name, volume)
                for volume in volumes.tolist()
                for case in stages[k]
            ]
            means = transitions.objectives(cases, pool).reshape(levels, -1).mean(axis=1)
            # The least concave curve above the means, as the next MILPs need it.
            values[k] = isotonic_regression(np.diff(means) / np.diff(volumes), increasing=False).x
    table = WaterValues(main.name, edges, from_hm3, values)
    if save:
        save(table)
    transitions.store.discard(transitions.keys)
    return table


def _main_lake(valley: Valley, name: str | None) -> Reservoir:
    lakes = [lake for lake in valley.reservoirs if name in (None, lake.name)]
    if not lakes:
        raise rv.InputError(f"the valley has no reservoir {name!r}")
    main = max(lakes, key=lambda lake: lake.max_volume_hm3 - lake.min_volume_hm3)
    if main.max_volume_hm3 == main.min_volume_hm3:
        raise rv.InputError(f"{main.name} stores no water")
    return main


def _stages(
    valley: Valley,
    prices: Series | None,
    inflows: Inflows | None,
    edges: pd.DatetimeIndex,
    scenarios: int | None,
    seed: int,
) -> list[list[Case]]:
    """For each stage, a case for each scenario that covers it."""
    if prices is not None and inflows is not None and scenarios is None:
        history = History.of(valley, prices, inflows)
        years = range(
            history.first.year - edges[-1].year - 1, history.last.year - edges[0].year + 2
        )
        sources = [(history, 7 * round(365.25 * year / 7)) for year in years]  # weekdays stay
    elif prices is None and inflows is None:
        if seed < 0 or not 1 <= (count := SCENARIOS if scenarios is None else scenarios) <= 1000:
            raise rv.InputError("scenarios must be from 1 to 1000, and seed at least 0")
        days = (edges[-1].date() - edges[0].date()).days
        seeds = range(seed, seed + count)
        drawn = (synthetic_series(valley, edges[0], days, own) for own in seeds)
        sources = [(History.of(valley, *series), 0) for series in drawn]
    else:
        raise rv.InputError("give both prices and inflows, or else a number of scenarios")
    stages = []
    for begin, stop in itertools.pairwise(edges):
        times = pd.date_range(begin, stop, freq="h", inclusive="left", name="time")
        cases = []
        for past, shift in sources:
            then = days_later(begin, shift)
            with contextlib.suppress(rv.InputError):  # a gap, or a year outside the history
                series = past.prices, past.inflows
                case = make_case(valley, *series, then, end=then + (stop - begin), step=HOUR)
                cases.append(replace(case, times=times))
        if not cases:
            raise rv.InputError(
                f"no year of the history has prices and inflows for all of {begin:%d %B} to "
                f"{stop:%d %B}"
            )
        stages.append(cases)
    return stages


def _with_priced_limits(valley: Valley, eur_per_hm3: float, stage_days: int) -> Valley:
    """Every volume of the grid needs a worth, even one that breaks a limit."""
    by_hour = eur_per_hm3 / (24 * stage_days)
    lakes = []
    prices = {key: by_hour if key.endswith("_h") else eur_per_hm3 for key in Soft.model_fields}
    for lake in valley.reservoirs:
        own = lake.soft.model_dump(exclude_none=True, exclude={"target_eur_per_hm3"})
        lakes.append(lake.model_copy(update={"soft": Soft(**prices | own)}))
    return valley.model_copy(update={"reservoirs": tuple(lakes)})


def _from_volume(case: Case, name: str, volume: float) -> Case:
    volumes = case.state.volume_hm3 | {name: volume}
    return replace(case, state=case.state.model_copy(update={"volume_hm3": volumes}))


def _solve(
    solver: str | None, policy: rv.Policy, gap: float, time_limit: float | None, case: Case
) -> rv.Result:
    result = rv.solve(compile_case(case)[0], solver, policy, gap, time_limit)
    return replace(result, values={}, trace=())


@dataclass(frozen=True)
class _Transitions:
    """A checkpoint is found by all that it was made from, so changed inputs are solved again."""

    task: Callable[[Case], rv.Result]
    terms: str  # what every transition of a run shares
    store: Store
    keys: set[str] = field(default_factory=set)  # of the checkpoints that the run has used

    def objectives(self, cases: list[Case], pool: rv.Pool) -> Floats:
        """Each case's objective, from its checkpoint if it has one."""
        keys = [self._key(case) for case in cases]
        self.keys.update(keys)
        stored = map(self.store.get, keys)
        found = np.array([arrays["objective"] if arrays else np.nan for arrays in stored])
        missing = np.flatnonzero(np.isnan(found))
        for place, result in pool.each(self.task, (cases[k] for k in missing)):
            k = missing[place]
            if not result.has_solution:
                is_infeasible = result.status == rv.Status.INFEASIBLE
                conflicts = find_conflicts(cases[k]) if is_infeasible else ()
                raise _unsolved(cases[k], (*conflicts, result.status)[0])
            found[k] = result.objective
            self.store.put(keys[k], {"objective": found[k]})
        for k in np.flatnonzero(np.isnan(found)):
            raise _unsolved(cases[k], "its workers kept dying")
        return found

    def _key(self, case: Case) -> str:
        series = case.price.tobytes(), case.inflow.tobytes()
        state = case.state.model_dump_json()
        return digest(self.terms, iso(case.times[0]), series, state, case.other_ends)


def _unsolved(case: Case, cause: object) -> rv.NoSolutionError:
    return rv.NoSolutionError(f"a transition from {iso(case.times[0])} has no solution: {cause}")
