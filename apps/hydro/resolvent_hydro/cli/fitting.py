"""The commands that learn from a history."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import resolvent_hydro as hydro
from resolvent.options import Budget, Cluster, Gap, Seed, Solver, TimeLimit, Workers, resumable
from resolvent.storage import check_output
from resolvent_hydro.cli.inputs import Inputs
from resolvent_hydro.cli.planning import Policy, Step


@resumable()
def train(
    inputs: Inputs,
    out: Annotated[Path, Option(help="The policy file to write.")],
    days: Annotated[int, Option(help="The horizon that you will schedule.")] = 7,
    step: Step = None,
    count: Annotated[int, Option(help="How many horizons to draw from the history.")] = 200,
    solver: Solver = None,
    gap: Gap = 1e-4,
    budget: Budget = 600,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Fit a policy to a valley's history. With no files, fit one to synthetic valleys."""
    check_output(out, *inputs.files)
    valley, prices, inflows = inputs.read() or (None, None, None)
    options: dict[str, Any] = {"solver": solver, "gap": gap, "budget": budget, "seed": seed}
    options |= {"workers": workers, "cluster": cluster, "out": out}
    policy = hydro.train(valley, prices, inflows, days, step=step, count=count, **options)
    print(f"{out}: {policy.history}")


@resumable()
def water_values(
    inputs: Inputs,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    start: Annotated[str, Option(help="A local date, like 2025-01-01.")],
    days: Annotated[int, Option(help="How far the table reaches.")] = 365,
    reservoir: Annotated[str | None, Option(help="By default the largest.")] = None,
    stage_days: Annotated[int, Option(help="The length of one transition.")] = 7,
    levels: Annotated[int, Option(help="How many volumes to value.")] = 7,
    scenarios: Annotated[
        int | None, Option(help="How many synthetic years, without prices and inflows; 5.")
    ] = None,
    seed: Seed = 0,
    checkpoints: Annotated[
        Path | None, Option(help="A folder for finished solves; by default the user's cache.")
    ] = None,
    policy: Policy = "shipped",
    solver: Solver = None,
    gap: Gap = 1e-4,
    time_limit: TimeLimit = 60,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Value a reservoir's water through the year, on a history or on synthetic years.

    After an interruption, the same command resumes.
    """
    check_output(out, *inputs.files, policy)
    if history := inputs.read() if inputs.prices or inputs.inflows else None:
        valley, prices, inflows = history
    else:
        valley = hydro.Valley.load(inputs.valley) if inputs.valley else hydro.Valley.built_in()
    values = hydro.water_values(
        valley,
        *((prices, inflows) if history else ()),
        start=start,
        days=days,
        reservoir=reservoir,
        stage_days=stage_days,
        levels=levels,
        scenarios=scenarios,
        seed=seed,
        solver=solver,
        policy=None if policy == "none" else policy,
        gap=gap,
        time_limit=time_limit,
        workers=workers,
        cluster=cluster,
        checkpoints=checkpoints,
        save=lambda table: table.save(out),
        progress=True,
    )
    source = "the history" if history else "synthetic years"
    print(
        f"{out}: {values.reservoir}, {len(values.times) - 1} stages on {source}, from EUR "
        f"{values.eur_per_hm3.min():z,.0f} to {values.eur_per_hm3.max():z,.0f} per hm3"
    )
