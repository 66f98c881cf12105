"""Learn Held-Karp multipliers for small tours, without labels and without a solver."""

import resolvent as rv

*past, today = rv.generate("tsp", count=16, scale=0.3)
policy = rv.train(past, "multipliers", budget=5, workers=1)
result = rv.solve(today, policy=policy)
print(f"multipliers: {result.status}, a tour of {result.objective:.0f}")
print("stages:", ", ".join(result.stages))  # without `solver`, the bound alone was the proof
# Prints, among other things: multipliers: optimal
