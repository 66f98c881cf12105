import os
import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.parametrize(
    ("back", "is_refused"),
    [
        ("", False),
        ("def late():\n    from toy import a\n", True),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from toy import a\n", True),
    ],
)
def test_the_check_refuses_a_circle_of_any_kind(tmp_path, back, is_refused):
    (tmp_path / "toy").mkdir()
    for name, text in {"__init__": "", "a": "import toy.b", "b": "import toy.c", "c": back}.items():
        (tmp_path / "toy" / f"{name}.py").write_text(text)
    command = [sys.executable, ROOT / ".ci/check-imports", "toy"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, "toy.b -> toy.c" in done.stderr) == (is_refused, is_refused)
