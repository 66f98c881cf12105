"""Reports whose figures are given, not measured."""

import resolvent as rv


def run(instance, policy, seconds, **fields):
    usual = {
        "maximize": False,
        "solver": "scip",
        "status": "optimal",
        "stop_reason": "proven",
        "objective": 100.0,
        "bound": 100.0,
        "nodes": 1,
        "iterations": 10,
        "stages": {"solver": seconds},
        "trace": [(seconds / 4, None, 90.0), (seconds / 2, 110.0, 90.0), (seconds, 100.0, 100.0)],
        "unused": (),
    }
    return rv.Run(instance=instance, policy=policy, seconds=seconds, **usual | fields)


def report(*runs, **fields):
    terms = {"gap": 1e-4, "time_limit": None, "threads": 1, "seed": 0, "interrupted": False}
    return rv.Report(runs=runs, **terms | fields)


def timed(seconds_by_policy, **fields):
    """A run for each policy on the instances i0, i1 and so on."""
    return [
        run(f"i{k}", policy, seconds, **fields)
        for policy, own in seconds_by_policy.items()
        for k, seconds in enumerate(own)
    ]
