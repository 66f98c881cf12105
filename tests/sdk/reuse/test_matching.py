import numpy as np
import pytest

from daily import depots, lots, orders, permuted, unnamed
from resolvent.engine.observed import Observed
from resolvent.reuse.experience import Experience
from resolvent.reuse.kinds import are_positional, row_classes


def numbered(problem, known=None):
    """An experience whose latest point holds each variable's place."""
    seen = Observed(integers=np.arange(problem.shape[1], dtype=float))
    return (known or Experience.empty()).matched(problem).after(seen)


def sources(today, yesterday):
    """For each of today's names, the name of yesterday's variable that it is matched with."""
    places = numbered(yesterday).matched(today).points[0]
    found = (None if np.isnan(j) else yesterday.names[int(j)] for j in places)
    return dict(zip(today.names, found, strict=True))


def test_names_are_matched_in_any_order():
    rng = np.random.default_rng(0)
    m, n = depots(1).shape
    matches = sources(permuted(depots(1), rng.permutation(n), rng.permutation(m)), depots(0))
    assert all(today == yesterday for today, yesterday in matches.items())


def test_a_variable_that_comes_back_is_remembered():
    days = [orders(0), orders(0, catalogue=14), orders(1), orders(0)]
    gone = set(days[0].names) - set(days[2].names)
    known = numbered(days[2], numbered(days[0])).matched(days[3])
    assert gone and known.points[1].tolist() == list(range(len(days[0].names)))
    assert {days[3].names[j] for j in np.flatnonzero(np.isnan(known.points[0]))} == gone


def test_a_name_that_stays_away_is_forgotten():
    known = numbered(orders(0))
    for _ in range(35):
        known = numbered(orders(1), known)
    assert known.columns.labels.names == orders(1).names


def test_positional_names_are_matched_by_place():
    assert all(a == b for a, b in sources(unnamed(depots(1)), unnamed(depots(0))).items())


def test_positional_names_follow_the_structure_when_groups_move():
    m, n = depots(0).shape
    order = np.roll(np.arange(n), -8)  # the binaries now come last
    matches = sources(unnamed(permuted(depots(1), order, np.arange(m))), unnamed(depots(0)))
    assert list(matches.values()) == [f"x{j}" for j in order]


def test_positional_names_survive_a_group_that_grows():
    matches = sources(unnamed(depots(0, sites=9)), unnamed(depots(0)))
    assert (matches["x7"], matches["x8"], matches["x9"]) == ("x7", None, "x8")


@pytest.mark.parametrize("shift", [1, 3])
def test_a_horizon_that_is_numbered_afresh_is_matched_by_its_shift(shift):
    matches = sources(lots(shift), lots(0))
    assert matches["setup[2,0]"] == f"setup[2,{shift}]"
    assert matches["stock[1,4]"] == f"stock[1,{4 + shift}]"
    assert matches["setup[0,7]"] == "setup[0,7]"  # a new period


def test_data_that_only_change_are_not_taken_for_a_shift():
    for today, yesterday in ((lots(50), lots(0)), (depots(1), depots(0))):
        assert all(a == b for a, b in sources(today, yesterday).items())


def test_periods_with_lasting_labels_keep_them():
    today, yesterday = (lots(first, label=lambda first, t: first + t) for first in (2, 0))
    matches = sources(today, yesterday)
    assert (matches["setup[1,5]"], matches["setup[1,8]"]) == ("setup[1,5]", "setup[1,0]")


def test_a_new_date_takes_the_place_of_the_last():
    today, yesterday = (lots(d, label=lambda d, t: f"2025-03-{d} {t}h") for d in (20, 10))
    assert sources(today, yesterday)["make[2,2025-03-20 6h]"] == "make[2,2025-03-10 6h]"


@pytest.mark.parametrize(
    ("names", "positional"),
    [
        (["x1", "x2", "x10"], True),
        (["C0000001", "C0000002"], True),
        (["c_e_x3_", "c_u_x4_"], True),
        (["x[1]", "x[2]"], False),
        (["open_1", "open_2"], False),
        (["on1", "up1", "down1"], False),
    ],
)
def test_which_names_are_only_positional(names, positional):
    assert are_positional(names) == positional


def test_rows_fall_into_the_same_classes_with_or_without_names():
    named, bare = row_classes(depots(0)), row_classes(unnamed(depots(0)))
    assert len(set(named)) == len(set(zip(named, bare, strict=True))) == 3
