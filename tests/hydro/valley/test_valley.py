import tomllib

import pytest
import tomli_w

import resolvent as rv
import resolvent_hydro as hydro
from resolvent_hydro.valley import DATA

TEXT = (DATA / "ain.toml").read_text()


def test_the_built_in_valley_has_six_plants_and_fifteen_units():
    valley = hydro.Valley.built_in()
    assert (len(valley.reservoirs), sum(len(lake.units) for lake in valley.reservoirs)) == (6, 15)
    assert [lake.name for lake in valley.upstream()["cize_bolozon"]] == ["coiselet", "moux"]
    assert valley.from_the_top()[-1].name == "allement"


def test_the_full_valley_uses_every_key_and_survives_a_round_trip():
    valley = hydro.Valley.built_in("full")
    units = [unit for lake in valley.reservoirs for unit in lake.units]
    for kind, members in ((hydro.Reservoir, valley.reservoirs), (hydro.Unit, units)):
        assert set().union(*(m.model_fields_set for m in members)) == set(kind.model_fields)
    text = tomli_w.dumps(valley.model_dump(by_alias=True, exclude_none=True))
    assert hydro.Valley.model_validate(tomllib.loads(text)) == valley


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.toml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert hydro.Valley.load(tmp_path / "a.toml") == hydro.Valley.built_in()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_spill_m3s = 300.0", "max_spil_m3s = 300.0", "'moux': max_spil_m3s: unknown key"),
        ('name = "Ain"', 'name = "Ain"\nowner = "x"', "owner: unknown key"),
        ('name = "allement"', 'name = "allement"\ndownstream = "moux"', "downstream: .* loop"),
        ('downstream = "allement"', 'downstream = "cize_bolozon"', "loop"),
        ('downstream = "allement"', 'downstream = "sea"', "'cize_bolozon': downstream names 'sea'"),
        ("min_mw = 2.5", "min_mw = 5", r"'allement': unit 1: min_mw \(5\) is above max_mw \(4\)"),
        (
            "initial_volume_hm3 = 0.6",
            "initial_volume_hm3 = 2",
            "'saut_mortier': initial_volume_hm3",
        ),
        ("target_volume_hm3 = 285.0", "target_volume_hm3 = 421", "'vouglans': target_volume_hm3"),
        ("target_volume_hm3 = 285.0", "target_volume_hm3 = -1", "'vouglans': target_volume_hm3"),
        ("max_volume_hm3 = 4.0", "max_volume_hm3 = nan", "'moux': max_volume_hm3"),
        ("max_volume_hm3 = 4.0", "max_volume_hm3 = true", "'moux': max_volume_hm3"),
        ("285.0", "285.0\nwater_value_eur_per_hm3 = 1", "not both"),
        ('name = "moux"', 'name = "Coiselet"', "2 reservoirs are called 'coiselet'"),
        ("Europe/Paris", "Paris", "timezone: unknown time zone"),
        ("min_mw = 2.5", "min_mw = 2.5, forbidden_mw = [[3, 5]]", "unit 1: forbidden_mw needs"),
        ("min_mw = 2.5", "min_mw = 2.5, curve = [{ mw = 3, m3s = 1 }]", "reach from 2.5 to 4 MW"),
        ("min_mw = 2.5", 'min_mw = 2.5, name = "2"', "two units have the same name"),
        ("min_mw = 2.5, ", "", "unit 1: give min_mw"),
        ('name = "moux"', 'name = "moux"\nspill_to = "sea"', "spill_to names 'sea'"),
        ('name = "allement"', 'name = "allement"\nspill_to = "moux"', "loop"),
        ('name = "moux"', 'name = "moux"\nrated_head_m = 9', "head_curve and rated_head_m"),
        ("285.0", '[{ time = "02-30", hm3 = 1 }]', "target_volume_hm3, entry 1: time: '02-30'"),
        (
            'name = "moux"',
            'name = "moux"\nlimits = [{ start = 2025-02-01, end = 2025-01-01 }]',
            "'moux': limits, entry 1: end .* must lie after start",
        ),
        (
            "target_volume_hm3 = 285.0",
            "water_value_eur_per_hm3 = [{ from_hm3 = 0, eur_per_hm3 = 1 }, "
            "{ from_hm3 = 9, eur_per_hm3 = 2 }]",
            "never rise",
        ),
        ("= 4.0\n", "= 4,0\n", "not valid TOML.*line"),
    ],
)
def test_a_fault_is_named_by_its_field(tmp_path, old, new, message):
    (tmp_path / "a.toml").write_text(TEXT.replace(old, new, 1))
    with pytest.raises(rv.InputError, match=message):
        hydro.Valley.load(tmp_path / "a.toml")


def test_a_change_is_validated():
    valley = hydro.Valley.built_in()
    assert valley.changed("moux", initial_volume_hm3=1).reservoirs[3].initial_volume_hm3 == 1
    with pytest.raises(rv.InputError, match="initial_volume_hm3"):
        valley.changed("moux", initial_volume_hm3=5)
