"""The MILP solvers, behind one protocol."""

from functools import cache
from pkgutil import resolve_name

from resolvent.backends.protocol import Backend
from resolvent.errors import InputError

SOLVERS = {"scip": "resolvent.backends.scip:Scip", "highs": "resolvent.backends.highs:Highs"}
LP_ENGINE = "highs"  # for the LPs that we pose ourselves


@cache
def get_backend(name: str) -> Backend:
    if name not in SOLVERS:
        raise InputError(f"unknown solver {name!r}; choose from {', '.join(SOLVERS)}")
    return resolve_name(SOLVERS[name])()


def other_solver(name: str) -> str:
    return next(other for other in SOLVERS if other != name)
