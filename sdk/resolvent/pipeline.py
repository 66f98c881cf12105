"""The one way a model is solved."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Integral, Real

from resolvent.engine.concurrent import concurrent_solver, run_concurrently
from resolvent.engine.record import Record
from resolvent.engine.solver import Solver
from resolvent.engine.stages import run_stages
from resolvent.engine.start import UserStart, known_values
from resolvent.engine.supervision import supervise
from resolvent.errors import InputError
from resolvent.io.sources import Model, open_model
from resolvent.lp.methods import LP_METHODS
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.root import relax
from resolvent.policy.policy import PolicyLike, as_policy
from resolvent.policy.traits import is_foreign
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.result import Estimate, Result, TracePoint
from resolvent.solvers import DEFAULT_SOLVER, get_backend, other_solver
from resolvent.solvers.protocol import Setting


def solve(
    model: Model,
    solver: str | None = None,
    policy: PolicyLike = None,
    gap: float = 1e-4,
    time_limit: float | None = None,
    threads: int = 1,
    seed: int = 0,
    *,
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
        solver: One of `rv.SOLVERS`. By default the one the policy was trained for, else SCIP.
        policy: A Policy, its file or a built-in name. None leaves the solver to its defaults.
        time_limit: Seconds for every stage together.
        threads: With a policy, or with no solver named, the second runs a stock solver. The first
            proof ends both.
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
    backend = get_backend(solver or advice.solver or DEFAULT_SOLVER)
    options = dict(options or {})
    may_switch = not solver and not options
    if options:
        backend.check_options(options)
    # A solver's own gap is the one to prove, or we would search on where it stops.
    own_gap, absolute_gap = (options.pop(name or "", None) for name in backend.gap_options)
    gap = gap if own_gap is None else float(own_gap)
    problem, compiled = open_model(model)
    check_lp_method(lp_method, problem)
    standard = standard_form(problem)
    known = known_values(problem, standard, start) if start else None

    record = Record(problem, standard, gap, math.inf if time_limit is None else time_limit, started)
    if absolute_gap is not None:
        record.absolute_gap = max(record.absolute_gap, float(absolute_gap))
    parts = [*([] if known is None else [UserStart(known)]), *advice.all_parts(lp_method)]
    is_own_family = not (advice.history and is_foreign(standard, advice.history.traits))
    has_two_runs = threads > 1 and (advice.gives_advice or may_switch) and not standard.is_lp
    solvers = [Solver(backend, record, threads - has_two_runs, seed, {}, options)]
    works = [partial(run_stages, solvers[0], parts, is_own_family)]
    if has_two_runs:
        solvers.append(concurrent_solver(solvers[0], may_switch=may_switch))
        has_ladder = advice.conditioner is not None
        works.append(partial(run_concurrently, solvers[1], has_ladder=has_ladder))
    should_stop = stop.is_set if isinstance(stop, threading.Event) else stop
    winner = solvers[supervise(works, record, on_progress, should_stop)]

    result = record.result(winner.backend.name, lp_method)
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
