"""Count wrong answers on small badly scaled models, against enumeration in rational arithmetic.

    python benchmarks/exactness.py [--count N] [--seed S]

An answer is wrong if it calls a feasible model infeasible, falls short of the exact optimum, or is
a point that fails Resolvent's check. The bare solvers run through their own bindings, at gap 0.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import highspy
import numpy as np
import pyscipopt

import resolvent as rv
from resolvent.verdict import Check

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from exact import FAMILIES, exact_optimum


def bare_scip(problem, path):
    model = pyscipopt.Model()
    model.hideOutput()
    model.readProblem(path)
    model.setParam("limits/time", 5)
    model.optimize()
    values = {v.name: model.getVal(v) for v in model.getVars()} if model.getNSols() else None
    return model.getStatus(), values and [values[name] for name in problem.names]


def bare_highs(problem, path):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.readModel(path)
    highs.run()
    return highs.modelStatusToString(highs.getModelStatus()).lower(), highs.getSolution().col_value


def ours(solver):
    def solve(problem, path):
        result = rv.solve(problem, solver, gap=0)
        return result.status, [*result.values.values()]

    return solve


def judge(problem, optimum, status, values):
    if status == "infeasible":
        return "right" if optimum is None else "wrong"
    if status != "optimal":
        return "no verdict"
    check = Check(problem)
    point = check.rounded(np.array(values))
    if not check.passes(point):
        return "wrong"
    if optimum is None:
        return "right"
    shortfall = (problem.objective(point) - optimum) * (-1 if problem.maximize else 1)
    allowed = 1e-6 * min(1.0, abs(problem.cost).max()) + check.objective_round_off(point)
    return "right" if shortfall <= allowed else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=10_000)
    args = parser.parse_args()
    contenders = {"bare SCIP": bare_scip, "bare HiGHS": bare_highs}
    contenders |= {f"ours on {solver}": ours(solver) for solver in ("scip", "highs")}
    for family in FAMILIES:
        counts = {name: Counter() for name in contenders}
        for problem in map(family, range(args.seed, args.seed + args.count)):
            optimum = exact_optimum(problem)
            with tempfile.TemporaryDirectory() as folder:
                rv.write_problem(problem, path := f"{folder}/model.mps")
                for name, solve in contenders.items():
                    counts[name][judge(problem, optimum, *solve(problem, path))] += 1
        for name, count in counts.items():
            print(f"{family.__name__:<12} {name:<14} {dict(count)}", flush=True)


if __name__ == "__main__":
    main()
