"""Branch on a sum of variables, where branching on one at a time gets nowhere."""

import resolvent as rv

# No whole x and y have x - y between 0.3 and 0.7.
strip = rv.Problem.from_arrays([1, 1], [[1, -1]], 0.3, 0.7, upper=100, integer=True)
off = {f"{part}/emphasis": "off" for part in ("presolving", "heuristics", "separating")}
off |= {"propagating/maxrounds": 0, "propagating/maxroundsroot": 0, "conflict/enable": False}

for policy in ("strong", "gmi-strong"):
    result = rv.solve(strip, policy=policy, options=off)
    print(f"{policy}: {result.status} after {result.nodes} nodes")
# Prints, among other things: gmi-strong: infeasible
