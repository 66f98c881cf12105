"""Give the ladder your own guesses. However poor they are, the answer is still proven."""

import numpy as np

import resolvent as rv


class RoundUp:
    """Switch on whatever the relaxation uses at all, and trust what it leaves untouched."""

    def predict(self, vertex, columns):
        relaxed = vertex.point[columns]
        return rv.Guess(np.ceil(relaxed - 1e-6), np.where(relaxed % 1 == 0, 0.95, 0.5))


problem = next(rv.generate("hydro", days=2))
print(rv.solve(problem, policy=rv.Policy(conditioner=RoundUp())))
# Prints, among other things: optimal (proven)
