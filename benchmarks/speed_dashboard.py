"""How soon the dashboard shows its first page, and a report of 1,000 runs, in a real Chromium.

It is the `dashboard` section of speed.py.
Every repeat has a new server, a new folder and an empty browser cache.
"""

import itertools
import statistics
import sys
import time
from pathlib import Path

from stopwatch import show

import resolvent as rv
import resolvent_hydro as hydro

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import chromium, dashboard, new_page, upload

RUNS = 1000
_IS_DRAWN = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    const pictures = [...main.querySelectorAll('img')].filter(p => p.complete && p.naturalWidth);
    const hasVerdict = main.innerText.includes('of 250 instances');
    return hasVerdict && pictures.length == 5 && main.querySelector('canvas');
}"""


def large_report():
    """Real runs with their traces, repeated under other names."""
    policies = ["no-learning", "pseudocost", hydro.shipped_policy()]
    real = rv.compare(hydro.sample_problems(2, days=3), policies, agreement=False, progress=False)
    runs = [
        run.model_copy(
            update={"instance": f"case_{k // 4}", "seconds": run.seconds * (1 + k / RUNS)}
        )
        for k, run in zip(range(RUNS), itertools.cycle(real.runs))
    ]
    return real.model_copy(update={"runs": tuple(runs)})


def open_page(page, address):
    page.goto(address)
    page.get_by_role("button", name="Run the comparison").wait_for()
    page.get_by_role("status").filter(has_text="Does learning pay?").wait_for()


def measure(browser, folder, report):
    page = new_page(browser)
    began = time.perf_counter()
    with dashboard(folder) as address:
        open_page(page, address)
        first = time.perf_counter() - began
        page.get_by_role("button", name="Stop").click()
        page.get_by_text("Stopped.").wait_for()
        time.sleep(3)  # a person looks for the file
        began = time.perf_counter()
        upload(page, "stored report", report)
        page.wait_for_function(_IS_DRAWN)
        drawn = time.perf_counter() - began
        page.close()
    return {"first page, from typing the command": first, f"{RUNS} runs, from the upload": drawn}


def run(scratch, repeats):
    with chromium() as browser:
        large_report().save(report := scratch / "large.report")
        times = [measure(browser, scratch / f"dashboard {k}", report) for k in range(repeats)]
    for name in times[0]:
        show(name, statistics.median(own[name] for own in times))
