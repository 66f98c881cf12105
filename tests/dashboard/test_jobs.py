from resolvent_dashboard.jobs import is_instance


def test_a_packed_uai_model_with_evidence_is_no_instance_itself():
    names = ["a.uai.bz2", "a.1.evid", "b.uai", "b.uai.evid.zip", "c.uai.xz", "d.mps.zip"]
    instances = [name for name in names if is_instance(name, names)]
    assert instances == ["a.1.evid", "b.uai.evid.zip", "c.uai.xz", "d.mps.zip"]
