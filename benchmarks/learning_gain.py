"""Where the speed comes from: one more ingredient in each row, on the same hydro cases.

    python benchmarks/learning_gain.py DIR                 the hydro app
    python benchmarks/learning_gain.py DIR --policy FILE   the SDK on the MPS files

DIR holds NAME.mps, cases/NAME.toml and cases/cases.csv (name, start, end, prices, inflows). The
clock covers reading or building the model. Contenders take turns on each case, so that they meet
the same machine; the first case only warms up.
"""

import argparse
import csv
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean, median

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.solving.budget import shipped_policy

read_prices = cache(hydro.read_prices)
read_inflows = cache(hydro.read_inflows)


def schedule(folder, case):
    valley = hydro.Valley.load(folder / "cases" / f"{case['name']}.toml")
    inputs = valley, read_prices(case["prices"]), read_inflows(case["inflows"])
    return lambda policy: (
        hydro.schedule(*inputs, case["start"], end=case["end"], policy=policy).result
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--policy", type=rv.Policy.load)
    parser.add_argument("--repeats", type=int, default=3, help="the median of these counts")
    args = parser.parse_args()

    learned = args.policy or shipped_policy()
    plain = rv.as_policy("no-learning")
    contenders = {} if args.policy else {"stock SCIP on operating ranges": None}
    contenders |= {
        "no-learning": plain,
        "learned, but for the network": replace(learned, conditioner=plain.conditioner),
        "learned": learned,
    }
    with (args.folder / "cases" / "cases.csv").open(newline="") as file:
        cases = list(csv.DictReader(file))
    seconds = {label: [] for label in contenders}
    for case in cases:
        on_file = partial(rv.solve, args.folder / f"{case['name']}.mps", None)
        solve = on_file if args.policy else schedule(args.folder, case)
        runs = {label: [] for label in contenders}
        for _ in range(args.repeats):
            for label, policy in contenders.items():
                if sum(runs[label]) < 1:  # a long run needs no repeat
                    began = time.perf_counter()
                    if solve(policy).status != "optimal":
                        raise SystemExit(f"{label} did not prove {case['name']}")
                    runs[label].append(time.perf_counter() - began)
        for label, times in runs.items():
            seconds[label].append(median(times))

    control = geometric_mean(seconds["no-learning"][1:])
    for label, times in seconds.items():
        mean = geometric_mean(times[1:])
        print(f"{label:<32}{mean:7.3f} s{control / mean:7.2f}x no-learning")


if __name__ == "__main__":
    main()
