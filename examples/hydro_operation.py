"""Two mornings in the valley with every feature: a plan, then a trip with some hours sold."""

import resolvent_hydro as hydro

valley = hydro.Valley.built_in("full")
prices, inflows = hydro.synthetic_series(valley, "2025-01-13", days=3)

monday = hydro.schedule(valley, prices, inflows, days=2, gap=0.01)
print(f"Monday: EUR {monday.revenue:,.0f}, with starts for EUR {monday.start_costs:,.0f}")
print(f"{monday.result.status} at its own heads, with a proven gap of {monday.result.gap:.2%}")
print(monday.water_values.isel(time=0).to_pandas().round())

trip = hydro.Outage(plant="moux", unit="turbine", start="2025-01-14", end="2025-01-15")
tuesday = {"days": 2, "state": monday.state_at("2025-01-14"), "outages": [trip], "gap": 0.01}
plan = hydro.schedule(valley, prices, inflows, committed=monday, **tuesday)
if plan.conflicts:
    print("what was sold cannot be delivered:", *plan.conflicts, sep="\n  ")
    plan = hydro.schedule(valley, prices, inflows, **tuesday)
print(f"Tuesday: EUR {plan.revenue:,.0f}", *plan.violations, sep="\n  ")
# Prints, among other things: moux: the committed power is missed
