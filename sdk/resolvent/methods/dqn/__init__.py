"""`dqn`: DQN-BBMDP, which learns the size of the subtree after each branching.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026), chapter 5.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.dqn.training:fit",
    parts={"dqn": "resolvent.methods.planbb.agent:QAgent"},
    options="resolvent.methods.dqn.training:Options",
)
