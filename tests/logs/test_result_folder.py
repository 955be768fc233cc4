"""Nothing of a user's is lost when a folder is filled again."""

import os
from pathlib import Path

import pytest

import dmfp
from dmfp.logs.result_folder import fill, require_inputs_safe

OLD, NEW = ({"policy.csv": age, "summary.txt": age} for age in (b"old", b"new"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_only_our_own_files_are_overwritten(tmp_path):
    fill(tmp_path, OLD)
    for edit, kept in ((b"first edit", "kept-1"), (b"second edit", "kept-2")):
        (tmp_path / "policy.csv").write_bytes(edit)
        assert fill(tmp_path, NEW) == tmp_path / kept
        assert contents(tmp_path / kept) == {"policy.csv": edit}
        assert contents(tmp_path).items() >= NEW.items()
    assert fill(tmp_path, OLD) is None


def test_an_edited_input_is_refused_under_any_name(tmp_path):
    fill(tmp_path, OLD)
    (link := tmp_path / "mine.csv").symlink_to("policy.csv")
    require_inputs_safe(tmp_path, [link])
    link.write_text("edited")
    with pytest.raises(dmfp.InputError, match="would be replaced"):
        require_inputs_safe(tmp_path, [link])


@pytest.mark.parametrize("call", range(3))
@pytest.mark.parametrize(
    ("owner", "step", "fault", "left"),
    [
        (os, "fsync", KeyboardInterrupt, OLD),
        (os, "fsync", OSError, OLD),
        (Path, "replace", KeyboardInterrupt, NEW),
    ],
)
def test_an_interrupt_leaves_all_old_or_all_new(
    tmp_path, monkeypatch, owner, step, fault, left, call
):
    fill(tmp_path / "expected", left)
    fill(tmp_path / "found", OLD)
    real, calls = getattr(owner, step), iter(range(99))

    def failing(*arguments):
        if next(calls) == call:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(fault):
        fill(tmp_path / "found", NEW)
    assert contents(tmp_path / "found") == contents(tmp_path / "expected")
