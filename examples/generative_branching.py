"""Train a diffusion model of branching scores on tiny auctions, and let it branch on a new one."""

import resolvent as rv

*past, today = rv.generate("auction", count=9, scale=0.25)
plain = {f"{part}/emphasis": "off" for part in ("presolving", "heuristics", "separating")}
settings = rv.Policy(solver="scip", settings=plain)  # else models this small never branch

policy = rv.train(past, "generative", budget=6, start_from=settings, workers=1)
result = rv.solve(today, policy=policy)
print(f"generative: {result.status} after {result.nodes} nodes")
# Prints, among other things: generative: optimal
