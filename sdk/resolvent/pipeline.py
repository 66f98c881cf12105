"""The one way a model is solved."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING

from resolvent.engine.start import known_values
from resolvent.errors import InputError
from resolvent.io.sources import Model, open_model
from resolvent.lp.methods import LP_METHODS
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.root import relax
from resolvent.policy.policy import PolicyLike, as_policy
from resolvent.policy.running import Request
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.result import Estimate, Result, TracePoint
from resolvent.solvers import DEFAULT_SOLVER, get_backend, other_solver
from resolvent.solvers.choice import likely_solver
from resolvent.solvers.protocol import Setting

if TYPE_CHECKING:
    from resolvent.memory.memory import MemoryLike


def solve(
    model: Model,
    solver: str | None = None,
    policy: PolicyLike = None,
    gap: float = 1e-4,
    time_limit: float | None = None,
    threads: int = 1,
    seed: int = 0,
    *,
    memory: "MemoryLike | None" = None,
    start: Mapping[str, float] | None = None,
    options: Mapping[str, Setting] | None = None,
    lp_method: str | None = None,
    simulations: int | None = None,
    on_progress: Callable[[TracePoint], object] | None = None,
    stop: Callable[[], bool] | threading.Event | None = None,
) -> Result:
    """Solve a Pyomo model, an MPS or LP file, or a Problem, to a proven relative gap.

    Args:
        model: A Pyomo model's variables receive the solution.
        solver: One of `rv.SOLVERS`. By default the one that the policy was trained for or that
            the memory has found faster, else the one that suits the model's traits.
        policy: A Policy, its file or a built-in name. None leaves the solver to its defaults.
        time_limit: Seconds for every stage together.
        threads: With a policy, or with no solver named, the second runs a stock solver. The first
            proof ends both.
        memory: A folder, made on first use, or a Memory. The solve uses what earlier ones left
            there, and adds to it.
        start: Known values by variable name, for all variables or only some.
        options: The solver's own options, by its own names.
        lp_method: For an LP: "simplex", "ipm", "admm" or "pdlp", in place of the solver. It starts
            from the policy's prediction, or cold without one.
        simulations: Look-aheads at each node, for a `planbb` policy; 0 uses its network alone.
        on_progress: Called with each new objective or bound.
        stop: Polled during the solve; once it is true, the best point so far is returned.
    """
    started = time.perf_counter()
    check_limits(gap, time_limit, threads, seed)
    advice = as_policy(policy).planning(simulations)
    named = solver or advice.solver or (DEFAULT_SOLVER if options else None)
    options = dict(options or {})
    may_switch = not solver and not options
    own_gap = absolute_gap = None
    if named:
        backend = get_backend(named)
        if options:
            backend.check_options(options)
        # A solver's own gap is the one to prove, or we would search on where it stops.
        own_gap, absolute_gap = (options.pop(name or "", None) for name in backend.gap_options)
    problem, compiled = open_model(model)
    check_lp_method(lp_method, problem)
    standard = standard_form(problem)
    request = Request(
        problem=problem,
        standard=standard,
        gap=gap if own_gap is None else float(own_gap),
        absolute_gap=float(absolute_gap or 0.0),
        time_limit=math.inf if time_limit is None else time_limit,
        started=started,
        threads=threads,
        seed=seed,
        start=known_values(problem, standard, start) if start else None,
        options=options,
        may_switch=may_switch,
        lp_method=lp_method,
        on_progress=on_progress,
        stop=stop.is_set if isinstance(stop, threading.Event) else stop,
    )
    first = named or likely_solver(standard, advice.needs)
    if memory is None:
        record = request.record()
        winner = request.run(advice, first, record)
    else:
        from resolvent.memory.memory import solve_with  # a plain solve should not wait for it

        other = other_solver(first)
        is_able = may_switch and advice.needs in get_backend(other).capabilities
        solvers = [first, other] if is_able else [first]
        record, winner = solve_with(memory, request, advice, solvers)

    result = record.result(winner, lp_method)
    if compiled is not None:
        compiled.load(result.values, result.duals)
        result = compiled.without_unused(result)
    for warning in record.warnings:
        warnings.warn(warning, stacklevel=2)
    return result


def estimate(model: Model, policy: PolicyLike) -> Estimate:
    """The policy's prediction for an LP, or for a MILP's relaxation. It solves and proves nothing.

    A Pyomo model's variables keep their values.
    """
    started = time.perf_counter()
    advice = as_policy(policy)
    problem = relax(model)
    standard = standard_form(problem)
    warm = advice.lp_start.predict(standard) if advice.lp_start else None
    iterate = None if warm is None else warm.iterate(standard)
    if iterate is None:
        raise InputError(f"{advice.name} predicts no point; train flow-ot, flow-ipm or flow-admm")
    if not iterate.is_finite:
        raise InputError(f"{advice.name} does not fit {problem.name}: its prediction is not finite")
    kkt = KKTResiduals(standard)
    point, duals = kkt.clipped(iterate)
    slopes = 0.0 - duals if problem.maximize else duals
    return Estimate(
        problem.objective(point),
        *kkt.measure(iterate),
        values=dict(zip(problem.names, point.tolist(), strict=True)),
        duals=dict(zip(problem.row_names, slopes.tolist(), strict=True)),
        seconds=time.perf_counter() - started,
    )


def warm_up() -> None:
    """Load the built-in solvers and stages, so that a timed solve does not pay for that."""
    knapsack = Problem.from_arrays([-3, -2, -2], [[2, 2, 1]], row_upper=4, upper=1, integer=True)
    for solver in (DEFAULT_SOLVER, other_solver(DEFAULT_SOLVER)):
        for policy in (None, "no-learning"):
            solve(knapsack, solver, policy)
    for lp_method in LP_METHODS:
        solve(relax(knapsack), lp_method=lp_method)


def check_lp_method(lp_method: str | None, problem: Problem) -> None:
    """Refuse an unknown LP method, or any for a MILP."""
    if lp_method is not None and lp_method not in LP_METHODS:
        raise InputError(f"unknown lp_method {lp_method!r}; choose from {', '.join(LP_METHODS)}")
    if lp_method is not None and not problem.is_lp:
        raise InputError(
            f"lp_method is for LPs, but {problem.name} has integer or semi-continuous variables; "
            "rv.relax or --relax gives its relaxation"
        )


def check_limits(gap: float, time_limit: float | None, threads: int, seed: int) -> None:
    """Refuse a gap, time limit, thread count or seed that is out of range."""
    if not (isinstance(gap, Real) and 0 <= gap < math.inf):
        raise InputError(f"gap must be zero or more, not {gap!r}")
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit must be zero or more seconds, not {time_limit!r}")
    if not (isinstance(threads, Integral) and 1 <= threads <= 64):
        raise InputError(f"threads must be a whole number from 1 to 64, not {threads!r}")
    if not (isinstance(seed, Integral) and 0 <= seed < 2**31):
        raise InputError(f"seed must be a whole number from 0 to 2**31 - 1, not {seed!r}")
