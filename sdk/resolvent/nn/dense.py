"""A small network as a plain stack of matrices, which runs in microseconds on NumPy alone."""

from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class DenseNetwork:
    """Two hidden layers and one score. The last row of each layer is its bias."""

    scale: Floats
    first: Floats
    second: Floats
    last: Floats

    def evaluate(self, features: Floats) -> Floats:
        """One score for each row of features."""
        state = squash(features, self.scale)
        for layer in (self.first, self.second):
            state = np.maximum(state @ layer[:-1] + layer[-1], 0)
        return (state @ self.last[:-1] + self.last[-1])[:, 0].astype(float)


def squash(features: Floats, scale: Floats) -> Floats:
    """Scale features linearly up to their usual size and logarithmically beyond, for outliers."""
    return np.arcsinh(features / scale)
