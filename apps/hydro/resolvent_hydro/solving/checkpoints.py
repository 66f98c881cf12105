"""The finished windows of a rolling horizon, on disk."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats
from resolvent.checkpoints import Store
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

    def __init__(self, folder: PathLike | None, effort: Effort) -> None:
        self._terms = effort.solver, effort.policy.fingerprint, effort.gap, effort.time_limit
        self._store = Store(folder, "" if folder else "rolling")
        self._used: set[str] = set()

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
        self._store.discard(self._used)

    def _key(self, case: Case, steps: int) -> str:
        texts = [part.model_dump_json() for part in (case.valley, case.state, *case.outages)]
        terms = _VERSION, self._terms, steps, str(case.times[0]), str(case.step), case.ends
        digest = hashlib.sha256(repr((texts, terms)).encode())
        for array in (case.price, case.inflow, case.committed):
            digest.update(b"" if array is None else array.tobytes())
        self._used.add(key := digest.hexdigest()[:32])
        return key
