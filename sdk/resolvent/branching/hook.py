"""A Brancher as one of SCIP's branching rules."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pyscipopt
from pyscipopt import SCIP_RESULT

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.options import Branching
from resolvent.branching.probing import Split, product_score
from resolvent.branching.rules import Attaching, Brancher
from resolvent.branching.snapshot import Snapshot
from resolvent.engine.record import Record

_FIRST_IN_LINE = 10**7


def attacher(
    brancher: Brancher, options: Branching, seed: int, record: Record
) -> Callable[[Any], None]:
    """A function that puts the brancher ahead of SCIP's own rules in a model."""

    def attach(model: Any) -> None:
        hook = _Hook(brancher, options, seed, record)
        depth = -1 if options.depth is None else options.depth
        model.includeBranchrule(hook, "resolvent", "a policy's rule", _FIRST_IN_LINE, depth, 1.0)
        if isinstance(brancher, Attaching):
            brancher.attach(model)

    return attach


class _Hook(pyscipopt.Branchrule):
    """A brancher that raises, or gives no finite scores, is dropped for the solver's own rule."""

    def __init__(self, brancher: Brancher, options: Branching, seed: int, record: Record) -> None:
        self._brancher: Brancher | None = brancher
        self._options = options
        self._record = record
        self._rng = np.random.default_rng(seed)
        self._snapshot: Snapshot | None = None

    def branchinitsol(self) -> None:
        self._snapshot = None  # called again after each restart

    def branchexecps(self, allowaddcons: bool) -> dict[str, Any]:
        return {"result": SCIP_RESULT.DIDNOTRUN}

    branchexecext = branchexecps

    def branchexeclp(self, allowaddcons: bool) -> dict[str, Any]:
        if self._brancher is None:
            return {"result": SCIP_RESULT.DIDNOTRUN}
        try:
            if self._snapshot is None or len(self._snapshot.columns) != self.model.getNLPCols():
                self._snapshot = Snapshot(self.model)
            node = Node(self.model, self._snapshot, self._rng, self._options)
            scores = self._brancher.score(node)
            if scores is not None:
                return {"result": _act(node, self._choose(node, _checked(scores, node)))}
        except Exception as error:  # SCIP would lose it
            self._brancher = None
            self._record.drop("brancher", error)
        return {"result": SCIP_RESULT.DIDNOTRUN}

    def _choose(self, node: Node, scores: Floats) -> int:
        """The favourite; or, if others come close, the one whose LPs turn out best."""
        options = self._options
        favourite = int(scores.argmax())
        if options.probes < 2 or node.depth > options.probe_depth:
            return favourite
        close = np.argsort(-scores)[: options.probes]
        close = close[scores[close] >= scores[favourite] - options.margin]
        unknown = node.snapshot.probes[node.columns[close]] < options.reliability
        if len(close) < 2 or not unknown.any():
            return favourite
        gains = node.expected_gains[:, close]
        gains[:, unknown] = node.probe(close[unknown], keep=True)
        return int(close[product_score(gains).argmax()])


def _checked(scores: Floats, node: Node) -> Floats:
    scores = np.asarray(scores, float)
    if scores.shape != node.values.shape or not np.isfinite(scores.max()):
        raise ValueError("a brancher must give one number for each candidate, and no NaN")
    return scores


def _act(node: Node, choice: int) -> Any:
    """Use what probes have proven. Branch only if they have not already changed the node."""
    model = node.model
    is_reduced = False
    for k, probe in node.kept_probes.items():
        if all(probe.are_pruned):
            return SCIP_RESULT.CUTOFF
        if any(probe.are_pruned):
            variable = node.variables[k]
            below = np.floor(node.values[k])
            if probe.are_pruned[0]:
                is_empty, is_changed = model.tightenVarLb(variable, below + 1, force=True)
            else:
                is_empty, is_changed = model.tightenVarUb(variable, below, force=True)
            if is_empty:
                return SCIP_RESULT.CUTOFF
            is_reduced |= is_changed
    # SCIP's handling of symmetry is only right if every branching is on one variable.
    if node.split and not is_reduced and not model.getParam("misc/usesymmetry"):
        _split(model, node.split)
        return SCIP_RESULT.BRANCHED
    variable = node.variables[choice]
    value = node.values[choice]
    # An exact look-ahead may have taught SCIP a bound, or left it at another LP solution.
    if is_reduced or not variable.getLbLocal() < value < variable.getUbLocal():
        return SCIP_RESULT.REDUCEDDOM
    if node.up_first is None:
        down, _, up = model.branchVarVal(variable, value)
    else:
        down, up = _children(model, variable, math.floor(value), bool(node.up_first[choice]))
    if choice in node.kept_probes and model.allColsInLP():
        bounds, are_valid, _ = node.kept_probes[choice]
        for child, bound, is_valid in zip((down, up), bounds, are_valid, strict=True):
            if child is not None and is_valid:
                model.updateNodeLowerbound(child, bound)
    return SCIP_RESULT.BRANCHED


def _children(model: Any, variable: Any, below: int, is_up_first: bool) -> tuple[Any, Any]:
    down, up = (
        model.createChild(
            float(is_up == is_up_first), model.calcChildEstimate(variable, below + is_up)
        )
        for is_up in (False, True)
    )
    model.chgVarUbNode(down, variable, below)
    model.chgVarLbNode(up, variable, below + 1)
    return down, up


def _split(model: Any, split: Split) -> None:
    total = pyscipopt.quicksum(map(operator.mul, split.weights, split.variables))
    for side in (total <= split.below, total >= split.below + 1):
        child = model.createChild(0.0, model.getLocalEstimate())
        model.addConsNode(child, side, check=False, removable=False)
