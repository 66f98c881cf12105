"""Write unit-commitment days with perturbed demand as MPS files, to train on and to test on.

    python benchmarks/unit_commitment_days.py DAYS OUT [--train N] [--test N]

DAYS holds Power Grid Lib's JSON files. Every third day goes to OUT/test and the others to
OUT/train, so no day is in both.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

import resolvent as rv

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from unit_commitment import perturbed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("days", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--train", type=int, default=5, help="instances of each training day")
    parser.add_argument("--test", type=int, default=3, help="instances of each test day")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for number, path in enumerate(sorted(args.days.glob("*.json"))):
        part = "test" if number % 3 == 2 else "train"
        (args.out / part).mkdir(parents=True, exist_ok=True)
        day = json.loads(path.read_text())
        rng = np.random.default_rng([args.seed, number])
        for k, problem in enumerate(perturbed(day, getattr(args, part), rng)):
            rv.write_problem(problem, args.out / part / f"{path.stem}_{k:02d}.mps")
        print(f"{path.stem}: {part}", flush=True)


if __name__ == "__main__":
    main()
