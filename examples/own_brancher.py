"""Write your own branching rule, and see how it compares."""

import numpy as np

import resolvent as rv


class MostFractional:
    def score(self, node):
        return np.minimum(node.fractions, 1 - node.fractions)


own = rv.Policy(name="most fractional", brancher=MostFractional())
print(rv.compare(rv.generate("knapsack", count=3), [own, "pseudocost"]))
# Prints, among other things: All objectives agree
