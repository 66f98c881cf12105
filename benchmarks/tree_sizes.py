"""Nodes and seconds of branching policies, all on the first one's settings and node order.

python benchmarks/tree_sizes.py DIR FILE [FILE ...] [--also random tuned ...] [--pair A B ...]

FILE:50 plans with 50 simulations over the learned dynamics, and FILE:50x through exact LPs.
With --workers the solves run side by side, so read only the nodes.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean, ttest_1samp

import resolvent as rv

CONTROLS = ("stock", "tuned", "random", "pseudocost", "strong", "untrained")


def contender(name, first):
    if name == "stock":
        return None
    if name == "untrained":
        fresh = first.brancher.kind(*first.brancher.sizes.tolist()).weights()
        return replace(first, brancher=replace(first.brancher, weights=fresh))
    if name in CONTROLS:
        return replace(first, brancher=None if name == "tuned" else rv.as_policy(name).brancher)
    file, _, planning = name.partition(":")
    policy = rv.Policy.load(file)
    effort = {"simulations": int(planning.rstrip("x") or 0), "exact": planning.endswith("x")}
    return replace(
        first, brancher=policy.brancher, branching=policy.branching.model_copy(update=effort)
    )


def heat(policies, limits, path):
    problem = rv.as_problem(path)
    results = [rv.solve(problem, policy=policy, **limits) for policy in policies]
    return [(max(1, r.nodes), r.seconds, r.status == "optimal") for r in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--also", nargs="*", choices=CONTROLS, default=[])
    parser.add_argument("--pair", nargs=2, action="append", default=[], help="A's trees over B's")
    parser.add_argument("--count", type=int)
    parser.add_argument("--gap", type=float, default=1e-4)
    parser.add_argument("--time-limit", type=float, default=120.0)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()

    names = args.files + args.also
    first = rv.Policy.load(args.files[0].partition(":")[0])
    first = replace(first, history=None)  # so that a rule is used on other families too
    policies = [contender(name, first) for name in names]
    paths = sorted(args.folder.glob("*.mps"))[: args.count]
    task = partial(heat, policies, {"gap": args.gap, "time_limit": args.time_limit})
    if args.workers:
        with rv.Pool(args.workers) as pool:
            rows = [row for _, row in pool.each(task, paths)]
    else:
        heat(policies, {"time_limit": 0.3}, paths[0])  # warms up
        rows = list(map(task, paths))
    nodes, seconds, proven = np.array(rows).T
    for k, name in enumerate(names):
        means = f"{gmean(nodes[k]):8.1f} nodes {gmean(seconds[k]):7.3f} s"
        print(f"{name:32} {means}  {proven[k].sum():.0f} of {len(rows)} proven")
    for a, b in args.pair:
        logs = np.log(nodes[names.index(a)] / nodes[names.index(b)])
        low, high = np.exp(ttest_1samp(logs, 0).confidence_interval())
        print(f"{a} over {b}: {np.exp(logs.mean()):.3f} of the nodes, 95%: {low:.3f} to {high:.3f}")


if __name__ == "__main__":
    main()
