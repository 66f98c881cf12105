"""`settings`: search the solver's allow-listed options."""

from dataclasses import replace
from typing import Any

from resolvent.backends import get_backend
from resolvent.learning.tuning import tune
from resolvent.learning.workshop import NothingToLearnError, Workshop
from resolvent.policy.allowed import CHOICES
from resolvent.policy.policy import Policy

# Defaults guard against every kind of hard model. On a known family, less of each often pays.
# These are changes to the back end's `lean` settings.
_QUICK = {"heuristics/emphasis": "fast", "lp/pricing": "d"}
_ROOT_CUTS = _QUICK | {"separating/emphasis": "default", "separating/maxrounds": 0}
_SPARSE_CUTS = _ROOT_CUTS | {"separating/aggregation/freq": -1, "separating/gomory/freq": -1}
_FIRST_TRIES: dict[str, list[dict[str, Any]]] = {
    "scip": [
        _QUICK,
        _SPARSE_CUTS | {"separating/oddcycle/freq": 0, "separating/zerohalf/freq": -1},
        _SPARSE_CUTS,
        _ROOT_CUTS | {"separating/emphasis": "fast"},
        {},
        {"heuristics/emphasis": "default", "presolving/emphasis": "default"},
    ],
    "highs": [{}, {"mip_pscost_minreliable": 0, "mip_allow_cut_separation_at_nodes": False}],
}


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    solver = workshop.terms.solver
    choices = CHOICES[solver]

    def with_settings(values: dict[str, Any]) -> Policy:
        changed = {name: value for name, value in values.items() if value != choices[name][0]}
        return replace(base, settings=changed)

    tries = [{**get_backend(solver).lean, **changes} for changes in _FIRST_TRIES[solver]]
    tuned = tune(workshop, base, choices, with_settings, tries, deadline, needs_solver=True)
    if tuned.settings == base.settings:
        raise NothingToLearnError("no settings were faster than the solver's own")
    return tuned
