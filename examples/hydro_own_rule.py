"""Add a rule of your own to the hydro model: keep Moux's unit off at night."""

import resolvent as rv
import resolvent_hydro as hydro

valley = hydro.Valley.built_in().changed("vouglans", target_volume_hm3=295.0)
model = hydro.build_model(valley, *hydro.synthetic_series(valley, days=2))
for step in model.steps:
    if not 7 <= model.case.times[step].hour < 20:
        model.on["moux", 0, step].fix(0)

plan = hydro.plan_from(model, rv.solve(model, policy="no-learning"))
print(f"{plan.result.status}: EUR {plan.revenue:,.0f}")
# Prints, among other things: optimal: EUR
