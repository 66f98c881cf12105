"""Train PlanB&B for a few updates, and let it look ahead. A real run takes many minutes."""

import resolvent as rv

*past, today = rv.generate("auction", count=11, scale=0.25)
plain = {f"{part}/emphasis": "off" for part in ("presolving", "heuristics", "separating")}
settings = rv.Policy(solver="scip", settings=plain)  # else models this small never branch

options = {"updates": 10, "width": 16, "batch": 8}
policy = rv.train(past, "planbb", start_from=settings, options=options, workers=1)
for simulations in (0, 10):
    result = rv.solve(today, policy=policy, simulations=simulations)
    print(f"{simulations} simulations: {result.status} after {result.nodes} nodes")
# Prints, among other things: 10 simulations: optimal
