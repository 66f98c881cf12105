"""Value the main lake's water over two weeks, then plan a week one day at a time."""

import resolvent_hydro as hydro

valley = hydro.Valley.built_in()
values = hydro.water_values(
    valley, start="2025-01-06", days=14, levels=3, scenarios=2, gap=1e-3, workers=1
)
print(values.to_pandas().round())

prices, inflows = hydro.synthetic_series(valley, "2025-01-06", days=7, seed=9)
plan = hydro.roll(valley, prices, inflows, days=7, water_values=values)
print(f"{len(plan.solves)} windows: EUR {plan.revenue:,.0f}")
# Prints, among other things: 7 windows: EUR
