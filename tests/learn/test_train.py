"""The one way to train."""

from pathlib import Path

import pytest

from tagger import Tagger, TaggerError, count_corpus
from tests.helpers import treebank


def test_init_refuses_tags_that_its_model_lacks(write, run, fails, sample):
    Tagger.train(sample).save("base.model")
    command = (
        "train",
        write("a.tsv", "a\tDET\nb\tVREB\nc\tnoun\n"),
        "--init",
        "base.model",
        "-o",
        "m",
    )
    assert "'VREB' (a.tsv, line 2), 'noun' (a.tsv, line 3); --new-tags" in fails(*command)
    run(*command, "--new-tags")
    assert "VREB" in Tagger.load("m").tags
    with pytest.raises(TaggerError, match="'NN'; `new_tags`"):
        Tagger.train([[("a", "NN")]], init="base.model")


FRENCH = treebank(*["il/PRON va/VERB/aller au=à/CONJ+le/DET port/NOUN"] * 3, "et/CONJ")
FILES = {
    "a.conllu": FRENCH,
    "conllu by content": FRENCH,
    "a.csv": "Wort;Art\nle;D\nport;N\n",
    "latin.tsv": "café\tN\n\nthé\tN\n".encode("latin-1"),
    "a.xml": '<s><w pos="N" lemma="chat">chats</w></s>',
    "folder/a.slash": "le/DT port/NN\n",
    "folder/b.slash": "il/PRP va/VB\n",
    "raw.txt": "Il va au port. The cat sat.",
    "texts.csv": "id,body\n1,The yak sat.\n",
    "words": "the DET\ncat NOUN\nport NEW\n",
}


@pytest.mark.parametrize(
    ("corpora", "options"),
    [
        (["a.conllu"], {}),
        (["conllu by content"], {}),
        (["a.conllu"], {"column": "xpos"}),
        (["a.conllu"], {"holdout": 0.3}),
        (["a.conllu"], {"untagged": "raw.txt", "rounds": 1}),
        (["a.conllu"], {"lexicon": "words"}),
        (["a.csv"], {"fields": "word=Wort,tag=Art"}),
        (["latin.tsv"], {"encoding": "latin-1", "format": "tsv"}),
        (["a.xml"], {}),
        (["folder"], {"tagset": "universal"}),
        (["sample.tsv", "folder"], {"order": 1, "smoothing": "lidstone", "gamma": 0.5}),
        (["sample.tsv"], {"seed": 3, "untagged": "texts.csv", "text": "body", "dev": "sample.tsv"}),
        (["sample.tsv"], {"untagged": "raw.txt", "plain": True}),
        (["a.conllu"], {"init": "base.model", "new_tags": True}),
        ([], {"untagged": "raw.txt", "states": 3}),
        ([], {"untagged": "raw.txt", "lexicon": "words"}),
    ],
    ids=str,
)
def test_the_command_and_the_library_write_the_same_model(
    write, run, root, sample, corpora, options
):
    for name, content in FILES.items():
        write(name, content)
    write("sample.tsv", (root / "corpora" / "sample.tsv").read_bytes())
    Tagger.train(sample).save("base.model")
    flags = (f"--{'from' if name == 'format' else name.replace('_', '-')}" for name in options)
    given = [f if v is True else f"{f}={v}" for f, v in zip(flags, options.values(), strict=True)]
    run("train", *corpora, *given, "-o", "command.model")
    Tagger.train(corpora, **options).save("library.model")
    assert Path("command.model").read_bytes() == Path("library.model").read_bytes()
    assert Tagger.load("command.model").annotate("le port")


def test_tags_from_upos_stay_there_however_they_arrive(write, run):
    run("train", "-o", "m", stdin=FRENCH)
    path = write("a.conllu", FRENCH)
    taggers = Tagger.load("m"), Tagger.train(path), Tagger.train(count_corpus(path))
    assert [tagger.annotate("et")[0][0].upos for tagger in taggers] == ["CONJ"] * 3


def test_counts_twice_over_equal_their_sum(write):
    counts = count_corpus(write("a.conllu", FRENCH + treebank("M/X ./X Roux/X")))
    assert (counts * 2).sample == (counts + counts).sample
    Tagger.train(counts * 2).save("product")
    Tagger.train(counts + counts).save("sum")
    assert Path("product").read_bytes() == Path("sum").read_bytes()
