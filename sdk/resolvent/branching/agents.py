"""The branchers that `dqn` and `planbb` train. They need the `learn` extra."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.gumbel import Outlook, Plan, search
from resolvent.branching.lookahead import Imagination, Probed, inputs_of, outlooks, probing
from resolvent.branching.node import Node
from resolvent.branching.scene import Scene, scene_of
from resolvent.networks.agents import PlanNetwork, QNetwork
from resolvent.networks.graph import StoredNetwork, inference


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
        plan = self.plan(node, scene, self.outlook(scene), node.effort.simulations)
        scores = plan.logits.copy()
        scores[plan.action] = np.nextafter(scores.max(), np.inf)  # it outlasted every other
        return scores

    def outlook(self, scene: Scene) -> Outlook:
        with inference():
            return outlooks(self.network, [scene])[0]

    def plan(
        self, node: Node, scene: Scene, root: Outlook, simulations: int, noise: Floats | float = 0.0
    ) -> Plan:
        with inference():
            if not node.effort.exact:
                return search(root, Imagination(self.network, scene), simulations, noise=noise)
            with probing(self.network, node) as model:
                start = root._replace(state=Probed((), node, scene))
                return search(start, model, simulations, noise=noise)
