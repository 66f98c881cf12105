import pytest
import torch

from resolvent.nn import histogram

pytestmark = pytest.mark.slow


def test_a_histogram_keeps_its_value():
    logs = torch.tensor([1.0, 3.3, 9.7])
    assert histogram.mean_log(histogram.smeared(logs).log()) == pytest.approx(logs, abs=0.01)
