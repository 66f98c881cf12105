import csv
import io

import pytest

from reports import report, run
from resolvent_dashboard.views.reports import as_csv, runs_table


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_a_name_in_the_csv_is_no_formula_and_a_negative_number_stays_one(name):
    runs = run(name, "default", 2, objective=-5.0), run(name, name, 1), run(name, 'é,"x"', 1)
    rows = list(csv.DictReader(io.StringIO(as_csv(runs_table(report(*runs))).decode("utf-8-sig"))))
    assert [row["policy"] for row in rows] == ["default", f"'{name}", 'é,"x"']
    assert (rows[0]["instance"], rows[0]["objective"]) == (f"'{name}", "-5.0")
    assert rows[1]["speed-up"] == "2.0"
