import json
from dataclasses import replace

import pytest

import resolvent as rv
from resolvent.comparison import runner
from support import ROOT, knapsack, storage

STORED = ROOT / "tests" / "stored" / "version_1.report"


def with_runs(*changes):
    report = rv.Report.load(STORED)
    runs = tuple(report.runs[0].model_copy(update=change) for change in changes)
    return report.model_copy(update={"runs": runs})


def test_every_contender_meets_every_instance(tmp_path):
    models = [storage(0), knapsack(), knapsack()]
    report = rv.compare(models, ["no-learning", rv.Policy()], ["scip", "highs"], progress=False)
    assert [(s.solver, s.policy, s.proven) for s in report.summaries] == [
        (solver, policy, 3)
        for solver in ("scip", "highs")
        for policy in ("default", "no-learning", "policy")
    ]
    assert {run.instance for run in report.runs} == {"storage_0", "model", "model (2)"}
    assert all(run.trace and run.stages for run in report.runs)
    assert not report.disagreements and "All objectives agree" in str(report)
    report.save(tmp_path / "a.report")
    assert rv.Report.load(tmp_path / "a.report") == report


def test_the_statistics_of_known_times():
    times = {"a": (4, 1), "b": (8, 1), "c": (1, 2)}
    report = with_runs(
        *({"instance": name, "seconds": pair[0]} for name, pair in times.items()),
        *({"instance": name, "seconds": pair[1], "policy": "p"} for name, pair in times.items()),
    )
    summary = report.summaries[1]
    assert summary.speed_up == pytest.approx(16 ** (1 / 3))
    # The log2 ratios 2, 3, -1 have a standard error of 1.2019, and t(2) is 4.3027.
    assert summary.interval == pytest.approx((2 ** (4 / 3 - 5.1712), 2 ** (4 / 3 + 5.1712)), 1e-3)
    assert (summary.wins, summary.worst_instance, summary.worst_speed_up) == (2, "c", 0.5)


@pytest.mark.parametrize(
    ("other", "flagged"),
    [
        ({"objective": 100.005, "bound": 100.01}, False),
        ({"objective": 101, "bound": 101}, True),
        ({"objective": 99, "bound": 99}, True),
        ({"objective": 50, "bound": None, "status": rv.Status.FEASIBLE}, False),
        ({"objective": None, "bound": None, "status": rv.Status.INFEASIBLE}, True),
        ({"objective": None, "bound": None, "status": rv.Status.UNBOUNDED}, True),
    ],
)
def test_objectives_that_disagree_are_flagged(other, flagged):
    report = with_runs({"objective": 100, "bound": 100.01}, other | {"policy": "p"})
    assert bool(report.disagreements) == ("DISAGREE" in str(report)) == flagged


def test_ctrl_c_keeps_the_whole_instances(monkeypatch):
    def interrupted_on_the_second(problem, *arguments, **terms):
        result = rv.solve(problem, *arguments, **terms)
        stopped = replace(result, stop_reason=rv.StopReason.INTERRUPTED)
        return stopped if problem.name == "storage_1" else result

    monkeypatch.setattr(runner, "solve", interrupted_on_the_second)
    report = rv.compare(map(storage, range(3)), progress=False)
    assert report.interrupted and {run.instance for run in report.runs} == {"storage_0"}


def test_a_version_1_report_opens_whole():
    assert rv.Report.load(STORED).model_dump(mode="json", exclude_unset=True) == json.loads(
        STORED.read_text()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STORED.read_text()[:200], "damaged"),
        (STORED.read_text().replace('"version":1', '"version":3'), "upgrade"),
        (STORED.read_text().replace('"default"', '"other"'), "no default run"),
        ("[]", "not a resolvent-report"),
    ],
    ids=["truncated", "newer", "unpaired", "foreign"],
)
def test_a_bad_report_is_refused(tmp_path, text, message):
    (tmp_path / "bad.report").write_text(text)
    with pytest.raises(rv.InputError, match=message):
        rv.Report.load(tmp_path / "bad.report")
