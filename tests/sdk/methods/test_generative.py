import numpy as np
import pytest

from branching_support import (
    gain_over_random,
)
from resolvent.methods.generative.brancher import confident_scores

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_it_follows_strong_branching_and_survives_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("resolvent.training.dataset._MOST_EPOCHS", 8)
    assert gain_over_random("generative", tmp_path) > 0.15


def test_the_confidence_rule_prefers_a_steady_candidate_to_a_slightly_better_erratic_one():
    samples = np.array([[0.6, 1.1, 0.2], [0.6, 0.2, 0.2]])
    expected = [0.6, 0.65 * np.exp(-(0.45**2) / (0.65**2 + 1e-3)), 0.2]
    assert np.exp(confident_scores(samples)) == pytest.approx(expected)
