import csv

import numpy as np
import pytest

import resolvent as rv
from branching_support import auction, bare, general_integers, optimum
from patience import BUDGET
from resolvent.methods.gmi.brancher import GmiStrong, gmi_splits
from support import SHARED, Answers, needs_shared

pytestmark = pytest.mark.filterwarnings("error")
QUICK = ("flugpl", "gt2", "lseu", "p0033", "egout", "semi-integer")  # a benchmark has them all


class Counting(GmiStrong):
    splits = 0

    def score(self, node):
        scores = super().score(node)
        Counting.splits += node.split is not None
        return scores


@pytest.mark.slow
@pytest.mark.parametrize("make", [auction, general_integers])
def test_splits_are_taken_and_change_no_answer(make):
    Counting.splits = 0
    for seed in range(2 if make is auction else 10):
        result = rv.solve(make(seed), policy=bare(Counting(depth=6)), gap=0)
        assert (result.status, result.unused) == ("optimal", ())
        assert result.objective == pytest.approx(optimum(make, seed))
    assert Counting.splits


def test_a_split_closes_what_no_single_variable_can():
    """With x - y = 1/2, every branching on a variable leaves an LP solution."""
    problem = rv.Problem.from_arrays([1, 1], [[2, -2]], 0.6, 1.4, upper=40, integer=True)
    options = {"propagating/maxrounds": 0, "propagating/maxroundsroot": 0, "conflict/enable": False}
    single, split = (
        rv.solve(problem, policy=bare(GmiStrong(depth)), options=options) for depth in (0, 1)
    )
    assert single.status == split.status == "infeasible"
    assert split.nodes <= 3 and single.nodes > 40


def test_each_split_has_whole_weights_and_cuts_the_lp_solution_off():
    levels = []

    def look(node):
        for split in gmi_splits(node):
            values = [variable.getLPSol() for variable in split.variables]
            levels.append((np.dot(split.weights, values) - split.below, *np.mod(split.weights, 1)))

    rv.solve(general_integers(0), policy=bare(Answers(look)))
    assert levels and all(0 < level < 1 and not any(parts) for level, *parts in levels)


@pytest.mark.slow
def test_the_depth_is_trained_and_stored(tmp_path):
    models = map(general_integers, range(3))
    policy = rv.train(models, "gmi-strong", BUDGET, options={"depth": 2}, workers=1, progress=False)
    policy.save(tmp_path / "p")
    assert rv.Policy.load(tmp_path / "p").brancher == GmiStrong(2)


@pytest.mark.slow
@needs_shared
def test_published_optima_are_unchanged():
    with (SHARED / "instances/answers.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"][4:-4] in QUICK]
    assert len(rows) == len(QUICK)
    for row in rows:
        result = rv.solve(SHARED / "instances" / row["file"], policy="gmi-strong", gap=0)
        assert (result.status, result.unused) == (row["status"], ()), row["file"]
        if row["objective"]:
            assert result.objective == pytest.approx(float(row["objective"]), rel=1e-6, abs=1e-6)
