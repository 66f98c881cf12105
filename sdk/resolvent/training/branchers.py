"""Tuning how far down a brancher is used, and how many LPs it may ask for."""

from dataclasses import replace
from typing import Any

from resolvent.policy.policy import Policy
from resolvent.solvers import get_backend
from resolvent.training.context import NothingToLearnError, TrainingContext
from resolvent.training.tuning import Choices, tune

DEPTHS: Choices = {"depth": (None, 4, 8, 16)}


def tune_branching(
    context: TrainingContext,
    base: Policy,
    options: Choices,
    deadline: float,
    *tries: dict[str, Any],
) -> Policy:
    """Search the brancher's options together with the settings that it bears on."""
    backend = get_backend(context.solve_options.solver)
    allowed = backend.tunable
    present = {
        name: base.settings.get(name, allowed[name][0]) for name in backend.tuned_with_brancher
    }
    choices = {name: tuple(dict.fromkeys((present[name], *allowed[name]))) for name in present}

    def build(values: dict[str, Any]) -> Policy:
        settings = {**base.settings, **{name: values[name] for name in present}}
        return replace(
            base,
            settings={name: value for name, value in settings.items() if value != allowed[name][0]},
            branching=base.branching.model_copy(update={name: values[name] for name in options}),
        )

    try:
        return tune(context, base, {**options, **choices}, build, [{}, *tries], deadline)
    except NothingToLearnError:
        return base
