"""One visit to the real command, in a real Chromium."""

import os
import re
import time

import pandas as pd
import pytest
import xarray as xr
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import resolvent as rv
import resolvent_hydro as hydro
from browsing import CHROMIUM, chromium, dashboard, new_page, pictures, upload
from patience import PATIENCE
from reports import report, timed
from support import ROOT, SHARED, storage

pytestmark = [
    pytest.mark.browser,
    pytest.mark.slow,
    pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is absent"),
]
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
MARKUP = "=<i>**a**:smile: [b](c) $d$"
expect.set_options(timeout=1000 * PATIENCE)


class Reruns:
    """Whether the script has run to its end since the page last asked for that."""

    state = "asked"

    def watch(self, socket):
        socket.on("framesent", self.sent)
        socket.on("framereceived", self.received)

    def sent(self, frame):
        if BackMsg.FromString(frame).HasField("rerun_script"):
            self.state = "asked"

    def received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.state = "running"
        elif message.HasField("script_finished") and self.state == "running":
            is_early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.state = "asked" if is_early else "done"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """To save time, the opening comparison is stopped and the opening schedule left out."""
    folder = tmp_path_factory.mktemp("dashboard")
    (folder / "runs").mkdir()
    (folder / "runs/.opened-schedule").touch()
    with dashboard(folder) as address, chromium() as browser:
        page, requested = new_page(browser), []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("request", lambda request: requested.append(request.url))
        page.reruns = Reruns()
        page.on("websocket", page.reruns.watch)
        page.goto(address)
        expect(status(page, "Does learning pay?|So far")).to_be_visible()
        click(page, "Stop")
        expect(status(page, "Stopped")).to_be_visible()
        yield page
    assert address.startswith("http://127.0.0.1:")
    assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []


@pytest.fixture
def page(visit):
    yield visit
    expect(visit.get_by_test_id("stException")).to_have_count(0)


def status(page, pattern):
    return page.get_by_role("status").filter(has_text=re.compile(pattern))


def settle(page):
    """Wait for the page to act on its last event, and then for the run that it asked for."""
    deadline = time.monotonic() + PATIENCE
    page.evaluate(TWO_FRAMES)
    while page.reruns.state != "done":
        assert time.monotonic() < deadline
        page.evaluate(TWO_FRAMES)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click(page, name):
    settle(page)
    page.get_by_role("button", name=name, exact=True).click()


def turn_to(page, name, heading):
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    settle(page)


