"""What a learned LP start saves, beside a cold start and the controls that learn nothing.

    python benchmarks/lp_starts.py flows DIR --policy FILE [--policy FILE ...]
    python benchmarks/lp_starts.py basis DIR --policy FILE --borrow MODEL
    python benchmarks/lp_starts.py answers CSV

Models are relaxed and read before the clock starts; prediction is on it. Contenders take turns on
each model, and the first model only warms up. CSV has the columns file, status and objective.
"""

import argparse
import csv
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, geometric_mean, median

import numpy as np

import resolvent as rv
from resolvent.engine.record import Record
from resolvent.io.sources import model_files
from resolvent.io.to_highs import to_highs
from resolvent.lp.root import solve_root
from resolvent.presolve.standard import standard_form


def stock(problem, basis=None, **options):
    """HiGHS with nothing of ours around it, and the seconds of its run alone."""
    highs = to_highs(problem)
    for name, value in options.items():
        highs.setOptionValue(name, value)
    began = time.perf_counter()
    if basis is not None:
        highs.setBasis(basis)
    highs.run()
    return highs, time.perf_counter() - began


def ipx(problem, **options):
    return stock(problem, solver="ipx", **options)[0].getInfo().ipm_iteration_count


@dataclass
class Fixed:
    start: rv.WarmStart

    def predict(self, problem):
        return self.start


class Constant:
    """Every value and every dual at its mean over the optimum of one model."""

    def __init__(self, problem):
        solution = stock(standard_form(problem))[0].getSolution()
        self.value = fmean(solution.col_value)
        self.dual = fmean(solution.row_dual)

    def predict(self, problem):
        m, n = problem.shape
        return rv.WarmStart(point=np.full(n, self.value), duals=np.full(m, self.dual))


def untrained(policy):
    """It corrects nothing, so this is the probe's PDHG steps alone."""
    flow = policy.lp_start
    weights = flow.kind(*flow.sizes.tolist()).weights()
    return rv.Policy(name="untrained", lp_start=replace(flow, weights=weights))


def violation(problem, estimate):
    """The mean over the rows, each scaled by its bound if that is above one."""
    activity = problem.matrix @ np.fromiter(estimate.values.values(), float)
    nearest = np.clip(activity, problem.row_lower, problem.row_upper)
    return np.mean(abs(activity - nearest) / np.maximum(1.0, abs(nearest)))


def flows(args):
    first, *problems = map(rv.relax, model_files(args.folder))
    constant = rv.Policy(name="constant", lp_start=Constant(first))
    policies = args.policy + ([untrained(args.policy[0]), constant] if args.controls else [])
    optima = [stock(problem)[0].getObjectiveValue() for problem in problems]
    counts = map(ipx, problems)
    print(f"{len(problems)} LPs; HiGHS's interior point takes {fmean(counts):.1f} iterations\n")
    for policy in policies:
        rv.estimate(first, policy)
        estimates = [rv.estimate(problem, policy) for problem in problems]
        gap = fmean(abs(e.objective / best - 1) for e, best in zip(estimates, optima, strict=True))
        print(
            f"{policy.name:<12}objective gap {gap:.4%}, "
            f"violation {fmean(map(violation, problems, estimates)):.1e}, "
            f"{1000 * median(e.seconds for e in estimates):.1f} ms"
        )
    for method in args.method or ["ipm", "admm"]:
        report = rv.compare(problems, policies, gap=args.gap, lp_method=method, progress=False)
        print(f"\n{method:<12}iterations  saved  median      ms  speed-up  to cold  to simplex")
        cold, *warm = report.summaries
        for s in (cold, *warm):
            runs = [run for run in report.runs if run.policy == s.policy]
            restarts, capped = (sum(to in r.fallbacks for r in runs) for to in ("cold", "simplex"))
            print(
                f"{'cold' if s is cold else s.policy:<12}{s.iterations:10.1f}"
                f"{1 - s.iterations / cold.iterations:7.0%}{median(r.iterations for r in runs):8g}"
                f"{1000 * s.seconds:8.1f}{s.speed_up:9.2f}x{restarts:9}{capped:12}"
            )
        if report.disagreements or any(s.proven < s.instances for s in report.summaries):
            raise SystemExit(f"{method} left an LP unproven, or objectives disagree")


def basis(args):
    problems = list(map(rv.relax, model_files(args.folder)))
    lender = rv.relax(args.borrow)
    lp, root = solve_root(Record(lender, standard_form(lender), 0, np.inf, 0), None)
    borrowed = rv.Policy(lp_start=Fixed(rv.WarmStart(lp.statuses(root))))
    stock_basis = stock(lender)[0].getBasis()

    def by_highs(problem, basis=None):
        highs, seconds = stock(problem, basis)
        return seconds, highs.getInfo().simplex_iteration_count, highs.getObjectiveValue()

    def by_us(problem, policy=None):
        method = None if policy else "simplex"  # with an LP start, that is the default
        result = rv.solve(problem, policy=policy, gap=0, lp_method=method)
        if result.status != "optimal":
            raise SystemExit(f"{problem.name} is not proven")
        return result.seconds, result.iterations, result.objective

    contenders = {
        "HiGHS, cold": by_highs,
        "HiGHS, borrowed basis": lambda problem: by_highs(problem, stock_basis),
        "ours, cold": by_us,
        "ours, borrowed basis": lambda problem: by_us(problem, borrowed),
        "ours, learned": lambda problem: by_us(problem, args.policy),
    }
    runs = np.array([[solve(problem) for solve in contenders.values()] for problem in problems])[1:]
    seconds, iterations, objectives = runs.T
    print(f"{len(runs)} LPs; objectives agree to {abs(objectives / objectives[0] - 1).max():.0e}")
    for label, times, counts in zip(contenders, seconds, iterations, strict=True):
        ratios = seconds[0] / times
        print(
            f"{label:<24}{1000 * geometric_mean(times):7.1f} ms{geometric_mean(ratios):7.2f}x, "
            f"worst {ratios.min():.2f}x, {counts.mean():.0f} iterations"
        )


def answers(args):
    with args.csv.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith(".mps")]
    for row in rows:
        problem = rv.as_problem(args.csv.parent / row["file"])
        if problem.is_lp:
            result = rv.solve(problem, lp_method="ipm")
            line = ""
            if row["objective"]:
                error = abs(result.objective / float(row["objective"]) - 1)
                line = f"error {error:.0e}, {result.iterations} iterations, HiGHS {ipx(problem)} "
                line += f"({ipx(problem, presolve='off')} without presolve), "
            agrees = "" if result.status == row["status"] else " WRONG"
            print(f"{row['file']:<20}{result.status}{agrees}: {line}by {[*result.stages][-1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (flows, basis, answers)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
        command.add_argument("csv" if run is answers else "folder", type=Path)
    parsers[flows].add_argument("--policy", type=rv.Policy.load, action="append", required=True)
    parsers[flows].add_argument("--method", choices=rv.LP_METHODS, action="append")
    parsers[flows].add_argument("--gap", type=float, default=1e-4)
    parsers[flows].add_argument("--no-controls", dest="controls", action="store_false")
    parsers[basis].add_argument("--policy", type=rv.Policy.load, required=True)
    parsers[basis].add_argument("--borrow", type=Path, required=True)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
