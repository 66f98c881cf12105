"""`multipliers`: the steps to the bound of 200 cold ones, the share fixed, and the whole solve.

python benchmarks/learned_bounds.py DIR --policy FILE [--count N] [--solve SECONDS]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import resolvent as rv
from resolvent.bounding.bounder import ColdStart, filtered, recognise, rounded_up
from resolvent.bounding.lagrangian import ascend
from resolvent.presolve.standard import standard_form


def course(problem, relaxation, bounder):
    """The bound after each step, and the share of the binaries that the last one fixes."""
    start, pace = bounder.start(relaxation)
    bounds, multipliers = zip(*ascend(relaxation, start, bounder.steps, pace), strict=True)
    incumbent, _ = relaxation.guess(multipliers[-1], 20)
    left = filtered(problem, relaxation, relaxation.forced(multipliers[-1]), incumbent)
    return np.array(bounds), (left.lower == left.upper)[relaxation.columns].mean()


def compare_bounds(problems, bounders):
    rows = {name: [] for name in bounders}
    for problem in map(standard_form, problems):
        relaxation = recognise(problem)
        courses = {name: course(problem, relaxation, one) for name, one in bounders.items()}
        goal = courses["cold, 200"][0][-1]
        for name, (bounds, fixed) in courses.items():
            (reached,) = np.nonzero(rounded_up(problem, bounds) >= rounded_up(problem, goal))
            short = (goal - bounds[[0, -1]]) / abs(goal)
            rows[name].append((min(reached, default=1e9), *short, fixed))
    for name, row in rows.items():
        steps, first, last, fixed = np.array(row).T
        median = f"{np.median(steps):.0f}" if np.median(steps) <= 200 else "never"
        print(
            f"{name:12} reaches it on {(steps < 1e9).sum()} of {len(steps)}, median step {median}; "
            f"short by {first.mean():.4%} at first and {last.mean():.4%} at last; "
            f"fixes {fixed.mean():.1%}"
        )


def compare_solves(problems, policies, limit):
    for solver, policy in policies.values():
        rv.solve(problems[0], solver, policy, time_limit=0.3)  # warms up
    runs = [[rv.solve(p, *pair, time_limit=limit) for pair in policies.values()] for p in problems]
    for name, results in zip(policies, zip(*runs, strict=True), strict=True):
        proven = sum(result.status == "optimal" for result in results)
        print(f"{name:12} {gmean([r.seconds for r in results]):.3f} s, {proven} proven")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--policy", type=rv.Policy.load, required=True)
    parser.add_argument("--count", type=int)
    parser.add_argument("--solve", type=float, help="time whole solves, each to this limit")
    args = parser.parse_args()

    problems = list(map(rv.as_problem, sorted(args.folder.glob("*.mps"))[: args.count]))
    learned = args.policy.bounder
    if args.solve:
        cold = replace(args.policy, bounder=ColdStart(200))
        ours = {"cold, 200": ("scip", cold), "learned": ("scip", args.policy)}
        stock = {f"stock {solver}": (solver, None) for solver in rv.SOLVERS}
        compare_solves(problems, stock | ours, args.solve)
    else:
        plain = replace(learned, weights=np.zeros_like(learned.weights))
        cold = {f"cold, {steps}": ColdStart(steps) for steps in (200, learned.steps)}
        compare_bounds(problems, cold | {"plain start": plain, "learned": learned})


if __name__ == "__main__":
    main()
