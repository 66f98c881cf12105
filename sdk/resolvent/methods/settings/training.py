"""`settings`: search the solver's allow-listed options."""

from dataclasses import replace
from typing import Any

from resolvent.policy.policy import Policy
from resolvent.solvers import get_backend
from resolvent.training.context import NothingToLearnError, TrainingContext
from resolvent.training.tuning import tune


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with the fastest settings that the search finds."""
    backend = get_backend(context.solve_options.solver)
    choices = backend.tunable
    if not choices:
        raise NothingToLearnError(f"{backend.name} has no settings to tune")

    def with_settings(values: dict[str, Any]) -> Policy:
        changed = {name: value for name, value in values.items() if value != choices[name][0]}
        return replace(base, settings=changed)

    tries = [dict(base.settings), *map(dict, backend.presets.values())]
    tuned = tune(context, base, choices, with_settings, tries, deadline, needs_solver=True)
    if tuned.settings == base.settings:
        raise NothingToLearnError("no settings were faster than the solver's own")
    return tuned
