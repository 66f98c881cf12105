"""Learn where a family of LPs has its optima, then estimate and warm-start new ones."""

import resolvent as rv

past = rv.generate("auction-lp", 30, seed=0)
new = list(rv.generate("auction-lp", 5, seed=1))
# This needs the `learn` extra. For real use, give it hundreds of models and leave `epochs` alone.
policy = rv.train(past, "flow-ot", workers=1, options={"epochs": 2})

print(rv.estimate(new[0], policy))  # quick, and proves nothing
print(rv.solve(new[0], policy=policy, lp_method="ipm"))
print(rv.compare(new, [policy], lp_method="ipm"))  # iterations and time, cold beside warm
# Prints, among other things: All objectives agree
