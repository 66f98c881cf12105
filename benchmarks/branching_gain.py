"""What a policy's rule adds to its settings, what it costs at a node, and how it agrees.

python benchmarks/branching_gain.py DIR --policy FILE [--agreement]

The first file only warms up. --agreement times nothing, and compares with strong branching.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import gmean, ttest_1samp

import resolvent as rv
from resolvent.comparison.agreement import Agreement, measure_agreement


class Stopwatch:
    """Times a brancher's features and inference."""

    def __init__(self, brancher):
        self.brancher = brancher
        self.seconds = 0.0
        self.nodes = 0

    def score(self, node):
        began = time.perf_counter()
        scores = self.brancher.score(node)
        self.seconds += time.perf_counter() - began
        self.nodes += 1
        return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--policy", type=rv.Policy.load, required=True)
    parser.add_argument("--count", type=int)
    parser.add_argument("--time-limit", type=float, default=120.0)
    parser.add_argument("--agreement", action="store_true")
    args = parser.parse_args()

    first, *problems = map(rv.as_problem, sorted(args.folder.glob("*.mps")))
    policy = args.policy
    problems = problems[: args.count]
    if args.agreement:
        marks = (measure_agreement(problem, "scip", policy, 1e-4, 0) for problem in problems)
        print(Agreement.pooled([mark for mark in marks if mark]))
        return
    rv.solve(first, policy=policy, time_limit=5)
    watch = Stopwatch(policy.brancher)
    pair = replace(policy, brancher=None), replace(policy, brancher=watch)
    tuned, learned = np.array(
        [
            [rv.solve(p, None, one, time_limit=args.time_limit).seconds for one in pair]
            for p in problems
        ]
    ).T
    low, high = np.exp(ttest_1samp(np.log(tuned / learned), 0).confidence_interval())
    print(f"tuned {gmean(tuned):.3f} s, with the rule {gmean(learned):.3f} s")
    print(f"the rule adds {gmean(tuned / learned):.2f}x, 95%: {low:.2f} to {high:.2f}")
    print(f"features and inference: {1e3 * watch.seconds / max(watch.nodes, 1):.2f} ms a node")


if __name__ == "__main__":
    main()
