"""The SDK's commands."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import resolvent as rv
from resolvent.options import (
    AsJson,
    Budget,
    Cluster,
    Gap,
    LPMethod,
    Relax,
    Seed,
    Solver,
    Strict,
    Threads,
    TimeLimit,
    Workers,
    resumable,
)
from resolvent.storage import check_output, replacing

File = Annotated[Path, Argument(help="An MPS, LP or UAI file; also .gz, .bz2, .xz or .zip.")]
Folder = Annotated[
    Path, Argument(metavar="DIR", help="A folder of MPS, LP or UAI files, or a memory.")
]
_INTERRUPTED = 130  # the exit status that shells give to Ctrl-C
_POLICY_HELP = "A policy file, or a built-in name such as no-learning."


def solve(
    file: File,
    evidence: Annotated[
        Path | None, Option(help="For a UAI model; by default FILE.evid, if it exists.")
    ] = None,
    solver: Solver = None,
    policy: Annotated[str | None, Option(help=_POLICY_HELP)] = None,
    memory: Annotated[
        Path | None, Option(metavar="DIR", help="Learn from earlier solves here, and add this one.")
    ] = None,
    gap: Gap = 1e-4,
    time_limit: TimeLimit = None,
    threads: Threads = 1,
    seed: Seed = 0,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="One of the solver's own options.")
    ] = None,
    lp_method: LPMethod = None,
    relax: Relax = False,
    simulations: Annotated[
        int | None, Option(help="Look-aheads at each node, for a policy that plans.")
    ] = None,
    out: Annotated[Path | None, Option(help="Write the values here, one to a line.")] = None,
    as_json: AsJson = False,
    strict: Strict = False,
) -> None:
    """Solve one model."""
    from resolvent.io.sources import files_read, is_query

    check_output(out, *files_read(file), evidence, policy, *_files_of(memory))
    model = rv.read_uai(file, evidence) if evidence else file
    options = dict(map(_parse_option, option or []))
    result = rv.solve(
        rv.relax(model) if relax else model,
        solver,
        policy,
        gap,
        time_limit,
        threads,
        seed,
        memory=memory,
        options=options,
        lp_method=lp_method,
        simulations=simulations,
    )
    summary = result.summary()
    text = str(result)
    if (evidence or is_query(file)) and not relax:
        states = rv.assignment(result) if result.has_solution else None
        summary["assignment"] = states
        if states:
            text += "\nassignment " + " ".join(f"{v}={state}" for v, state in states.items())
    print(json.dumps(summary) if as_json else text)
    if out and result.has_solution:
        lines = [f"{name} {value!r}\n" for name, value in result.values.items()]
        with replacing(out) as draft:
            draft.write_text(f"=obj= {result.objective!r}\n" + "".join(lines), encoding="utf-8")
    succeeded = result.status == "optimal" if strict else result.has_solution
    raise typer.Exit(0 if succeeded else 1)


def estimate(
    file: File,
    policy: Annotated[str, Option(help="A policy that predicts a point, as the flow methods' do.")],
    as_json: AsJson = False,
) -> None:
    """Predict the optimum of an LP, or of a MILP's relaxation, without solving it."""
    guess = rv.estimate(file, policy)
    print(json.dumps(guess.summary()) if as_json else guess)


@resumable()
def train(
    folder: Folder,
    out: Annotated[Path, Option(help="The policy file to write.")],
    method: Annotated[str, Option(help="auto, or the one method to use.")] = "auto",
    start_from: Annotated[str | None, Option("--from", help="A policy to add to.")] = None,
    solver: Solver = None,
    budget: Budget = 600,
    relax: Relax = False,
    gap: Gap = 1e-4,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
    device: Annotated[str, Option(help="Where torch trains, such as cuda.")] = "cpu",
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="One of the method's own options.")
    ] = None,
) -> None:
    """Learn a policy from past models. After an interruption, the same command resumes."""
    models, inputs = _models_in(folder)
    check_output(out, *inputs, start_from)
    policy = rv.train(
        map(rv.relax, models) if relax else models,
        method,
        budget,
        start_from=start_from,
        solver=solver,
        gap=gap,
        time_limit=time_limit,
        seed=seed,
        workers=workers,
        cluster=cluster,
        device=device,
        options=dict(map(_parse_option, option or [])),
        out=out,
    )
    print(replace(policy, name=str(out)))


