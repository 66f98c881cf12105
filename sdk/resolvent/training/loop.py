"""The training loop: fit a part, time it on held-out models, keep it or drop it."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import Store, digest
from resolvent.console import progress_bars
from resolvent.errors import InputError
from resolvent.io.sources import Models
from resolvent.memory.memory import Memory, problems_of
from resolvent.method import METHODS, Method
from resolvent.pairing import Gain
from resolvent.pipeline import check_limits
from resolvent.policy.history import CurvePoint, History, Trial
from resolvent.policy.policy import Policy, PolicyLike, as_policy
from resolvent.policy.traits import ranges_of
from resolvent.pool import Pool
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.solvers import DEFAULT_SOLVER, get_backend
from resolvent.solvers.choice import likely_solver
from resolvent.storage import PathLike, check_output
from resolvent.training.baseline import against_stock
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext
from resolvent.training.race import race
from resolvent.training.scouting import check_within_reach

_HELD_OUT = 0.2  # of the models, for validation; and as many again for tuning
_LOADING_SHARE = 0.5
_FITTING_SHARE = 0.8  # of a method's time; the rest validates it
_LEAST_GAIN = math.log(1.02)
_STOCK_SHARE = 0.2  # of `auto`'s budget, to time its policy against the stock solvers
_PATIENCE = 4.0  # in `auto`, a run that takes this many times its rival's has lost
_LEAST_PAIRS = 3


def train(
    models: Models | Memory,
    method: str = "auto",
    budget: float = 600,
    *,
    start_from: PolicyLike = None,
    options: Mapping[str, Any] | None = None,
    solver: str | None = None,
    gap: float = 1e-4,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    device: str = "cpu",
    checkpoints: PathLike | None = None,
    out: PathLike | None = None,
    progress: bool = True,
    on_progress: Callable[[Trial | CurvePoint], object] | None = None,
) -> Policy:
    """Learn a policy from past models of one family, in at most `budget` seconds.

    Args:
        models: A folder, a memory or any iterable, oldest first. The last fifth is held out.
        method: "auto" tries every method and keeps the parts that measure faster.
        start_from: A policy to add to. `ranker` distils its brancher.
        options: The method's own, by name.
        solver: The solver that the policy is for; by default `start_from`'s. Without either,
            `auto` and `reuse` choose, and the other methods take SCIP.
        time_limit: Seconds for any one solve.
        workers: Processes; by default one for each core.
        cluster: The address of a Dask scheduler, whose workers then do the solving.
        device: Where torch trains a graph network, such as "cuda".
        checkpoints: Where finished solves and weights wait, so that the same call resumes after
            an interruption; by default the user's cache folder. They are deleted on success.
        out: Where to save the policy. The checkpoints stay until it is written.
        on_progress: Called with each verdict on a part, and each point of a learning curve.
    """
    began = time.time()
    if method != "auto" and method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose from auto, {', '.join(METHODS)}")
    if not 0 < budget < math.inf:
        raise InputError(f"budget must be a positive number of seconds, not {budget!r}")
    check_limits(gap, time_limit, 1, seed)
    if out:
        check_output(out)
    base = as_policy(start_from)
    solve_options = SolveOptions(
        get_backend(solver or base.solver or DEFAULT_SOLVER).name, gap, time_limit, seed
    )
    may_switch = not (solver or base.solver or base.brancher)
    settings = base.settings if base.solver == solve_options.solver else {}
    base = replace(
        base, name="policy", solver=solve_options.solver, settings=settings, history=None
    )
    if method != "auto":
        METHODS[method].load()  # a missing extra is reported before any work
    chosen = METHODS.get(method, Method(method)).checked(method, options or {})
    if device != "cpu":
        from resolvent.nn.graph import check_device

        check_device(device)
    events: list[Trial | CurvePoint] = []

    with Pool(workers, cluster) as pool, progress_bars(progress) as bars:

        def report(event: Trial | CurvePoint) -> None:
            events.append(event)
            if isinstance(event, Trial) or method != "auto":
                bars.console.print(str(event))
            if on_progress:
                on_progress(event)

        problems = []
        loading_since = time.time()
        for problem in bars.track(problems_of(models), description="loading"):
            problems.append(problem)
            if len(problems) > 1 and time.time() > loading_since + _LOADING_SHARE * budget:
                bars.console.print(
                    f"half the budget is spent; using the first {len(problems)} models"
                )
                break
        if len(problems) < 2:
            raise InputError(f"training needs at least 2 models, and got {len(problems)}")
        store = Store(
            checkpoints, digest(solve_options, problems[0].fingerprint, prefix="training-")
        )
        context = TrainingContext(
            *_split(problems), solve_options, pool, store, bars, device, report, chosen, may_switch
        )
        deadline = began + 0.97 * budget
        is_auto = method == "auto"
        if is_auto and may_switch:
            base = replace(base, solver=likely_solver(standard_form(problems[0]), base.needs))
        policy = _assemble(context, base, method, deadline - is_auto * _STOCK_SHARE * budget)
        if is_auto:
            verdict, instead = against_stock(context, policy, deadline)
            policy = Policy(solver=instead) if instead else policy
            report(verdict)
    history = History(
        method=method,
        models=len(problems),
        trained_on=_description(problems),
        traits=tuple(ranges_of(problems)),
        gap=gap,
        seconds=time.time() - began,
        trials=tuple(event for event in events if isinstance(event, Trial)),
        curve=tuple(event for event in events if isinstance(event, CurvePoint)),
    )
    policy = replace(policy, history=history)
    if out:
        policy.save(out)
    store.remove()
    return policy


def _description(problems: list[Problem]) -> str:
    counts = {
        "variables": [problem.shape[1] for problem in problems],
        "integers": [int(problem.integer.sum()) for problem in problems],
        "rows": [problem.shape[0] for problem in problems],
    }
    sizes = (
        " to ".join(f"{end:,}" for end in sorted({min(numbers), max(numbers)})) + f" {name}"
        for name, numbers in counts.items()
    )
    return f"{problems[0].name} to {problems[-1].name}: {', '.join(sizes)}"


def _split(problems: list[Problem]) -> tuple[list[Problem], list[Problem], list[Problem]]:
    """Fit, tune, validate. Neighbouring days are alike, so each takes a stretch of its own."""
    size = max(1, round(_HELD_OUT * len(problems)))
    fit = problems[: -2 * size]
    tune = problems[-2 * size : -size]
    return fit or tune, tune, problems[-size:]


def _assemble(context: TrainingContext, policy: Policy, method: str, deadline: float) -> Policy:
    are_lps = all(problem.is_lp for problem in context.fit)
    is_auto = method == "auto"
    for name in [name for name in METHODS if METHODS[name].share] if is_auto else [method]:
        # Each method builds on the solver that the policy has come to.
        solver = policy.solver or context.solve_options.solver
        context = replace(context, solve_options=replace(context.solve_options, solver=solver))
        now = time.time()
        seconds = (deadline - now) * (
            METHODS[name].share_of_time(policy, are_lps) if is_auto else 1
        )
        is_raced = not (is_auto and METHODS[name].races_itself)
        try:
            if is_auto and METHODS[name].is_for_ladder:
                check_within_reach(context, now + seconds)
                now = time.time()  # scouting also waited for the workers to start
            own = replace(context, options=METHODS[name].checked(name, {})) if is_auto else context
            fitting = _FITTING_SHARE * seconds if is_raced else seconds
            candidate = METHODS[name].load()(own, policy, now + fitting)
            if not isinstance(candidate, Policy):
                raise InputError(f"{name} must return a Policy, not {type(candidate).__name__}")
        except NothingToLearnError as reason:
            trial = Trial(part=name, kept=False, note=str(reason))
        except Exception as error:
            # Another package's method must not cost the user all that the others have learned.
            if not is_auto or METHODS.is_built_in(name):
                raise
            trial = Trial(part=name, kept=False, note=f"it failed: {error!r}")
        else:
            if is_raced:
                trial = _validate(context, name, policy, candidate, now + seconds, not is_auto)
            else:
                trial = Trial(part=name, kept=True, note="by its own trials")
            policy = candidate if trial.kept else policy
        context.report(trial)
    return policy


def _validate(
    context: TrainingContext,
    part: str,
    without: Policy,
    candidate: Policy,
    deadline: float,
    insist: bool,
) -> Trial:
    def is_clear(seconds: Floats) -> bool:
        gain = Gain.of(seconds)
        is_large = not insist and abs(gain.mean) > math.log(_PATIENCE) / 2
        return gain.pairs >= (4 if is_large else 8) and abs(gain.mean) > 6 * gain.error

    pair = [without, candidate]
    label = f"validating {part}"
    patience = math.inf if insist else _PATIENCE
    models = context.validate
    seconds = race(context, label, pair, models, deadline, patience=patience, enough=is_clear)
    if not len(seconds):
        return Trial(part=part, kept=insist, note="the budget left no time to measure it")
    gain = Gain.of(seconds)
    is_faster = gain.mean > max(_LEAST_GAIN, gain.error / 2)
    is_sure = gain.pairs >= min(_LEAST_PAIRS, len(models)) or gain.mean > math.log(_PATIENCE) / 2
    was_beaten = np.any(seconds.max(axis=1) >= patience * seconds.min(axis=1))
    note = f"runs were stopped at {_PATIENCE:g} times their rival's" if was_beaten else ""
    return Trial.of(part, insist or (is_faster and is_sure), gain, note)
