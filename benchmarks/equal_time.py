"""The objective of policies after the same time as stock SCIP, on models that it does not prove.

python benchmarks/equal_time.py DIR POLICY [POLICY ...] [--seconds 10] [--count 30]
"""

import argparse
from pathlib import Path

import numpy as np

import resolvent as rv


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("policies", nargs="+", type=rv.as_policy)
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--count", type=int, default=30)
    args = parser.parse_args()

    paths = sorted(args.folder.glob("*.mps"))
    leads = []
    for policy in args.policies:
        rv.solve(paths[0], policy=policy, time_limit=1)  # warms up
    for problem in map(rv.as_problem, paths):
        stock = rv.solve(problem, time_limit=args.seconds)
        if stock.status == "optimal":
            print(f"{problem.name}: left out, as stock SCIP proves it", flush=True)
            continue
        results = [
            stock,
            *(rv.solve(problem, "scip", p, 1e-4, args.seconds) for p in args.policies),
        ]
        sign = 1 if problem.maximize else -1
        values = np.array([-np.inf if r.objective is None else sign * r.objective for r in results])
        leads.append(values[1:] - values[0])
        print(f"{problem.name}: {stock.objective}, ahead by {leads[-1].round(3)}", flush=True)
        if len(leads) == args.count:
            break
    for policy, lead in zip(args.policies, np.transpose(leads), strict=True):
        print(
            f"{policy.name}: at least as good on {(lead > -1e-6).sum()} of {len(lead)}, "
            f"better on {(lead > 1e-6).sum()}; median lead {np.median(lead):.3f}"
        )


if __name__ == "__main__":
    main()
