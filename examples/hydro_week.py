"""Plan a week, then plan again from the next morning's state."""

import resolvent_hydro as hydro

valley = hydro.Valley.built_in()
prices, inflows = hydro.synthetic_series(valley, "2025-05-05", days=8)

plan = hydro.schedule(valley, prices, inflows, start="2025-05-05", days=7)
print(f"{plan.result.status}: EUR {plan.revenue:,.0f}")
print(plan.data["power"].sum("time").groupby("plant").sum().to_pandas().round())
plan.save("week.png")

tomorrow = hydro.schedule(valley, prices, inflows, days=7, state=plan.state_at("2025-05-06"))
print(f"from Tuesday: EUR {tomorrow.revenue:,.0f}")
# Prints, among other things: from Tuesday: EUR
