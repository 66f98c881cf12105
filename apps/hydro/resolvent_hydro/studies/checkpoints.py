"""The finished windows of a rolling horizon, on disk."""

import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.checkpoints import Store, digest
from resolvent.storage import PathLike
from resolvent_hydro.case import HEAD_TOLERANCE, Case
from resolvent_hydro.plan.gaps import PlanResult
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.solving.budget import SolveBudget

_VERSION = 1
_FIGURES = (
    "status",
    "stop_reason",
    "solver",
    "objective",
    "bound",
    "seconds",
    "nodes",
    "iterations",
    "added_eur",
)


@dataclass(frozen=True)
class Piece:
    """The steps of a window that are carried out, and its result less its water's worth."""

    quantities: dict[str, Floats]
    result: rv.Result

    @classmethod
    def of(cls, plan: Plan, steps: int) -> Self:
        """The first steps of a window's plan."""
        data = plan.data.assign(water_value=plan.water_values)
        objective, bound = (
            None if eur is None else eur - plan.case.initial_worth
            for eur in (plan.result.objective, plan.result.bound)
        )
        result = replace(
            plan.result, objective=objective, bound=bound, values={}, trace=(), stages={}
        )
        return cls({str(name): data[name].values[:steps] for name in data}, result)


class Checkpoints:
    """A window is found by all that it was made from, so changed inputs are solved again."""

    def __init__(self, folder: PathLike | None, budget: SolveBudget) -> None:
        self._terms = budget.solver, budget.policy.fingerprint, budget.aim, budget.time_limit
        self._has_gap = budget.gap is not None
        self._store = Store(folder, "" if folder else "rolling")
        self._used: set[str] = set()

    def load(self, case: Case, steps: int) -> Piece | None:
        """The window's finished steps, unless they are missing or will not do."""
        if (quantities := self._store.get(self._key(case, steps))) is None:
            return None
        figures = json.loads(quantities.pop("result").item())
        status = rv.Status(figures.pop("status"))
        reason = rv.StopReason(figures.pop("stop_reason"))
        if self._has_gap and reason == rv.StopReason.STOPPED:  # by a run without a gap
            return None
        if case.has_heads:
            heads = case.head_ratios(quantities["volume"])
            if abs(heads / quantities["head_ratio"] - 1).max() > HEAD_TOLERANCE:
                return None
        figures.setdefault("added_eur", abs(figures["objective"]))
        return Piece(quantities, PlanResult(status, reason, **figures))

    def save(self, case: Case, piece: Piece) -> Piece:
        """Store a window's finished steps, and return them."""
        figures = json.dumps({name: getattr(piece.result, name) for name in _FIGURES})
        key = self._key(case, len(piece.quantities["price"]))
        self._store.put(key, {**piece.quantities, "result": np.array(figures)})
        return piece

    def remove(self) -> None:
        """Delete the checkpoints that this run has used."""
        self._store.discard(self._used)

    def _key(self, case: Case, steps: int) -> str:
        parts = case.valley, case.state, *case.outages
        texts = [part.model_dump_json(exclude={"floor_hm3"}) for part in parts]  # in `case.ends`
        terms = _VERSION, self._terms, steps, str(case.times[0]), str(case.step), case.ends
        series = (array for array in (case.price, case.inflow, case.committed) if array is not None)
        self._used.add(key := digest(texts, terms, data=b"".join(a.tobytes() for a in series)))
        return key
