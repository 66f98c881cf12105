"""Command-line options and messages that the SDK's and the apps' commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

Solver = Annotated[
    str | None, Option(help="A solver, such as scip or highs; by default the one that suits.")
]
Gap = Annotated[float, Option(help="The relative gap to prove.")]
TimeLimit = Annotated[float | None, Option(help="Seconds for one solve.")]
Threads = Annotated[int, Option(help="Threads for the solver.")]
Seed = Annotated[int, Option(help="The random seed.")]
LPMethod = Annotated[
    str | None, Option(help="For LPs: simplex, ipm, admm or pdlp, in place of the solver.")
]
Relax = Annotated[bool, Option("--relax", help="Take the LP relaxation of each model.")]
Budget = Annotated[float, Option(help="Seconds for the whole run.")]
Workers = Annotated[int | None, Option(help="Processes; by default one for each core.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers do the solving.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Strict = Annotated[bool, Option("--strict", help="Exit with 1 unless the gap is proven.")]


@contextmanager
def resumable() -> Iterator[None]:
    """Wrap long work that keeps checkpoints, and at Ctrl-C say how to resume it."""
    try:
        yield
    except KeyboardInterrupt:
        print("interrupted; the same command resumes from what is finished", file=sys.stderr)
        raise
