"""`gmi-strong`: its answers on published MILPs, and its trees with propagation on and off.

python benchmarks/split_trees.py answers answers.csv
python benchmarks/split_trees.py trees DIR --policy FILE [--depths 0 3 1000] [--count N]

The policy gives the settings. Depth 0 is strong branching on single variables.
"""

import argparse
import csv
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import gmean, ttest_1samp

import resolvent as rv
from resolvent.methods.gmi.brancher import GmiStrong

NO_PROPAGATION = {"propagating/maxrounds": 0, "propagating/maxroundsroot": 0}


def answers(args):
    with args.path.open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("mip/")]
    for row in rows:
        result = rv.solve(args.path.parent / row["file"], policy="gmi-strong", gap=0)
        is_right = result.status == row["status"] and not result.unused
        if row["objective"]:
            is_right &= math.isclose(result.objective, float(row["objective"]), rel_tol=1e-6)
        print(f"{row['file']:24}{result.nodes:7} nodes  {'right' if is_right else 'WRONG'}")


def trees(args):
    problems = list(map(rv.as_problem, sorted(args.path.glob("*.mps"))[: args.count]))
    policies = [replace(args.policy, brancher=GmiStrong(depth)) for depth in args.depths]
    for label, options in (("on", {}), ("off", NO_PROPAGATION)):
        runs = [[rv.solve(p, policy=one, options=options) for p in problems] for one in policies]
        nodes = np.array([[max(1, result.nodes) for result in results] for results in runs])
        for k, depth in enumerate(args.depths):
            line = f"propagation {label:3} depth {depth:4}: {gmean(nodes[k]):6.1f} nodes"
            line += f" {gmean([result.seconds for result in runs[k]]):6.2f} s"
            if k:
                low, high = np.exp(
                    ttest_1samp(np.log(nodes[k] / nodes[0]), 0).confidence_interval()
                )
                line += f", {gmean(nodes[k] / nodes[0]):.2f} of the first ({low:.2f} to {high:.2f})"
            print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=("answers", "trees"))
    parser.add_argument("path", type=Path)
    parser.add_argument("--policy", type=rv.as_policy, default=rv.Policy())
    parser.add_argument("--depths", type=int, nargs="+", default=[0, 3, 1000])
    parser.add_argument("--count", type=int)
    arguments = parser.parse_args()
    {"answers": answers, "trees": trees}[arguments.task](arguments)
