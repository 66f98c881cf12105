"""Draw the dashboard's figures from Python: a comparison, a policy and a plan."""

import resolvent as rv
import resolvent_hydro as hydro

policy = hydro.shipped_policy()
report = rv.compare(hydro.sample_problems(4, days=2), ["no-learning", policy])
valley = hydro.Valley.built_in()
plan = hydro.schedule(valley, *hydro.synthetic_series(valley, days=2))

figures = {
    "scatter": rv.plots.scatter(report),
    "profile": rv.plots.profile(report),
    "bounds": rv.plots.bounds(report, report.runs[0].instance),
    "validation": rv.plots.validation(policy),
    "valley": hydro.plots.plot_valley(valley),
    "plan": hydro.plot_plan(plan, panels=["power", "units"]),
}
for name, figure in figures.items():
    figure.savefig(f"{name}.png")
print(f"wrote {', '.join(figures)}")
# Prints, among other things: wrote scatter, profile
