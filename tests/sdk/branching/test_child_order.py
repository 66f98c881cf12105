import numpy as np
import pytest

import resolvent as rv
from branching_support import bare, general_integers, optimum
from support import Answers


@pytest.mark.parametrize("is_up", [False, True])
def test_the_child_that_a_rule_prefers_is_visited_first(is_up):
    def score(node):
        node.up_first = np.full(len(node.values), is_up)
        return node.fractions

    episode, result = rv.play(general_integers(1), bare(Answers(score)), depth_first=True, gap=0)
    visits = [[episode.nodes[k].visit for k in node.children] for node in episode.nodes.values()]
    both = [pair for pair in visits if len(pair) == 2 and None not in pair]
    assert both and all((up < down) == is_up for down, up in both)
    assert result.objective == pytest.approx(optimum(general_integers, 1))
