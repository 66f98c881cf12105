import grimp

REPLAY = "resolvent_hydro.plan.replay"


def test_the_replay_shares_no_code_with_the_model():
    graph = grimp.build_graph("resolvent_hydro", cache_dir=None)
    assert graph.chain_exists(REPLAY, "resolvent_hydro.case", as_packages=True)
    assert not graph.chain_exists(REPLAY, "resolvent_hydro.model", as_packages=True)
