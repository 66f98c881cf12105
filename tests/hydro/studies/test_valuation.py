"""Water values resume after an interruption."""

import numpy as np
import pytest

import resolvent as rv
import resolvent_hydro as hydro
from resolvent.checkpoints import Store
from valleys import lake, series, valley

RIVER = valley(lake())
PRICES, INFLOWS = series(RIVER, np.arange(48) % 30, inflow=1.0)
TERMS = {"start": "2025-01-06", "days": 2, "stage_days": 1, "levels": 3, "workers": 1}


@pytest.fixture
def solved(monkeypatch):
    """The keys of the transitions that were solved. Ctrl-C comes after the fourth."""
    put = Store.put
    keys = []

    def counted(self, key, arrays):
        put(self, key, arrays)
        keys.append(key)
        if len(keys) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "put", counted)
    monkeypatch.setattr(rv.Pool, "each", lambda self, task, items: enumerate(map(task, items)))
    return keys


@pytest.mark.slow
def test_a_run_resumes_and_changed_inputs_are_solved_again(solved, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        hydro.water_values(RIVER, PRICES, INFLOWS, checkpoints=tmp_path, **TERMS)
    hydro.water_values(RIVER, PRICES + 1, INFLOWS, checkpoints=tmp_path, **TERMS)
    assert len(solved) == 4 + 6
    resumed = hydro.water_values(RIVER, PRICES, INFLOWS, checkpoints=tmp_path, **TERMS)
    assert len(solved) == 4 + 6 + 2 and not list(tmp_path.iterdir())
    whole = hydro.water_values(RIVER, PRICES, INFLOWS, **TERMS)
    assert resumed.to_pandas().equals(whole.to_pandas())


@pytest.mark.slow
def test_the_command_keeps_its_checkpoints_until_its_file_is_written(
    solved, cli, tmp_path, monkeypatch
):
    def full_disk(table, path):
        raise OSError("no space left")

    kept = tmp_path / "kept"
    command = ["hydro", "water-values", "--start", "2025-01-06", "--days", 1, "--levels", 5]
    command += ["--scenarios", 1, "--gap", 0.05, "--checkpoints", kept, "--out", tmp_path / "v.csv"]
    code, _, err = cli(*command)
    assert code == 130 and "the same command resumes" in err
    with monkeypatch.context() as patch:
        patch.setattr(hydro.WaterValues, "save", full_disk)
        assert cli(*command)[0] == 2 and len(list(kept.iterdir())) == 5
    assert cli(*command)[0] == 0 and len(solved) == 5 and not list(kept.iterdir())
    assert hydro.WaterValues.load(tmp_path / "v.csv").eur_per_hm3.shape == (2, 4)