def select(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def fill(page, label, value):
    page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Tab")
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path()


def model_files(folder, count):
    paths = [folder / f"store_{k}.mps" for k in range(count)]
    for k, path in enumerate(paths):
        rv.write_problem(storage(k), path)
    return paths


def test_a_policy_is_trained_and_then_compared_on_uploaded_models(page, tmp_path):
    paths = model_files(tmp_path, 7)
    turn_to(page, "Policies", "Train a policy")
    expect(status(page, "“shipped” was trained for SCIP")).to_be_visible()
    select(page, "Instances", "My own MPS, LP or UAI files")
    upload(page, "Models", *paths[:5])
    select(page, "Method", "basis")
    fill(page, "Budget (s)", "86400")
    click(page, "Start training")
    expect(status(page, "“my-policy” was trained for SCIP on 5 models")).to_be_visible()
    assert rv.Policy.load(download(page, "Download the policy")).lp_start is not None

    turn_to(page, "Compare", "New comparison")
    select(page, "Instances", "My own MPS, LP or UAI files")
    upload(page, "Models", *paths[5:])
    select(page, "Policies", "my-policy")
    turn_to(page, "Policies", "Train a policy")  # which loses neither files nor choices
    turn_to(page, "Compare", "New comparison")
    expect(page.get_by_text("Still using store_5.mps and 1 more.")).to_be_visible()
    click(page, "Run the comparison")
    page.wait_for_url(re.compile("run="))
    page.reload()  # which loses nothing
    expect(
        status(page, "^Policy “my-policy”.*all objectives agree, and 2 of 2 instances")
    ).to_be_visible()
    expect(pictures(page)).to_have_count(5)
    runs = pd.read_csv(download(page, "Download CSV"))
    assert list(runs["policy"]) == ["default", "no-learning", "shipped", "my-policy"] * 2
    optima = [rv.solve(path).objective for path in paths[5:] for _ in range(4)]
    assert list(runs["objective"]) == pytest.approx(optima, rel=2e-4)
    assert len(rv.Report.load(download(page, "Download the report")).runs) == 8


def test_a_stored_report_opens_with_its_names_as_text(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    turn_to(page, "Compare", "New comparison")
    (bad := tmp_path / "*bad*.report").write_text("{")
    upload(page, "stored report", bad)
    with pytest.raises(rv.InputError) as refusal:
        rv.Report.load(bad.name)
    expect(page.get_by_role("alert")).to_have_text(f"error: {refusal.value}")

    report(*timed({"default": [1, 2], MARKUP: [2, 4]})).save(stored := tmp_path / "loss.report")
    upload(page, "stored report", stored)
    loss = status(page, re.escape(f"“{MARKUP}” is 2x slower"))
    expect(loss).to_have_class(re.compile("bad"))
    expect(pictures(page)).to_have_count(5)
    assert pd.read_csv(download(page, "Download CSV"))["policy"].iloc[-1] == f"'{MARKUP}"

    page.get_by_role("button", name="Delete").click()
    click(page, "Delete it, with its files")
    expect(loss).to_have_count(0)


def test_a_valley_is_uploaded_edited_scheduled_and_downloaded(page, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    valley, prices, inflows = hydro_files(tmp_path)
    turn_to(page, "Schedule", "New schedule")
    select(page, "Valley", "My own file")
    select(page, "Prices and inflows", "My own files")
    (bad := tmp_path / "bad.toml").write_text('name = "x"')
    upload(page, "Valley (.toml)", bad)
    message = cli("hydro", "schedule", bad.name, "--prices", prices, "--inflows", inflows)[2]
    expect(page.get_by_role("alert")).to_have_text(message)

    for label, path in (("Valley (.toml)", valley), ("Prices", prices), ("Inflows", inflows)):
        upload(page, label, path)
    fill(page, "Days", "2")
    page.get_by_text("Volumes and targets").click()
    fill(page, "Target volume of reservoir 1", "294.5")
    click(page, "Solve")
    expect(status(page, "Ain earns EUR .*: optimal")).to_be_visible()
    expect(pictures(page)).to_have_count(2)

    table = pd.read_csv(download(page, "Download CSV"))
    assert len(table) == 48
    assert table["volume vouglans (hm3)"].iloc[-1] == pytest.approx(294.5)
    with xr.open_dataset(download(page, "Download NetCDF"), engine="netcdf4") as data:
        revenue = float((data["power"] * data["price"]).sum())
    expect(status(page, f"EUR {revenue:,.0f}")).to_be_visible()

    click(page, "Solve again with the default solver")
    expect(page.get_by_text("shipped against the default")).to_be_visible()
    shown = re.findall(r"objective: EUR ([\d,]+)", page.get_by_test_id("stMain").inner_text())
    assert [int(euros.replace(",", "")) for euros in shown] == pytest.approx([revenue] * 2, 2e-4)


def hydro_files(folder):
    """Real series where they are present."""
    if SHARED.is_dir():
        names = "ain.toml", "prices_fr_2023_2025.csv", "inflows_ain_2023_2025.csv"
        return [SHARED / "data" / name for name in names]
    prices, inflows = hydro.synthetic_series(hydro.Valley.built_in())
    prices.to_pandas().to_csv(folder / "prices.csv")
    inflows.to_pandas().to_csv(folder / "inflows.csv")
    valley = ROOT / "apps/hydro/resolvent_hydro/data/ain.toml"
    return valley, folder / "prices.csv", folder / "inflows.csv"


def test_lp_starts_opens_on_cold_beside_warm(page):
    turn_to(page, "LP starts", "Cold beside warm")
    expect(status(page, "^Policy “shipped”.* the cold start.* 20 of 20")).to_be_visible()
    iterations = pd.read_csv(download(page, "Download CSV")).groupby("policy")["iterations"].sum()
    assert iterations["shipped"] < iterations["default"]

    select(page, "LP method", "Interior point")
    fill(page, "How many", "1")
    fill(page, "Days", "1")
    click(page, "Run cold and warm")
    expect(status(page, "“shipped” had no start")).to_be_visible()
    expect(pictures(page)).to_have_count(3)
