import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "examples").glob("*.py")))
def test_an_example_prints_what_its_last_line_promises(name, tmp_path):
    example = ROOT / "examples" / name
    _, promise = example.read_text().strip().split("# Prints, among other things: ")
    assert promise in subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
