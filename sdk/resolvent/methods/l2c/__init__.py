"""`l2c`: which values keep the optimum, and which simplify the problem most.

Malhotra et al., *Learning to Condition: A Neural Heuristic for Scalable MPE Inference*: its data
generation, multi-task training and three inference-time strategies.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.l2c.training:fit",
    parts={"l2c": "resolvent.methods.l2c.conditioner:L2C"},
    options="resolvent.methods.l2c.training:Options",
)
