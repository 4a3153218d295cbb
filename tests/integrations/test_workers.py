"""A tagger in other processes."""

import multiprocessing
import os
import pickle
import signal
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client

from tagger import Tagger
from tagger.model.storage import file


def test_a_bundled_model_pickles_by_name():
    tagger = Tagger.load("en-penn", lexicon={"cat": ["VB"]}, jobs=1)
    copy = pickle.loads(data := pickle.dumps(tagger))
    assert len(data) < 1000
    assert (copy.jobs, copy.tag(["the", "cat"])) == (1, [("the", "DT"), ("cat", "VB")])


def test_another_model_is_packed_once_and_opened_once(sample, monkeypatch):
    calls = []
    for name in ("to_bytes", "from_bytes"):

        def counted(*arguments, name=name, function=getattr(file, name)):  # noqa: B008
            calls.append(name)
            return function(*arguments)

        monkeypatch.setattr(file, name, counted)
    tagger = Tagger.train(sample, seed=271)
    copies = [pickle.loads(pickle.dumps(tagger)) for _ in range(3)]
    assert calls == ["to_bytes", "from_bytes"]
    assert copies[2].tag(["the", "cat"]) == tagger.tag(["the", "cat"])


def test_a_pool_gives_what_a_loop_gives(english):
    texts = [f"Text {number} is here." for number in range(20)]
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(english.annotate, texts) == list(map(english.annotate, texts))


def words_of(part, tagger):
    words = pd.DataFrame(tagger.table(part["body"]))
    return words.assign(row=part["id"].to_numpy()[words["row"]])


def words_or_death(part, tagger, marker):
    if 30 in part["id"].to_numpy() and not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
    return words_of(part, tagger)


def test_parquet_to_parquet_on_a_cluster_that_loses_a_worker(english, tmp_path):
    bodies = [None if n % 7 == 0 else f"Review {n} was good. We liked it" for n in range(60)]
    reviews = pd.DataFrame({"id": range(60), "body": bodies})
    dd.from_pandas(reviews, npartitions=6).to_parquet(tmp_path / "in")
    expected, marker = words_of(reviews, english), tmp_path / "killed"
    with Client(n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None):
        parts = dd.read_parquet(tmp_path / "in")
        words = parts.map_partitions(words_or_death, english, str(marker), meta=expected[:0])
        words.to_parquet(tmp_path / "out", write_index=False)
    assert marker.exists()
    assert pd.read_parquet(tmp_path / "out").to_dict("list") == expected.to_dict("list")
