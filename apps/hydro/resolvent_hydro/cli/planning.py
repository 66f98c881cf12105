"""The commands that make a plan."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import resolvent as rv
import resolvent_hydro as hydro
from resolvent.errors import InputError
from resolvent.options import AsJson, Solver, Strict, Threads, TimeLimit, resumable
from resolvent.storage import check_output
from resolvent_hydro.cli.inputs import Inputs

Start = Annotated[str | None, Option(help="A local date or time, like 2025-03-03.")]
Days = Annotated[int | None, Option(help="The horizon; by default a week.")]
Step = Annotated[str | None, Option(help="Like 15min; by default the prices' own.")]
Policy = Annotated[str, Option(help="A file, shipped, no-learning or none.")]
Gap = Annotated[
    float | None,
    Option(help="The gap to prove, of what a plan adds. By default 1e-4, or what some 12 s prove."),
]
StateFile = Annotated[Path | None, Option(help="This morning's state, in TOML.")]
OutageFile = Annotated[Path | None, Option(help="Outages, in TOML, CSV or Excel.")]
ValueFile = Annotated[Path | None, Option(help="What `water-values` wrote.")]
Outputs = Annotated[
    list[Path] | None, Option(help="A .csv or .nc file, or a .png, .svg or .pdf. May repeat.")
]
SavedState = Annotated[Path | None, Option(help="Write the state for the next run.")]


def schedule(
    inputs: Inputs,
    state: StateFile = None,
    start: Start = None,
    days: Days = None,
    step: Step = None,
    outages: OutageFile = None,
    committed: Annotated[
        Path | None, Option(help="A saved plan, or net MW by plant, whose power is frozen.")
    ] = None,
    committed_until: Annotated[str | None, Option(help="Freeze only up to this time.")] = None,
    water_values: ValueFile = None,
    out: Outputs = None,
    save_state: SavedState = None,
    state_at: Annotated[
        str | None, Option(help="The time of --save-state; by default a day after the start.")
    ] = None,
    policy: Policy = "shipped",
    solver: Solver = None,
    gap: Gap = None,
    time_limit: TimeLimit = 300,
    threads: Threads = 1,
    as_json: AsJson = False,
    strict: Strict = False,
) -> None:
    """Plan a valley. With no files, plan the built-in one on synthetic series."""
    from resolvent_hydro.times import days_later

    if state_at and not save_state:
        raise InputError("--state-at needs --save-state")
    _check_outputs(out, save_state, *inputs.files, state, outages, committed, water_values, policy)
    today = hydro.State.load(state) if state else None
    plan = hydro.schedule(
        *_series(inputs, start or (today and today.time), days),
        start=start,
        days=days,
        step=step,
        state=today,
        outages=outages,
        committed=committed,
        committed_until=committed_until,
        water_values=water_values,
        **_budget(solver, policy, gap, time_limit, threads),
    )
    tomorrow = min(days_later(plan.case.times[0], 1), plan.case.end)
    _show(plan, as_json)
    _save(out, save_state, state_at or tomorrow, plan)
    _exit(plan, strict, [plan.result])


@resumable()
def roll(
    inputs: Inputs,
    state: StateFile = None,
    start: Start = None,
    days: Days = None,
    window_days: Annotated[int, Option(help="How far each solve looks ahead.")] = 2,
    keep_days: Annotated[int, Option(help="How much of each solve is carried out.")] = 1,
    step: Step = None,
    outages: OutageFile = None,
    water_values: ValueFile = None,
    out: Outputs = None,
    save_state: SavedState = None,
    checkpoints: Annotated[
        Path | None, Option(help="A folder for finished windows; by default the user's cache.")
    ] = None,
    policy: Policy = "shipped",
    solver: Solver = None,
    gap: Gap = None,
    time_limit: TimeLimit = 300,
    threads: Threads = 1,
    as_json: AsJson = False,
    strict: Strict = False,
) -> None:
    """Plan day after day. After an interruption, the same command resumes."""
    _check_outputs(out, save_state, *inputs.files, state, outages, water_values, policy)
    today = hydro.State.load(state) if state else None
    plan = hydro.roll(
        *_series(inputs, start or (today and today.time), days),
        start=start,
        days=days,
        window_days=window_days,
        keep_days=keep_days,
        step=step,
        state=today,
        outages=outages,
        water_values=water_values,
        checkpoints=checkpoints,
        save=lambda whole: _save(out, save_state, whole.case.end, whole),
        progress=True,
        **_budget(solver, policy, gap, time_limit, threads),
    )
    _show(plan, as_json)
    _exit(plan, strict, plan.solves)


def _budget(
    solver: str | None, policy: str, gap: float | None, time_limit: float | None, threads: int
) -> dict[str, Any]:
    limits = {"gap": gap, "time_limit": time_limit, "threads": threads}
    return limits | {"solver": solver, "policy": None if policy == "none" else policy}


def _series(inputs: Inputs, first: Any, days: int | None) -> tuple[Any, Any, Any]:
    from resolvent_hydro.series.synthetic import START

    if given := inputs.read():
        return given
    valley = hydro.Valley.built_in()
    valley = valley.model_copy(update={"name": f"{valley.name} (synthetic series)"})
    return valley, *hydro.synthetic_series(valley, first or START, 7 if days is None else days)


def _check_outputs(out: list[Path] | None, state: Path | None, *inputs: str | Path | None) -> None:
    from resolvent_hydro.plan.export import check_format

    for path in out or []:
        check_format(path)
        check_output(path, *inputs)
        if state and state.resolve() == path.resolve():
            raise InputError(f"--out and --save-state both name {path}")
    check_output(state, *inputs)


def _show(plan: "hydro.Plan", as_json: bool) -> None:
    from resolvent import console
    from resolvent_hydro.plan import summary

    figures = summary.summarise(plan)
    if as_json:
        print(json.dumps(figures))
    else:
        console.out.print(summary.render(figures))
    if not plan.result.has_solution:
        raise typer.Exit(1)


def _save(out: list[Path] | None, state: Path | None, state_time: Any, plan: "hydro.Plan") -> None:
    for path in out or []:
        plan.save(path)
    if state:
        plan.state_at(state_time).save(state)


def _exit(plan: "hydro.Plan", strict: bool, proofs: "Sequence[rv.Result]") -> None:
    is_proven = all(proof.status == "optimal" for proof in proofs)
    raise typer.Exit(int(strict and (not is_proven or bool(plan.violations))))
