"""Time Resolvent through each interface, on small and large inputs, beside the stock solvers.

    python benchmarks/speed.py [SECTION ...] [--repeats N] [--seed S]

With no section, all of them run. Times are medians. Another seed gives other instances.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd
import pyomo.environ as pyo
import speed_limits
from stopwatch import medians, show, timed

import resolvent as rv
import resolvent.plugin
import resolvent_hydro as hydro
from resolvent.pipeline import warm_up

_STOCK_COMMAND = """import sys, highspy
highs = highspy.Highs(); highs.silent(); highs.setOptionValue("threads", 1)
highs.readModel(sys.argv[1]); highs.run()"""
_CAP_SECONDS = 20


@dataclass(frozen=True)
class Bench:
    scratch: Path
    repeats: int
    seed: int

    def problem(self, family, **options):
        return next(rv.generate(family, seed=self.seed, **options))

    def model_files(self):
        """A small and a large MILP, which the stock solvers prove at or near their root."""
        sizes = {"small": ("setcover", 0.2), "large": ("facility", 0.4)}
        for label, (family, scale) in sizes.items():
            path = self.scratch / f"{label}.mps"
            rv.write_problem(self.problem(family, scale=scale), path)
            yield label, path

    def hydro_inputs(self, days):
        valley = hydro.Valley.built_in()
        return valley, *hydro.synthetic_series(valley, days=days, seed=self.seed)


def commands(bench):
    """The command line, as whole processes; stock is a bare HiGHS script"""

    def process(*arguments):
        return partial(subprocess.run, list(map(str, arguments)), check=True, capture_output=True)

    command = partial(process, Path(sys.executable).with_name("resolvent"))
    for arguments in (["--help"], ["hydro", "schedule", "--help"], ["hydro", "schedule"]):
        show(" ".join(arguments), *medians(bench.repeats, command(*arguments)))
    for label, path in bench.model_files():
        ours = command("solve", path, "--solver", "highs")
        stock = process(sys.executable, "-c", _STOCK_COMMAND, path)
        show(f"solve, {label}", *medians(bench.repeats, ours, stock))
    folder = bench.scratch / "generated"
    for arguments in (["generate", "auction-lp", folder], ["compare", folder]):
        show(f"{arguments[0]}, ten small LPs", *medians(bench.repeats, command(*arguments)))


def files(bench):
    """Reading and writing"""
    _, prices, _ = bench.hydro_inputs(366)
    hours = pd.date_range("2023-01-01", "2025-12-31 23:00", freq="h", tz="UTC", name="time")
    years = pd.Series(prices.values[hours.day_of_year * 24 - 24 + hours.hour], hours, name="price")
    years.round(2).to_csv(bench.scratch / "prices.csv", date_format="%Y-%m-%dT%H:%MZ")
    hydro.shipped_policy().save(bench.scratch / "a.policy")
    chain = 20_000
    scopes = "".join(f"2 {v} {v + 1}\n" for v in range(chain))
    model = f"MARKOV {chain + 1} {'2 ' * (chain + 1)} {chain}\n{scopes}" + "4 .1 .2 .3 .4\n" * chain
    (bench.scratch / "a.uai").write_text(model)
    large = bench.problem("facility", size="transfer")
    for label, call, name in (
        ("write 80,000 nonzeros as MPS", partial(rv.write_problem, large), "a.mps"),
        ("read them", rv.as_problem, "a.mps"),
        ("read a UAI model of 20,000 factors", rv.as_problem, "a.uai"),
        ("read three years of hourly prices", hydro.read_prices, "prices.csv"),
        ("load the shipped policy", rv.Policy.load, "a.policy"),
    ):
        show(label, *medians(bench.repeats, partial(call, bench.scratch / name)))


def plugin(bench):
    """The Pyomo plug-in without a policy, beside Pyomo's own interfaces, to a gap of 1%"""
    for days in (1, 7):
        model = hydro.build_model(*bench.hydro_inputs(days))
        for solver, stock in (("highs", "highs"), ("scip", "scip_direct")):

            def solve(factory, model=model, **terms):
                interface = pyo.SolverFactory(factory, **terms)  # a new one remembers no model
                interface.config.rel_gap = 0.01
                interface.config.threads = 1
                interface.solve(model)

            pair = partial(solve, "resolvent", solver=solver), partial(solve, stock)
            show(f"{days}-day hydro model, {solver}", *medians(bench.repeats, *pair))


