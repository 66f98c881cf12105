import pytest

from reports import report, run, timed
from resolvent_dashboard.views.verdict import verdict

PROOF = "all objectives agree, and 2 of 2 instances were proven."


@pytest.mark.parametrize(
    ("seconds", "tone", "speed"),
    [
        ([1, 2], "good", "is 4x faster than default SCIP (95% interval: 4x to 4x)"),
        ([8, 16], "bad", "is 2x slower than default SCIP (95% interval: 2x to 2x)"),
        (
            [1, 8],
            "plain",
            "is not clearly faster or slower than default SCIP "
            "(2x faster; too few instances for a useful interval)",
        ),
        (
            [3.6, 8],  # exp(0.0527 ± 12.71 · 0.0527)
            "plain",
            "is not clearly faster or slower than default SCIP "
            "(1.05x faster; 95% interval: 1.85x slower to 2.06x faster)",
        ),
    ],
)
def test_a_win_a_loss_and_a_doubt_each_get_their_sentence(seconds, tone, speed):
    runs = timed({"default": [4, 8], "mine": seconds})
    assert verdict(report(*runs)) == (tone, [f"Policy “mine” {speed}, {PROOF}"])


def test_the_learned_policy_leads_even_where_the_control_beats_it():
    runs = timed({"default": [8, 16], "no-learning": [1, 2], "mine": [2, 4]})
    _, (sentence, added) = verdict(report(*runs))
    assert sentence.startswith("Policy “mine” is 4x faster than default SCIP")
    assert added.startswith("What learning adds: “mine” is 2x slower than no-learning")


def test_the_baseline_is_the_faster_default_solver():
    scip = timed({"default": [9, 9], "mine": [1, 1]})
    highs = timed({"default": [2, 2], "mine": [1, 1]}, solver="highs")
    assert "2x faster than default HiGHS" in verdict(report(*scip, *highs))[1][0]


def test_speed_does_not_hide_a_disagreement_or_a_missing_proof():
    runs = timed({"default": [4, 8], "mine": [1]})
    tone, [sentence] = verdict(report(*runs, run("i1", "mine", 2, objective=90.0, bound=90.0)))
    assert (tone, "objectives DISAGREE on i1" in sentence) == ("bad", True)
    tone, [sentence] = verdict(report(*runs, run("i1", "mine", 2, status="feasible")))
    assert (tone, "1 of 2 instances were proven (by the default, 2)" in sentence) == ("bad", True)


def test_one_instance_gives_no_interval():
    tone, [sentence] = verdict(report(*timed({"default": [4], "mine": [1]})))
    assert (tone, "one instance, so no interval" in sentence) == ("plain", True)
