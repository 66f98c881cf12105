"""Time the hydro app on what an operator asks of it.

    python benchmarks/hydro_operation.py weeks PRICES INFLOWS --policy FILE --starts DAY ...
    python benchmarks/hydro_operation.py year PRICES INFLOWS

`weeks` plans the valley with every feature, from the volume on its target curve. Contenders take
turns on each week, on a model that is compiled once beforehand. The time for that is shown apart,
and is added to the slowest week. A stock solver is stopped once it has taken `--cap` times as long
as the policy, so a speed-up that involves such a run is a lower bound.
"""

import argparse
import tempfile
from statistics import geometric_mean

import numpy as np
import pandas as pd
from stopwatch import timed

import resolvent as rv
import resolvent_hydro as hydro
from resolvent.pipeline import warm_up
from resolvent_hydro.case import make_case
from resolvent_hydro.case.ends import end_of
from resolvent_hydro.model.compiling import compile_case


def weeks(args):
    valley = hydro.Valley.built_in("full")
    policy = rv.Policy.load(args.policy)
    inputs = valley, hydro.read_prices(args.prices), hydro.read_inflows(args.inflows)
    contenders = {"trained": (None, policy), "no-learning": (None, "no-learning")}
    contenders |= {f"stock {name}": (name, None) for name in ("scip", "highs") if args.cap}
    seconds = {label: [] for label in contenders}
    stopped = dict.fromkeys(contenders, 0)
    compiling = 0.0
    for start in args.starts:
        on_curve = end_of(valley.reservoirs[0], pd.Timestamp(start, tz=valley.timezone), 0.0).least
        day = {"start": start, "days": 7, "step": args.step}
        day["state"] = hydro.State(volume_hm3={valley.names[0]: on_curve})
        compiling = max(compiling, timed(compile_case, make_case(*inputs, **day))[0])
        for label, (solver, advice) in contenders.items():
            limit = args.cap * seconds["trained"][-1] if advice is None else args.time_limit
            terms = {"solver": solver, "policy": advice, "gap": args.gap, "time_limit": limit}
            took, plan = timed(hydro.schedule, *inputs, **day, **terms)
            seconds[label].append(min(took, limit))
            stopped[label] += plan.result.stop_reason == "time_limit"
            gap = np.inf if plan.result.gap is None else plan.result.gap
            print(f"{start} {label:<12}{took:6.2f} s  gap {gap:8.3%}")
    trained = geometric_mean(seconds["trained"])
    print(f"compiling, once: {compiling:.2f} s")
    for label, times in seconds.items():
        mean = geometric_mean(times)
        print(
            f"{label:<12} mean {mean:6.2f} s  slowest, compiling {max(times) + compiling:6.2f} s  "
            f"{mean / trained:5.2f}x the trained policy's time  stopped on {stopped[label]}"
        )


def year(args):
    valley = hydro.Valley.built_in()
    with tempfile.TemporaryDirectory() as folder:
        inputs = valley, args.prices, args.inflows, args.start
        took, plan = timed(hydro.roll, *inputs, days=365, checkpoints=folder)
    data = plan.data
    proven = sum(solve.status == "optimal" for solve in plan.solves)
    print(f"{took:.1f} s, {proven} of {len(plan.solves)} windows proven, EUR {plan.revenue:,.0f}")
    spilled = data["spill"].sum("time").to_series() * plan.case.step.total_seconds() / 1e6
    print(f"hm3 spilled: {spilled.round(1).to_dict()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    own = {run: commands.add_parser(run.__name__) for run in (weeks, year)}
    for run, command in own.items():
        command.set_defaults(run=run)
        for name in ("prices", "inflows"):
            command.add_argument(name)
    own[weeks].add_argument("--policy", required=True)
    own[weeks].add_argument("--starts", nargs="+", required=True)
    own[weeks].add_argument("--step")
    own[weeks].add_argument("--gap", type=float, default=1e-2)
    own[weeks].add_argument("--time-limit", type=float, default=120)
    own[weeks].add_argument("--cap", type=float, default=10, help="0 leaves the stock solvers out")
    own[year].add_argument("--start", default="2025-01-01")
    args = parser.parse_args()
    warm_up()
    args.run(args)


if __name__ == "__main__":
    main()
