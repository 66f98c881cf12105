"""Tasks, done here rather than in a worker."""

import threading
from xml.etree import ElementTree

import pandas as pd
import pytest
import tomli_w

import resolvent as rv
from resolvent_dashboard import work
from resolvent_dashboard.jobs import PLAN_PICTURE, REPORT, SUMMARY, VALLEY_PICTURE, File, Job
from resolvent_dashboard.tasks import Comparison, Instances, Scheduling, Training
from valleys import HOUR_OF_FLOW, lake


def done(folder, task, stop=None, **files):
    job = Job.create(folder, "page", "title", task, files).save()
    work.do(job, stop or threading.Event())
    return job


def valley_file(*lakes):
    document = {"name": "test", "timezone": "UTC", "reservoir": list(lakes)}
    return [File("valley.toml", tomli_w.dumps(document).encode())]


def hourly(name, header, *values):
    rows = [f"2025-01-06T0{hour}:00,{value}" for hour, value in enumerate(values)]
    return File(name, "\n".join([f"time,{header}", *rows]).encode())


@pytest.mark.slow
def test_reader_options_gauge_files_and_edits_reach_the_plan(tmp_path):
    task = Scheduling(
        price_options={"column": "spot", "unit": "ct/kWh"},
        edits={"upper": {"initial_volume_hm3": 0.0, "target_volume_hm3": 0.0}},
    )
    job = done(
        tmp_path,
        task,
        valley=valley_file(lake("upper"), lake("lower")),
        prices=[hourly("prices.csv", "spot,other", "1,0", "5,0")],
        inflows=[hourly("Upper.csv", "Q (l/s)", 4000, 4000), hourly("rest.csv", "lower", 0, 0)],
    )
    assert job.read(SUMMARY)["revenue_eur"] == pytest.approx(8 * 50)
    assert list(pd.read_csv(job.folder / "plan.csv")["power upper/1 (MW)"]) == [0, 8]


def test_an_infeasible_valley_says_why_and_its_names_stay_text(tmp_path):
    name = "<script>&\x01湖"
    full = lake(name, max_spill_m3s=0, initial_volume_hm3=100 * HOUR_OF_FLOW)
    files = {
        "prices": [hourly("p.csv", "price", 1, 2)],
        "inflows": [hourly("i.csv", "q (m3/s)", 50, 50)],
    }
    job = done(tmp_path, Scheduling(), valley=valley_file(full), **files)
    assert [conflict["reservoir"] for conflict in job.read(SUMMARY)["conflicts"]] == [name]
    assert "<script>& 湖" in ElementTree.fromstring(job.read(VALLEY_PICTURE)).itertext()
    assert job.read(PLAN_PICTURE) is None


def test_a_stopped_schedule_still_reports(tmp_path):
    (stop := threading.Event()).set()
    assert done(tmp_path, Scheduling(days=1), stop).read(SUMMARY)["stop_reason"] == "stopped"


def test_a_comparison_passes_on_the_fault_of_the_training_that_it_needs(tmp_path):
    task = Training(name="mine", instances=Instances())
    training = Job.create(tmp_path, "page", "", task, {}).save(state="failed", message="no torch")
    with pytest.raises(rv.InputError, match="no torch"):
        done(tmp_path, Comparison(trained_by=training.id))


def test_a_policy_without_a_start_is_not_run_as_a_warm_one(tmp_path):
    with pytest.raises(rv.InputError, match="no LP start in no-learning"):
        done(tmp_path, Comparison(policies=["no-learning"], lp_method="ipm"))


def test_uploaded_evidence_finds_its_model(tmp_path):
    models = [File("a.1.evid", b"1 0 0"), File("a.2.evid", b"1 0 1")]
    models += [File(name, b"MARKOV 1 2 1 1 0 2 1 1") for name in ("a.uai", "b.uai")]
    task = Comparison(instances=Instances(source="files", count=3), policies=())
    report = rv.Report.load(done(tmp_path, task, models=models).folder / REPORT)
    assert [run.instance for run in report.runs] == ["a.1", "a.2", "b"]
