import re

from femrigid.demos import rov


def test_vehicle_wraps_its_cable_round_the_pile_and_is_reeled_back(tmp_path, capsys, monkeypatch):
    results = []
    monkeypatch.setattr(rov, "write_pictures", lambda result, *_: results.append(result))
    rov.run(tmp_path)
    turns = re.search(r"([\d.]+) turns at most, ([\d.]+) at the end", capsys.readouterr().out)
    assert float(turns[1]) > 1 > 0.5 > float(turns[2])
    assert 0 < results[0]["cable on pile"].overlap.max() < 0.1 * results[0]["cable"].diameter
