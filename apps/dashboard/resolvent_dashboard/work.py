"""Each task, as calls to the SDK and to the hydro app."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import resolvent as rv
import resolvent_hydro as hydro
from resolvent.storage import plain_name
from resolvent_dashboard.drawing import svg
from resolvent_dashboard.jobs import (
    EVENTS,
    PLAN_PICTURE,
    POLICY,
    PROGRESS,
    REPORT,
    SUMMARY,
    VALLEY_PICTURE,
    Job,
    is_instance,
    saved_jobs,
)
from resolvent_dashboard.tasks import (
    DEFAULT,
    FILES,
    HYDRO_CASES,
    SHIPPED,
    Comparison,
    Instances,
    Scheduling,
    Task,
    Training,
)

_PANELS = ("power", "units", "volumes", "spill")


def warm_up() -> None:
    """Load the libraries, so that no schedule's time includes that."""
    valley = hydro.Valley.built_in()
    prices, inflows = hydro.synthetic_series(valley, days=1)
    for policy in (SHIPPED, None):
        hydro.schedule(valley, prices[:2], inflows, policy=policy)


def do(job: Job, stop: threading.Event) -> None:
    """Carry out the job's task, and store its results in its folder. `stop` ends a schedule."""
    match job.task:
        case Comparison():
            _compare(job, job.task)
        case Scheduling():
            _schedule(job, job.task, stop)
        case Training():
            _train(job, job.task)


def _compare(job: Job, task: Comparison) -> None:
    def keep(report: rv.Report) -> None:
        report.save(job.folder / REPORT)
        announce(len({run.instance for run in report.runs}))

    def announce(done: int) -> None:
        count = task.instances.count
        job.write(PROGRESS, {"share": done / count, "text": f"{done} of {count} instances done"})

    policies = _policies(job, task)
    if task.trained_by:
        policies.append(_trained(job, task.trained_by))
    for policy in policies if task.lp_method else []:
        if policy and policy.lp_start is None:  # it would run cold under the name of warm
            raise rv.InputError(f"there is no LP start in {policy}")
    announce(0)
    report = rv.compare(
        _models(job, task.instances, relax=task.lp_method is not None),
        policies,
        task.solvers,
        gap=task.gap,
        time_limit=task.time_limit,
        agreement=False,
        progress=False,
        on_progress=keep,
        lp_method=task.lp_method,
    )
    keep(report)


def _train(job: Job, task: Training) -> None:
    events: dict[str, list[dict[str, Any]]] = {"trials": [], "curve": []}

    def keep(event: rv.Trial | rv.CurvePoint) -> None:
        events["trials" if isinstance(event, rv.Trial) else "curve"].append(event.model_dump())
        job.write(EVENTS, events)
        job.write(PROGRESS, {"text": str(event)})

    rv.train(
        _models(job, task.instances, task.relax),
        task.method,
        task.budget,
        start_from=next(iter(_policies(job, task)), None),
        solver=task.solver,
        gap=task.gap,
        progress=False,
        on_progress=keep,
        out=job.folder / POLICY,
    )


def _schedule(job: Job, task: Scheduling, stop: threading.Event) -> None:
    valley = _valley(job, task)
    state = next(map(hydro.State.load, job.inputs("state")), None)
    series = _series(job, task, valley, state)
    [policy] = _policies(job, task)
    announced = time.monotonic()

    def announce(moment: rv.TracePoint) -> None:
        nonlocal announced
        if time.monotonic() > announced + 1 and moment.objective and moment.bound:
            announced = time.monotonic()
            euros = abs(moment.bound - moment.objective)
            text = f"the best plan so far is within EUR {euros:,.0f} of the optimum. Stop keeps it."
            job.write(PROGRESS, {"text": text})

    plan = hydro.schedule(
        valley,
        *series,
        start=task.start,
        days=task.days,
        step=task.step,
        state=state,
        outages=next(iter(job.inputs("outages")), None),
        water_values=next(iter(job.inputs("water_values")), None),
        solver=task.solver,
        policy=policy,
        gap=task.gap,
        time_limit=task.time_limit,
        stop=stop,
        on_progress=announce,
    )
    job.write(PROGRESS, {"text": "drawing the plan"})
    job.write(VALLEY_PICTURE, svg(hydro.plots.plot_valley, plan))
    if plan.result.has_solution:
        plan.save(job.folder / "plan.csv")
        plan.save(job.folder / "plan.nc")
        job.write(PLAN_PICTURE, svg(hydro.plot_plan, plan, _PANELS))
    about = {"policy": policy.name if policy else DEFAULT, "synthetic": not job.inputs("prices")}
    job.write(SUMMARY, hydro.summarise(plan) | about)


def _valley(job: Job, task: Scheduling) -> hydro.Valley:
    files = job.inputs("valley")
    valley = hydro.Valley.load(files[0]) if files else hydro.Valley.built_in(task.built_in)
    for name, fields in task.edits.items():
        valley = valley.changed(name, **fields)
    return valley


def _series(
    job: Job, task: Scheduling, valley: hydro.Valley, state: hydro.State | None
) -> tuple[Any, Any]:
    if not job.inputs("prices"):
        horizon: dict[str, Any] = {"start": task.start or (state and state.time), "days": task.days}
        return hydro.synthetic_series(valley, **{k: v for k, v in horizon.items() if v})
    prices = hydro.read_prices(job.inputs("prices")[0], **task.price_options)
    names = [name.casefold() for name in valley.names]
    tables = []
    gauges = {}
    for path in job.inputs("inflows"):
        stem = Path(plain_name(path)).stem
        name = stem.casefold()
        flows = hydro.read_inflows(path, **task.inflow_options)
        if name in gauges:
            raise rv.InputError(f"two inflow files are named after {stem}")
        if name in names:
            gauges[name] = flows
        else:
            tables.append(flows)
    return prices, [*tables, gauges]


def _models(job: Job, instances: Instances, relax: bool) -> Iterable[Any]:
    models: Iterable[Any]
    if instances.source == FILES:
        names = [path.name for path in job.inputs("models")]
        models = [path for path in job.inputs("models") if is_instance(path.name, names)]
    elif instances.source == HYDRO_CASES:
        models = hydro.sample_problems(instances.count, instances.days, instances.seed)
    else:
        models = rv.generate(instances.source, instances.count, instances.seed, instances.size)
    return map(rv.relax, models) if relax else models


def _policies(job: Job, task: Task) -> list[rv.Policy | None]:
    named = [_named(name) for name in task.policies]
    return named + [rv.Policy.load(path) for path in job.inputs("policies")]


def _trained(job: Job, training_id: str) -> rv.Policy:
    training = next((one for one in saved_jobs(job.folder.parent) if one.id == training_id), None)
    if not (training and isinstance(training.task, Training) and training.state == "done"):
        cause = training and training.message
        raise rv.InputError(cause or "the training that this run needs was stopped or deleted")
    return replace(rv.Policy.load(training.folder / POLICY), name=training.task.name)


def _named(name: str) -> rv.Policy | None:
    if name == DEFAULT:
        return None
    return hydro.shipped_policy() if name == SHIPPED else rv.BUILT_IN[name]
