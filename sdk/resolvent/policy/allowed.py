"""The solver settings that a policy may hold. None is a tolerance, a limit or a path.

`train` searches these same choices. The first of each is the solver's default.
"""

from collections.abc import Mapping

from resolvent.backends.protocol import Setting
from resolvent.errors import InputError

_EMPHASIS = ("default", "fast", "off", "aggressive")

CHOICES: Mapping[str, Mapping[str, tuple[Setting, ...]]] = {
    "scip": {
        "presolving/emphasis": _EMPHASIS[:3],
        "heuristics/emphasis": _EMPHASIS,
        "separating/emphasis": _EMPHASIS,
        "presolving/maxrestarts": (-1, 0),
        "separating/maxrounds": (-1, 0),
        "separating/maxroundsroot": (-1, 3, 10),
        "separating/aggregation/freq": (10, -1),
        "separating/gomory/freq": (10, -1),
        "separating/zerohalf/freq": (10, -1),
        "separating/oddcycle/freq": (-1, 0, 10),
        "propagating/probing/maxprerounds": (-1, 0),
        "nodeselection/dfs/stdpriority": (0, 1_000_000),
        "conflict/enable": (True, False),
        "misc/usesymmetry": (7, 0),
        "lp/pricing": ("l", "q", "d"),
        "branching/relpscost/maxreliable": (5.0, 1.0, 0.0),
        "branching/relpscost/sbiterquot": (0.5, 0.05),
        "branching/relpscost/sbiterofs": (100000, 1000, 0),
        "branching/relpscost/initcand": (100, 10),
    },
    "highs": {
        "presolve": ("choose", "off"),
        "mip_allow_restart": (True, False),
        "mip_detect_symmetry": (True, False),
        "mip_heuristic_effort": (0.05, 0.0, 0.3),
        "mip_heuristic_run_feasibility_jump": (True, False),
        "mip_heuristic_run_rins": (True, False),
        "mip_heuristic_run_rens": (True, False),
        "mip_heuristic_run_root_reduced_cost": (True, False),
        "mip_allow_cut_separation_at_nodes": (True, False),
        "mip_pscost_minreliable": (8, 2, 0),
        "mip_pool_soft_limit": (10000, 100, 1),
        "mip_lp_age_limit": (10, 2),
    },
}


def check_settings(solver: str | None, settings: Mapping[str, Setting]) -> None:
    if solver is not None and solver not in CHOICES:
        raise InputError(f"unknown solver {solver!r}; choose from {', '.join(CHOICES)}")
    for name, value in settings.items():
        if solver is None:
            raise InputError("a policy with settings must name its solver")
        if name not in CHOICES[solver]:
            raise InputError(f"a policy may not set {name!r} on {solver}")
        if value not in CHOICES[solver][name]:
            raise InputError(f"a policy may set {name!r} to {CHOICES[solver][name]}, not {value!r}")
