"""The Q-network of DQN-BBMDP, with a histogram for each action (section 5.2)."""

from resolvent.nn import histogram
from resolvent.nn.agent import AgentNetwork, Inputs
from resolvent.nn.graph import Tensor


class QNetwork(AgentNetwork):
    """A duelling network: an action's histogram is the node's, tilted by the action's score."""

    def forward(self, inputs: Inputs, actions: Tensor) -> Tensor:
        """The logits of each node's value after its action, which is a column of the batch."""
        latent = self.represent(inputs)
        size = self.size(latent, inputs.batch)
        return size - self.scores(latent.columns[actions])[:, None] * histogram.centres(size)
