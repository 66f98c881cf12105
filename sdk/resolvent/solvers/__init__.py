"""The MILP solvers: one protocol, one registry, and a module for each."""

from collections.abc import Mapping

from resolvent.errors import InputError
from resolvent.registry import Registry
from resolvent.solvers.protocol import Backend, Capability, Setting

_BUILT_IN = {"scip": "resolvent.solvers.scip:SCIP", "highs": "resolvent.solvers.highs:HIGHS"}
SOLVERS: Registry[Backend] = Registry("solver", "resolvent.solvers", Backend, _BUILT_IN)
DEFAULT_SOLVER = "scip"
LP_ENGINE = "highs"  # for the LPs that we pose ourselves


def get_backend(name: str) -> Backend:
    """The solver that is registered under this name."""
    backend = SOLVERS.find(name)
    if getattr(backend, "name", None) != name:
        raise InputError(f"the solver that is registered as {name!r} must have that as its `name`")
    return backend


def title_of(name: str) -> str:
    """A solver's name as its makers spell it."""
    return get_backend(name).title or name


def other_solver(name: str) -> str:
    """The built-in solver that gets a try beside this one. No other is ever chosen unnamed."""
    return next(other for other in _BUILT_IN if other != name)


def solver_that_can(capability: Capability) -> str:
    """The first solver that has this capability."""
    return next(name for name in SOLVERS if capability in SOLVERS[name].capabilities)


def check_settings(solver: str | None, settings: Mapping[str, Setting]) -> None:
    """Refuse advice that is not on the solver's allow-list."""
    if solver is None and settings:
        raise InputError("a policy with settings must name its solver")
    if solver is None or (solver in SOLVERS and not settings):  # which spares loading it
        return
    allowed = get_backend(solver).tunable
    for name, value in settings.items():
        if name not in allowed:
            raise InputError(f"a policy may not set {name!r} on {solver}")
        if value not in allowed[name]:
            raise InputError(f"a policy may set {name!r} to {allowed[name]}, not {value!r}")
