"""The dashboard's command and a real Chromium, for its test and its benchmark."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from patience import PATIENCE

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def dashboard(folder):
    """Yield the address of a dashboard, which is then stopped as Ctrl-C would."""
    command = [Path(sys.executable).with_name("resolvent"), "dashboard", "--no-browser"]
    command += ["--port", "0", "--folder", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(PATIENCE)
            finally:
                server.kill()
    assert server.returncode == 0


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)


def new_page(browser):
    """With an empty cache."""
    return browser.new_context(viewport={"width": 1440, "height": 900}).new_page()


def upload(page, label, *paths):
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    with page.expect_response(lambda response: "upload_file" in response.url):
        uploader.locator("input[type=file]").set_input_files(paths)


def pictures(page):
    return page.get_by_test_id("stMain").locator("img")