def compare(
    folder: Folder,
    policy: Annotated[
        list[str] | None,
        Option(help=f"{_POLICY_HELP} Or memory, for one that starts empty. May repeat."),
    ] = None,
    solver: Annotated[
        list[str] | None, Option(help="A solver, such as scip or highs. May repeat.")
    ] = None,
    gap: Gap = 1e-4,
    time_limit: TimeLimit = None,
    threads: Threads = 1,
    seed: Seed = 0,
    lp_method: LPMethod = None,
    relax: Relax = False,
    agreement: Annotated[bool, Option(help="Also compare branchers with strong branching.")] = True,
    workers: Annotated[int | None, Option(help="Run this many instances side by side.")] = None,
    cluster: Cluster = None,
    out: Annotated[Path | None, Option(help="Store the report here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time policies beside the solver's defaults."""
    from resolvent import console

    models, inputs = _models_in(folder)
    policies = policy or ([] if lp_method else ["no-learning"])
    partial = out and Path(f"{out}.partial")  # what a kill or a crash leaves
    for path in (out, partial):
        check_output(path, *inputs, *policies)
    report = rv.compare(
        map(rv.relax, models) if relax else models,
        policies,
        solver,
        gap=gap,
        time_limit=time_limit,
        threads=threads,
        seed=seed,
        lp_method=lp_method,
        agreement=agreement,
        workers=workers,
        cluster=cluster,
        on_progress=(lambda so_far: so_far.save(partial)) if partial else None,
    )
    if as_json:
        print(json.dumps(report.summary()))
    else:
        console.out.print(report)
    if out and partial and report.runs:
        if report.interrupted and out.exists():
            console.err.print(f"{out} is left as it was; the finished instances are in {partial}")
        else:
            report.save(out)
            partial.unlink(missing_ok=True)
    raise typer.Exit(_INTERRUPTED if report.interrupted else int(bool(report.disagreements)))


def memory(
    folder: Annotated[Path, Argument(metavar="DIR", help="A memory's folder.")],
    as_json: AsJson = False,
) -> None:
    """Say what a memory holds, what it uses, and what that has saved."""
    from pydantic_core import to_json

    summary = rv.Memory(folder).summary()
    print(to_json(summary).decode() if as_json else summary)


def generate(
    family: Annotated[
        str, Argument(help="Such as setcover, grid or hydro; an unknown name lists them all.")
    ],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the MPS files go.")],
    count: Annotated[int, Option(help="How many instances.")] = 10,
    seed: Seed = 0,
    size: Annotated[str, Option(help="test, or the larger transfer.")] = "test",
    days: Annotated[int | None, Option(help="For hydro: the horizon; by default 2 to 7.")] = None,
) -> None:
    """Write seeded instances of a family."""
    options = {} if days is None else {"days": days}
    for problem in rv.generate(family, count, seed, size, **options):
        folder.mkdir(parents=True, exist_ok=True)
        rv.write_problem(problem, folder / f"{problem.name}.mps")
    print(f"{count} instances written to {folder}")


def _models_in(folder: Path) -> tuple[Sequence[object], list[Path]]:
    """The models of a folder or a memory, and the files that no output may replace."""
    from resolvent.io.sources import files_read, model_files
    from resolvent.memory.folder import is_memory

    if is_memory(folder):
        return rv.Memory(folder).models(), _files_of(folder)
    files = model_files(folder)
    return files, files_read(*files)


def _files_of(memory: Path | None) -> list[Path]:
    return [*memory.glob("memory.json"), *memory.glob("family-*/*")] if memory else []


def _parse_option(text: str) -> tuple[str, bool | int | float | str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise rv.InputError(f"--option takes NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value.lower())
    except json.JSONDecodeError:
        return name, value
