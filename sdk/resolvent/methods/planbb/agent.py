"""The branchers that `dqn` and `planbb` train. They need the `learn` extra."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.methods.planbb.gumbel import TRUST, Outlook, Plan, search
from resolvent.methods.planbb.lookahead import Imagination, Probed, inputs_of, outlooks, probing
from resolvent.nn.agents import PlanNetwork, QNetwork
from resolvent.nn.graph import StoredNetwork, inference

# The learned dynamics errs about as much as the policy does, and a mix of the two errs less.
_TRUST_IN_IMAGINATION = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class QAgent(StoredNetwork):
    kind: ClassVar[type] = QNetwork

    def score(self, node: Node) -> Floats:
        return self.judge(observe_node(node))

    def judge(self, observation: Observation) -> Floats:
        with inference():
            inputs = inputs_of([observation])
            columns = self.network.represent(inputs).columns
            return self.network.scores(columns[: len(observation.extras)]).numpy().astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class PlanningAgent(QAgent):
    kind: ClassVar[type] = PlanNetwork

    def score(self, node: Node) -> Floats:
        observation = observe_node(node)
        if not node.effort.simulations:
            return self.judge(observation)
        trust = TRUST if node.effort.exact else _TRUST_IN_IMAGINATION
        plan = self.plan(
            node, observation, self.outlook(observation), node.effort.simulations, trust=trust
        )
        scores = plan.logits.copy()
        scores[plan.action] = np.nextafter(scores.max(), np.inf)  # it outlasted every other
        return scores

    def outlook(self, observation: Observation) -> Outlook:
        with inference():
            return outlooks(self.network, [observation])[0]

    def plan(
        self, node: Node, observation: Observation, root: Outlook, simulations: int, **options: Any
    ) -> Plan:
        with inference():
            if not node.effort.exact:
                return search(root, Imagination(self.network, observation), simulations, **options)
            with probing(self.network, node) as model:
                start = root._replace(state=Probed((), node, observation))
                return search(start, model, simulations, **options)
