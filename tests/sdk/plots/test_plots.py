import io

import numpy as np
import pytest
from matplotlib.colors import to_hex

import resolvent as rv
from reports import report, run, timed
from support import ROOT

REPORT_PLOTS = ("scatter", "profile", "bounds", "stages", "nodes")
UNPROVEN = {"status": "feasible", "stop_reason": "time_limit"}


def lines_of(figure, policy, panel=0):
    colour = rv.plots.colours([policy])[policy]
    return [line for line in figure.axes[panel].lines if to_hex(line.get_color()) == colour]


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_the_scatter_pairs_each_run_with_its_own_solvers_default():
    scip = timed({"default": [4, 8], "mine": [1, 16]})
    highs = timed({"default": [3, 5], "mine": [2, 6]}, solver="highs")
    figure = rv.plots.scatter(report(*scip, *highs))
    points = [line.get_xydata().tolist() for line in lines_of(figure, "mine")]
    assert [own for own in points if own] == [[[4, 1], [8, 16]], [[3, 2], [5, 6]]]
    assert legend_of(figure) == ["mine, scip", "mine, highs"]
    assert figure.axes[0].get_xlim() == figure.axes[0].get_ylim()  # a loss has as much room


def test_each_solver_has_its_own_line():
    solvers = ("scip", "highs", "toy")
    runs = [run("a", "default", 1, solver=solver) for solver in solvers]
    lines = lines_of(rv.plots.profile(report(*runs)), "default")
    assert [line.get_linestyle() for line in lines] == ["-", "--", "-."]


def test_the_scatter_marks_a_pair_that_is_not_proven():
    figure = rv.plots.scatter(report(run("a", "default", 9, **UNPROVEN), run("a", "mine", 1)))
    [hollow] = [line for line in lines_of(figure, "mine") if len(line.get_xdata())]
    assert hollow.get_fillstyle() == "none"


def test_a_run_without_proof_never_counts_in_the_profile():
    runs = *timed({"default": [4, 8], "mine": [1]}), run("i1", "mine", 2, **UNPROVEN)
    figure = rv.plots.profile(report(*runs))
    [default], [mine] = lines_of(figure, "default"), lines_of(figure, "mine")
    assert default.get_xydata()[:-1].tolist() == [[1, 0], [1, 50], [4, 100]]
    assert mine.get_ydata().max() == 50


@pytest.mark.parametrize("maximize", [False, True])
def test_bounds_are_distances_from_the_best_objective(maximize):
    worse = 50.0 if maximize else 200.0
    runs = (
        run("a", "default", 4, maximize=maximize),
        run("a", "mine", 2, maximize=maximize, objective=worse),
    )
    primal, dual = lines_of(rv.plots.bounds(report(*runs)), "default")
    np.testing.assert_allclose(primal.get_xydata(), [[1, np.nan], [2, 10], [4, 0]])
    np.testing.assert_allclose(dual.get_ydata(), [-10, -10, 0])


def test_stages_and_nodes_show_the_reports_figures():
    runs = [
        run("a", "default", 2, nodes=7),
        run("b", "default", 4, nodes=0),
        run("a", "mine", 1, stages={"dive": 1}),
        run("b", "mine", 1, stages={"dive": 0.5, "solver": 0.5}),
    ]
    axes = rv.plots.stages(report(*runs)).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["dive", "solver"]
    assert [bar.get_width() for bar in axes.patches] == [3, 0.75, 0.25]
    assert list(lines_of(rv.plots.nodes(report(*runs)), "default")[0].get_xdata()) == [7, 0]


def test_residuals_are_drawn_by_iteration_and_by_time():
    steps = [(0, 0.1, 1.0, 2.0, 3.0), (1, 0.2, 0.1, 0.2, 0.3), (2, 0.4, 0.0, 1e-8, 1e-7)]
    runs = run("a", "default", 1, residuals=steps), run("a", "mine", 1, residuals=steps[:2])
    figure = rv.plots.residuals(report(*runs, lp_method="ipm"))
    assert lines_of(figure, "default")[0].get_xydata().tolist() == [[0, 1], [1, 0.1], [2, 1e-12]]
    assert lines_of(figure, "mine", panel=5)[0].get_xydata().tolist() == [[0.1, 3], [0.2, 0.3]]
    assert legend_of(figure) == ["cold start", "mine"]


def test_a_policy_keeps_its_colour_and_shares_it_with_no_other():
    alone = rv.plots.colours(["shipped"])["shipped"]
    assert rv.plots.colours(["default", "shipped", *rv.BUILT_IN])["shipped"] == alone
    names = ["default", "no-learning", *"abcdefg"]
    assert len(set(rv.plots.colours(names).values())) == len(names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", REPORT_PLOTS)
def test_awkward_reports_draw(plot):
    name = r"_$\broken{$ <b>"
    nothing = {"status": "infeasible", "objective": None, "bound": None, "trace": (), "stages": {}}
    zero = {"objective": 0.0, "bound": 0.0, "trace": [(1, 0.0, 0.0)], "stages": {name: 1}}
    for awkward in (
        report(run("a", "default", 1, **nothing)),
        report(run(name, "default", 1, **zero), run(name, name, 1, **zero | UNPROVEN), gap=0),
        rv.Report.load(ROOT / "tests/stored/version_1.report"),
    ):
        figure = getattr(rv.plots, plot)(awkward)
        figure.savefig(io.BytesIO(), format="svg")
        assert figure.axes[0].get_xlabel() or figure.axes[0].texts


def test_training_plots_show_losses_and_each_curve():
    trials = [
        rv.Trial(part="basis", kept=True, speed_up=2),
        rv.Trial(part="primal", kept=False, speed_up=0.5),
        rv.Trial(part="ranker", kept=False),
    ]
    texts = rv.plots.validation(trials).axes[0].texts
    assert [text.get_text() for text in texts] == ["2.00x, kept", "0.50x, dropped"]
    curve = [
        rv.CurvePoint(part=part, metric="loss", seconds=k, steps=k, value=5 - k)
        for part in ("dqn", "planbb")
        for k in (1, 2)
    ]
    panels = rv.plots.learning_curve(curve).axes
    assert [axes.lines[0].get_xydata().tolist() for axes in panels] == [[[1, 4], [2, 3]]] * 2


def test_what_cannot_be_drawn_is_refused():
    one = report(run("a", "default", 1))
    for plot, arguments, cause in (
        (rv.plots.scatter, [report()], "no runs"),
        (rv.plots.scatter, [one, "euros"], "unknown measure"),
        (rv.plots.bounds, [one, "b"], "no instance 'b'"),
        (rv.plots.residuals, [one], "lp_method"),
        (rv.plots.validation, [rv.BUILT_IN["no-learning"]], "not trained"),
    ):
        with pytest.raises(rv.InputError, match=cause):
            plot(*arguments)
