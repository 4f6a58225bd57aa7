import errno
import os
import sys
from pathlib import Path

import pytest

from digitree.core import SampleStore, kernel_cache
from digitree.core.evaluation.experiment import windows_word
from digitree.core.saving import replacing


def test_a_failure_leaves_the_old_file_and_no_litter(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as scratch:
        scratch.write_text(str(1 / 0))
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"a": "old"}


def test_a_new_file_is_made_beside_its_place_with_the_usual_rights(tmp_path):
    (tmp_path / "usual").touch()
    with replacing(tmp_path / "a") as scratch:
        assert scratch.parent == tmp_path
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_locked_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(PermissionError), replacing(tmp_path / "a"):
        pass
    assert len(tries) == 1
    assert kernel_cache.cache_folder.__wrapped__() is None
    assert len(tries) <= 5


def test_a_store_works_by_a_path_that_starts_like_a_share(tmp_path):
    share = rf"\\?\{tmp_path}" if sys.platform == "win32" else f"/{tmp_path}"
    store = SampleStore(share)
    store.add([[(0, 0), (1, 1)]], 1)
    store.export(exported := Path(share, "a.digitree"))
    assert SampleStore(Path(share, "other")).import_from(exported) == 1


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\digits.zip", r"C:\data\digits.zip"),
        (r"C:\R&D\digits(1).zip", r'"C:\R&D\digits(1).zip"'),
        ("kdtree,brute", '"kdtree,brute"'),
        ("C:\\my data\\", '"C:\\my data\\\\"'),
        (r"\\host\c$\Bo's", r"'\\host\c$\Bo''s'"),
    ],
)
def test_words_are_quoted_for_a_windows_shell(word, quoted):
    assert windows_word(word) == quoted
