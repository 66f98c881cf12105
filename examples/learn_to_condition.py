"""Learn from past queries on a small grid which states to fix, then prove a new query's answer."""

import resolvent as rv

*past, today = rv.generate("grid", count=11, scale=0.3)
policy = rv.train(past, "l2c", budget=6, options={"beam": 2}, workers=1)
result = rv.solve(today, policy=policy)
print(f"l2c: {result.status}, with a log-likelihood of {result.objective:.2f}")
print(rv.assignment(result))
# Prints, among other things: l2c: optimal
