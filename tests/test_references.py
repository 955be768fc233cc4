import random

from dmfp.references import load


def test_a_users_file_replaces_no_library_and_may_import_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")  # so that the path is restored afterwards
    folder = tmp_path / "a:b c"
    folder.mkdir()
    (folder / "its_neighbour.py").write_text("X = 4")
    (folder / "random.py").write_text("import random\nfrom its_neighbour import X")
    assert load(f"{folder}/random.py:X") == 4
    assert load(f"{folder}/random.py").random is random
