"""`dqn`: DQN-BBMDP, which learns the size of the subtree after each branching.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026),
sections 5.1 and 5.2; the strong-branching reward is that of section 5.5.1.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.dqn.training:fit",
    parts={"dqn": "resolvent.methods.dqn.agent:QAgent"},
    options="resolvent.methods.dqn.training:Options",
)
