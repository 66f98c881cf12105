"""The brancher that `planbb` trains. It needs the `learn` extra."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.branching.gumbel import VALUE_SCALE, Plan, Prediction, search
from resolvent.branching.node import Node
from resolvent.branching.observation import Observation, observe_node
from resolvent.branching.probing import probing_mode
from resolvent.methods.planbb.lookahead import ExactModel, LearnedModel, ProbedNode, predictions
from resolvent.methods.planbb.network import PlanNetwork
from resolvent.nn.agent import Agent
from resolvent.nn.graph import inference

# The learned dynamics errs about as much as the policy does, and a mix of the two errs less.
_IMAGINED_VALUE_SCALE = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class PlanningAgent(Agent):
    """Follows its policy network, or searches first if the options ask for simulations."""

    kind: ClassVar[type] = PlanNetwork

    @classmethod
    def sizes_for(cls, width: int) -> Ints:
        """The arguments of a new network, whose dynamics' heads have the latents' width."""
        return np.append(super().sizes_for(width), width)

    def score(self, node: Node) -> Floats:
        """The policy's logit for each candidate, improved by the search if there is one."""
        simulations = node.options.simulations
        if not simulations:
            return super().score(node)
        observation = observe_node(node)
        root = self.predict(observation)
        scale = VALUE_SCALE if node.options.exact else _IMAGINED_VALUE_SCALE
        plan = self.plan(node, observation, root, simulations, value_scale=scale)
        scores = plan.logits.copy()
        scores[plan.action] = np.nextafter(scores.max(), np.inf)  # it outlasted every other
        return scores

    def predict(self, observation: Observation) -> Prediction:
        """The network's policy and value at a real node."""
        with inference():
            return predictions(self.network, [observation])[0]

    def plan(
        self,
        node: Node,
        observation: Observation,
        root: Prediction,
        simulations: int,
        **options: Any,
    ) -> Plan:
        """Search from a node, through learned or exact dynamics. `options` go to `search`."""
        with inference():
            if not node.options.exact:
                return search(root, LearnedModel(self.network, observation), simulations, **options)
            with probing_mode(node.model):
                start = root._replace(state=ProbedNode((), node, observation))
                return search(start, ExactModel(self.network), simulations, **options)
