"""The finished windows of a rolling horizon, on disk."""

import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.checkpoints import Store, digest
from resolvent.storage import PathLike
from resolvent_hydro.case import Case
from resolvent_hydro.plan import Plan
from resolvent_hydro.solving.effort import Effort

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
)


@dataclass(frozen=True)
class Piece:
    """The steps of a window that are carried out, and the result of the window's MILP."""

    quantities: dict[str, Floats]
    result: rv.Result

    @classmethod
    def of(cls, plan: Plan, steps: int) -> Self:
        data = plan.data.assign(water_value=plan.water_values)
        result = replace((plan.result, *plan.solves)[-1], values={}, trace=(), stages={})
        return cls({str(name): data[name].values[:steps] for name in data}, result)


class Checkpoints:
    """A window is found by all that it was made from, so changed inputs are solved again."""

    def __init__(self, folder: PathLike | None, effort: Effort, first_window: Case) -> None:
        self._terms = effort.solver, effort.policy.fingerprint, effort.gap, effort.time_limit
        self._store = Store(folder, f"rolling-{self._key(first_window, 0)}")

    def load(self, case: Case, steps: int) -> Piece | None:
        if (quantities := self._store.get(self._key(case, steps))) is None:
            return None
        figures = json.loads(quantities.pop("result").item())
        status, reason = rv.Status(figures.pop("status")), rv.StopReason(figures.pop("stop_reason"))
        return Piece(quantities, rv.Result(status, reason, **figures))

    def save(self, case: Case, piece: Piece) -> Piece:
        figures = json.dumps({name: getattr(piece.result, name) for name in _FIGURES})
        key = self._key(case, len(piece.quantities["price"]))
        self._store.put(key, {**piece.quantities, "result": np.array(figures)})
        return piece

    def remove(self) -> None:
        self._store.remove()

    def _key(self, case: Case, steps: int) -> str:
        texts = [part.model_dump_json() for part in (case.valley, case.state, *case.outages)]
        arrays = [a.tobytes() for a in (case.price, case.inflow, case.committed) if a is not None]
        span = steps, str(case.times[0]), str(case.step)
        return digest(_VERSION, self._terms, span, case.ends, texts, arrays)
