"""The branchers that `dqn` and `planbb` train. They need the `learn` extra."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.gumbel import TRUST, Outlook, Plan, search
from resolvent.branching.lookahead import Imagination, Probed, inputs_of, outlooks, probing
from resolvent.branching.node import Node
from resolvent.branching.scene import Scene, scene_of
from resolvent.networks.agents import PlanNetwork, QNetwork
from resolvent.networks.graph import StoredNetwork, inference

# The learned dynamics errs about as much as the policy does, and a mix of the two errs less.
_TRUST_IN_IMAGINATION = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class QAgent(StoredNetwork):
    kind: ClassVar[type] = QNetwork

    def score(self, node: Node) -> Floats:
        return self.judge(scene_of(node))

    def judge(self, scene: Scene) -> Floats:
        with inference():
            inputs = inputs_of([scene])
            columns = self.network.represent(inputs).columns
            return self.network.scores(columns[: len(scene.extras)]).numpy().astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class PlanningAgent(QAgent):
    kind: ClassVar[type] = PlanNetwork

    def score(self, node: Node) -> Floats:
        scene = scene_of(node)
        if not node.effort.simulations:
            return self.judge(scene)
        trust = TRUST if node.effort.exact else _TRUST_IN_IMAGINATION
        plan = self.plan(node, scene, self.outlook(scene), node.effort.simulations, trust=trust)
        scores = plan.logits.copy()
        scores[plan.action] = np.nextafter(scores.max(), np.inf)  # it outlasted every other
        return scores

    def outlook(self, scene: Scene) -> Outlook:
        with inference():
            return outlooks(self.network, [scene])[0]

    def plan(
        self, node: Node, scene: Scene, root: Outlook, simulations: int, **options: Any
    ) -> Plan:
        with inference():
            if not node.effort.exact:
                return search(root, Imagination(self.network, scene), simulations, **options)
            with probing(self.network, node) as model:
                start = root._replace(state=Probed((), node, scene))
                return search(start, model, simulations, **options)
