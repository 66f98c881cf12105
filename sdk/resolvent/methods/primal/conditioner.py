"""The conditioner that `primal` trains."""

import numpy as np

from resolvent.arrays import Ints
from resolvent.heuristics.conditioner import Guess
from resolvent.heuristics.graph import WHOLE
from resolvent.lp.relaxation import LPSolution
from resolvent.methods.primal.features import describe
from resolvent.nn.dense import DenseNetwork


class LearnedConditioner(DenseNetwork):
    """A network that scores the log-odds that a good solution differs from the rounded LP value."""

    def predict(self, vertex: LPSolution, columns: Ints) -> Guess:
        """The rounded LP value, or the next integer where the network expects a change."""
        relaxed = vertex.point[columns]
        nearest = relaxed.round()
        toward = np.where(nearest < vertex.problem.upper[columns], 1.0, -1.0)
        toward = np.where(abs(relaxed - nearest) > WHOLE, np.sign(relaxed - nearest), toward)
        odds = self.evaluate(describe(vertex, columns))
        return Guess(nearest + toward * (odds > 0), 1.0 / (1.0 + np.exp(-abs(odds))))