def policies(bench):
    """Python: each built-in policy, and a foreign one; geometric means"""
    for family, scale in (("auction", 0.4), ("auction", 1.0), ("grid", 0.6), ("grid", 1.0)):
        problems = list(rv.generate(family, bench.repeats, bench.seed, scale=scale))
        contenders = {name: {"policy": name} for name in rv.BUILT_IN}
        contenders["the hydro policy"] = {"policy": hydro.shipped_policy()}

        def seconds(terms, problems=problems):
            results = (rv.solve(p, "scip", time_limit=_CAP_SECONDS, **terms) for p in problems)
            return geometric_mean(result.seconds for result in results)

        stock = seconds({})
        for name, terms in contenders.items():
            show(f"{family} at {scale:g}, {name}", seconds(terms), stock)


def threads(bench):
    """Python: two threads, where "stock" is one thread on the same policy; geometric means"""
    for family, policy, options in (
        ("knapsack", None, {}),
        ("auction", None, {"scale": 0.8}),
        ("auction", "random", {"scale": 0.8}),  # a policy at its worst
        ("hydro", "no-learning", {"days": 7}),
    ):
        solve = partial(rv.solve, policy=policy, time_limit=_CAP_SECONDS)
        problems = rv.generate(family, 2 * bench.repeats, bench.seed, **options)
        pairs = [[solve(problem, threads=k).seconds for k in (2, 1)] for problem in problems]
        two, one = zip(*pairs, strict=True)
        note = f"slowest {max(two):.2f} s and {max(one):.2f} s"
        show(f"{family}, {policy or 'no policy'}", geometric_mean(two), geometric_mean(one), note)


def foreign(bench):
    """Python: the policy that `auto` trains in 60 s, on each other family; geometric means"""
    families = ("auction", "setcover", "indset", "knapsack", "grid")
    for own in families[:2]:
        past = rv.generate(own, 30, bench.seed, scale=0.6)
        policy = rv.train(past, budget=60, checkpoints=bench.scratch, progress=False)
        for family in (name for name in families if name != own):
            problems = rv.generate(family, bench.repeats, bench.seed + 1, scale=0.7)
            pairs = [[rv.solve(p, policy=one).seconds for one in (policy, None)] for p in problems]
            show(f"{own}'s on {family}", *map(geometric_mean, zip(*pairs, strict=True)))


def lp_methods(bench):
    """Python: each LP method, cold, beside HiGHS"""
    for label, lp in (("small", "auction-lp"), ("large", "facility")):
        solve = partial(rv.solve, rv.relax(bench.problem(lp)), "highs", time_limit=_CAP_SECONDS)
        for method in rv.LP_METHODS:
            pair = partial(solve, lp_method=method), solve
            show(f"{label}, {method}", *medians(bench.repeats, *pair))


def schedules(bench):
    """Python: the hydro app with the shipped policy, beside stock SCIP on the same model"""
    for days in (1, 7):
        plan = partial(hydro.schedule, *bench.hydro_inputs(days), time_limit=_CAP_SECONDS)
        show(f"{days}-day plan, the first time", timed(plan)[0])
        show(f"{days}-day plan", *medians(bench.repeats, plan, partial(plan, policy=None)))
    inputs = bench.hydro_inputs(14)
    show("rolling over 14 days", timed(hydro.roll, *inputs, days=14, checkpoints=bench.scratch)[0])


def training(bench):
    """Python: each method with a budget of 30 s, and then its policy beside stock SCIP"""
    for method in rv.METHODS:
        family = "auction-lp" if method.startswith(("flow", "basis")) else "auction"
        family = {"l2c": "grid", "multipliers": "tsp"}.get(method, family)
        *past, unseen = rv.generate(family, 21, bench.seed, scale=0.6)
        terms = {"checkpoints": bench.scratch, "progress": False}
        took, policy = timed(rv.train, past, method, 30, **terms)
        pair = partial(rv.solve, unseen, policy=policy), partial(rv.solve, unseen)
        show(method, *medians(bench.repeats, *pair), f"trained in {took:.0f} s")


def dashboard(bench):
    """The dashboard, in Chromium"""
    import speed_dashboard  # needs Playwright

    speed_dashboard.run(bench.scratch, bench.repeats)


SECTIONS = {
    section.__name__: section
    for section in (
        *(commands, files, speed_limits.overhead, speed_limits.memory, speed_limits.scaling),
        *(plugin, policies, threads, foreign, lp_methods, schedules, training, dashboard),
    )
}


def main():
    listed = "\n".join(f"  {name:<12}{section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listed, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=100)
    args = parser.parse_args()
    for name in set(args.sections) - SECTIONS.keys():
        parser.error(f"unknown section {name}; choose from {', '.join(SECTIONS)}")
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.sections or SECTIONS:
            print(f"{name}: {SECTIONS[name].__doc__}", flush=True)
            SECTIONS[name](Bench(Path(scratch), args.repeats, args.seed))


if __name__ == "__main__":
    main()
