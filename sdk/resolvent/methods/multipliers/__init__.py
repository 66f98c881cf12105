"""`multipliers`: Lagrangian multipliers, learned from the bound's own subgradient.

Cappart, *Enhancing constraint programming with machine learning* (CP 2024): the slides on learning
multipliers for Lagrangian decomposition, and for the travelling salesman (Parjadis et al. 2024).
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.multipliers.training:fit",
    parts={"multipliers": "resolvent.methods.multipliers.bounder:LearnedMultipliers"},
    options="resolvent.methods.multipliers.training:Options",
)
