"""Top-1 agreement of several policies with strong branching, all on the same nodes.

python benchmarks/top_1.py DIR FILE [FILE ...]

As in Gasse et al. (2019), the nodes are a random twentieth of pseudocost trees. These run on the
first policy's settings. Intervals are from resampling whole instances.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

import resolvent as rv

CHANCE = 0.05
MOST_NODES = 15  # of one instance


class Examiner:
    def __init__(self, branchers):
        self.branchers = branchers
        self.marks = []

    def score(self, node):
        if len(node.values) > 1 and node.rng.random() < CHANCE:
            choices = [brancher.score(node).argmax() for brancher in self.branchers]
            strong = rv.BUILT_IN["strong"].brancher.score(node)
            self.marks.append(strong[choices] >= strong.max() - 1e-9)
        return rv.BUILT_IN["pseudocost"].brancher.score(node)


def examine(path, seed, policies):
    """The hits of each policy, and then the number of nodes."""
    examiner = Examiner([policy.brancher for policy in policies])
    rv.solve(
        path,
        policy=replace(policies[0], brancher=examiner, branching=rv.Branching(), history=None),
        seed=seed,
        stop=lambda: len(examiner.marks) >= MOST_NODES,
    )
    marks = np.reshape(examiner.marks, (-1, len(policies)))
    return *marks.sum(axis=0), len(marks)


def share(hits, nodes):
    low, high = bootstrap(
        (hits, nodes), lambda a, b: a.sum() / b.sum(), paired=True, vectorized=False, rng=0
    ).confidence_interval
    return f"{hits.sum() / nodes.sum():6.1%} ({low:.1%} to {high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("policies", nargs="+", type=rv.as_policy)
    parser.add_argument("--count", type=int)
    args = parser.parse_args()

    paths = sorted(args.folder.glob("*.mps"))[: args.count]
    *hits, nodes = np.array([examine(p, k, args.policies) for k, p in enumerate(paths)]).T
    print(f"{nodes.sum():.0f} nodes of {len(paths)} instances")
    for k, policy in enumerate(args.policies):
        lead = f"; over the first: {share(hits[k] - hits[0], nodes)}" if k else ""
        print(f"{policy.name:24}{share(hits[k], nodes)}{lead}")


if __name__ == "__main__":
    main()
