"""`pipe`, `table` and `annotate_sents`."""

import gzip
import random
from itertools import count, islice

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tagger import Tagger, TaggerError

TEXTS = ["The mice ran. It's late", None, "", float("nan"), " \n", "and so on\r", "Dr. No\n\n1. Go"]
COLUMNS = ["row", "sentence", "text", "lemma", "upos", "xpos", "feats", "start", "end"]


def alone(tagger, texts):
    return [tagger.annotate(text if isinstance(text, str) else "") for text in texts]


def test_missing_and_empty_texts_keep_their_places(english):
    assert list(english.pipe(TEXTS)) == alone(english, TEXTS)
    assert list(english.pipe([None])) == [[]]
    assert list(english.pipe([])) == []


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia", "zh_gsd14"])
def test_a_text_is_tagged_as_it_would_be_alone(data, trained, name):
    lines = gzip.decompress((data / "ud" / f"{name}-ud-dev.conllu.gz").read_bytes()).decode()
    text = " ".join(line[9:] for line in lines.split("\n") if line.startswith("# text = "))
    generator = random.Random(0)
    starts = (generator.randrange(len(text)) for _ in range(400))
    texts = [text[start : start + generator.randrange(200)] for start in starts]
    assert list(trained(name).pipe(texts)) == alone(trained(name), texts)


def test_pipe_streams_from_an_endless_source(english):
    results = english.pipe(f"Review {number}" for number in count())
    assert next(islice(results, 20_000, None))[0][1].text == "20000"


@pytest.mark.parametrize(
    "to_rows",
    [
        lambda table: pd.DataFrame(table).to_dict("records"),
        lambda table: pl.DataFrame(table).to_dicts(),
        lambda table: pa.table(table).to_pylist(),
    ],
    ids=["pandas", "polars", "arrow"],
)
def test_a_table_goes_into_a_data_frame(english, sample, to_rows):
    for tagger in (english, Tagger.train(sample)):
        results = enumerate(alone(tagger, TEXTS))
        expected = [{"row": row} | word for row, result in results for word in result.rows]
        assert list(tagger.table(TEXTS)) == COLUMNS
        assert to_rows(tagger.table(TEXTS)) == expected
    assert to_rows(english.table([None])) == []


@pytest.mark.parametrize(
    "column", [lambda texts: pd.Series(texts, dtype="string"), pl.Series, pa.array]
)
def test_texts_may_be_a_column_of_a_data_frame(english, column):
    texts = ["One.", None, "Two."]
    assert list(english.pipe(column(texts))) == alone(english, texts)


def test_rows_are_numbered_across_batches(english):
    assert english.table(["Yes"] * 20_000)["row"].tolist() == list(range(20_000))


def test_split_tokens_get_every_column(english):
    (words,) = english.annotate("The mice ran .")
    found = english.annotate_sents([["The", "mice", "ran", "."], []])
    assert found == [[word._replace(start=None, end=None) for word in words], []]


@pytest.mark.parametrize(
    ("call", "argument", "advice"),
    [
        ("pipe", "One text.", "use annotate for one"),
        ("table", pd.DataFrame({"body": ["A text."]}), "one column"),
        ("table", [["split", "tokens"]], "annotate_sents"),
        ("table", ["A text.", 7], "text 1 is of type int"),
        ("annotate", ["One.", "Two."], "pipe"),
        ("annotate_sents", ["One text."], "pipe"),
    ],
)
def test_the_wrong_kind_of_argument_names_the_right_call(english, call, argument, advice):
    with pytest.raises(TypeError, match=advice):
        getattr(english, call)(argument)


def test_a_text_that_is_refused_is_named(english):
    with pytest.raises(TaggerError, match=r"^text 1: "):
        english.table(["Fine.", "x" * 2_000_000])
