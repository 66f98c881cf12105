import subprocess
import sys

import pytest

import resolvent as rv
from branching_support import gain_over_random
from support import knapsack

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_it_follows_strong_branching_and_survives_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("resolvent.training.dataset._MOST_EPOCHS", 8)
    assert gain_over_random("imitation", tmp_path) > 0.15


def test_without_torch_the_message_gives_the_install_command(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from resolvent.cli import main; main()"
    rv.write_problem(knapsack(), tmp_path / "a.mps")
    arguments = ["train", tmp_path, "--method", "imitation", "--out", tmp_path / "a.policy"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert 'pip install ".[learn]"' in done.stderr
