"""The unpacked copy of a model in the user's cache."""

import os
import pickle
from dataclasses import replace

import pytest

from tagger import Tagger
from tagger.model.storage import file, unpacked


def test_it_is_optional_and_is_replaced_when_damaged(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacked, "_SAMPLE_EVERY", 2048)
    path, words = tmp_path / "a.model", [[word for word, _ in one] for one in sample]
    Tagger.train(sample).save(path)
    expected = Tagger(file.load(path)).tag_with_confidence(words)
    for cache in (path / "not a folder", tmp_path / "cache"):
        monkeypatch.setattr(unpacked, "cache_folder", lambda cache=cache: cache)
        assert Tagger(unpacked.load(path)).tag_with_confidence(words) == expected
    (copy,) = cache.iterdir()
    whole = copy.read_bytes()
    holed = whole[:4000] + bytes(len(whole) // 2) + whole[4000 + len(whole) // 2 :]
    flipped = whole[:700] + bytes([whole[700] ^ 1]) + whole[701:]
    for damaged in (b"", whole[:5000], whole[:-3], holed, flipped):
        written = copy.stat().st_mtime
        copy.unlink()
        copy.write_bytes(damaged)
        if damaged is holed:  # A power cut does not change the time.
            os.utime(copy, (written, written))
        (cache / ".tagger-killed.part").touch()
        assert Tagger(unpacked.load(path)).tag_with_confidence(words) == expected
        assert copy.read_bytes()[:-16] == whole[:-16]
        assert list(cache.iterdir()) == [copy]


def test_a_user_with_no_home_needs_no_cache(monkeypatch, sample, tmp_path):
    def no_entry(uid):
        raise KeyError(uid)

    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pytest.importorskip("pwd"), "getpwuid", no_entry)
    monkeypatch.chdir(tmp_path)
    Tagger.train(sample).save("a.model")
    assert Tagger(unpacked.load(tmp_path / "a.model")).tag(["The"]) == [("The", "DET")]
    assert os.listdir() == ["a.model"]


def test_counts_that_are_read_late_are_whole(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacked, "cache_folder", lambda: tmp_path / "cache")
    trained("fr_sequoia").save(path := tmp_path / "a.model")
    model = unpacked.load(path)
    Tagger(model).annotate("Les chats dorment.")
    assert "lemmas" not in vars(model.counts)
    model = replace(model, counts=pickle.loads(pickle.dumps(model.counts)))
    assert file.to_bytes(model, "") == path.read_bytes()
