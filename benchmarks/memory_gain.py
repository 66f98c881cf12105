"""What a memory gains over the best fixed preset, and what each of its parts adds.

    python benchmarks/memory_gain.py DAYS [--last N] [--time-limit T]

A memory meets the folder's models in order. On the last N, it is timed beside every preset of both
solvers, and beside its own strategy with one part left out. The control is the preset that is
fastest on those very days. Reading is on every clock.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from stopwatch import timed

import resolvent as rv
from resolvent.io.sources import model_files
from resolvent.memory.folder import Folder
from resolvent.memory.selection import leader_of
from resolvent.memory.strategy import Strategy
from resolvent.pipeline import warm_up

SOLVERS = ["scip", "highs"]
HEATS = 3  # days on which every preset runs; the best two run on all
HOPELESS = 2.5  # times the fastest preset's time on that day
WITHOUT = {
    "points": {"points": "off", "heuristics": True},
    "pseudocosts": {"pseudocosts": False},
    "lazy_rows": {"lazy_rows": False},
    "path_cuts": {"path_cuts": False},
    "basis": {"basis": False},
}


def seconds(path, limit, **advice):
    return timed(rv.solve, path, time_limit=limit, **advice)[0]


def best_preset(paths, limit, own):
    """Its name and its mean time. `own` is the memory's preset, with its variations."""
    presets = [Strategy(name, preset) for name in SOLVERS for preset in rv.SOLVERS[name].presets]
    policies = {s: s.applied_to(rv.Policy(), None) for s in dict.fromkeys([own, *presets])}
    times = {preset: [] for preset in policies}
    for day, path in enumerate(paths):
        ranked = sorted(times, key=lambda preset: statistics.geometric_mean(times[preset] or [1]))
        times = {preset: times[preset] for preset in (ranked[:2] if day == HEATS else ranked)}
        cap = limit
        for preset, own_times in times.items():
            own_times.append(seconds(path, cap, policy=policies[preset]))
            cap = min(cap, HOPELESS * own_times[-1]) if day < HEATS else limit
    means = {preset: statistics.geometric_mean(own_times) for preset, own_times in times.items()}
    return min(means.items(), key=lambda pair: pair[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("days", type=Path)
    parser.add_argument("--last", type=int, default=10)
    parser.add_argument("--time-limit", type=float, default=120.0)
    args = parser.parse_args()
    paths, limit = model_files(args.days), args.time_limit
    last = paths[-args.last :]
    warm_up()
    with tempfile.TemporaryDirectory() as memory:
        for path in paths[: -args.last]:
            seconds(path, limit, memory=memory)
        folder = Folder(Path(memory), None)
        (family,) = folder.families()
        leader, known = leader_of(family.ledger.solves, SOLVERS), folder.experience(family)
        ours = statistics.geometric_mean(seconds(path, limit, memory=memory) for path in last)

    def frozen(strategy):
        policy = strategy.applied_to(rv.Policy(), known)
        return statistics.geometric_mean(seconds(path, limit, policy=policy) for path in last)

    preset, control = best_preset(last, limit, Strategy(*leader[:3]))
    print(f"{args.days.name}: {ours:.3f} s with a memory that uses {leader}")
    print(f"  {control / ours:.2f}x the best preset, {preset}, which takes {control:.3f} s")
    whole = frozen(leader)
    for part in filter(WITHOUT.__contains__, leader.parts()):
        print(f"  {part} adds {frozen(leader._replace(**WITHOUT[part])) / whole:.2f}x")
    if leader.blocks:
        policy = leader.applied_to(rv.Policy(), known.empty())
        cold = statistics.geometric_mean(seconds(path, limit, policy=policy) for path in last)
        print(f"  blocks adds {control / cold:.2f}x, and remembering them {cold / whole:.2f}x")


if __name__ == "__main__":
    main()
