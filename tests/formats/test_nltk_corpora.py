import zipfile

import nltk
import pytest

from tagger import TaggerError, TaggerWarning, read_corpus


def test_offline_the_message_says_where_the_data_goes(monkeypatch, tmp_path):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: False)
    with pytest.raises(TaggerError, match=f"conll2000.zip .* in {tmp_path}/corpora/"):
        read_corpus("nltk:conll2000")
    with pytest.raises(TaggerError, match="no tagged corpus"):
        read_corpus("nltk:nonesuch")


def test_data_is_downloaded_on_first_use(monkeypatch, tmp_path):
    def download(package, quiet):
        (tmp_path / "corpora" / package).mkdir(parents=True)
        (tmp_path / "corpora" / package / "a.txt").write_text("Olá_IN\nmar_N\n", "latin-1")
        return True

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", download)
    assert read_corpus("nltk:mac_morpho") == [[("Olá", "IN"), ("mar", "N")]]


def test_our_readers_agree_with_nltks(nltk_data, tmp_path):
    for name in ("treebank", "brown"):
        zipfile.ZipFile(nltk_data / "corpora" / f"{name}.zip").extractall(tmp_path)

    def plain(sentences):
        return [[(w.replace("\\", ""), t.upper()) for w, t in one] for one in sentences]

    trees = read_corpus("nltk:treebank")
    assert not any(tag == "-NONE-" for one in trees for _, tag in one)
    assert plain(read_corpus(tmp_path / "treebank" / "combined")) == plain(trees)
    assert len(read_corpus(tmp_path / "treebank" / "tagged")) == pytest.approx(len(trees), rel=0.03)
    with pytest.warns(TaggerWarning, match="cats.txt"):
        assert plain(read_corpus(tmp_path / "brown")) == plain(read_corpus("nltk:brown"))


def test_universal_tagset(nltk_data, write):
    with pytest.warns(TaggerWarning, match=r"odd \(1\)"):
        corpus = read_corpus(write("a", "--/-- Monday/nr-tl the/at x/odd"), tagset="universal")
    assert [tag for _, tag in corpus[0]] == [".", "NOUN", "DET", "X"]


def test_categories(nltk_data):
    brown = nltk.corpus.brown
    assert read_corpus("nltk:brown:humor") == list(brown.tagged_sents(categories="humor"))
    assert len(read_corpus("nltk:brown:humor,reviews")) == len(
        brown.sents(categories=["humor", "reviews"])
    )
    with pytest.raises(
        TaggerError, match=r"no category 'new'; its categories are adventure, .* news"
    ):
        read_corpus("nltk:brown:new")
    with pytest.raises(TaggerError, match="it has none"):
        read_corpus("nltk:treebank:news")


def test_a_map_that_does_not_fit_is_refused(nltk_data, write):
    with pytest.raises(TaggerError, match="no map"):
        read_corpus(
            write("a", "o/ART-X mar/NPROPX de/PREP lá/ADV e/KC é/V azul/ADJ"), tagset="universal"
        )


def test_nltk_corpora_of_other_shapes(monkeypatch, tmp_path):
    files = {
        "nps_chat/a.xml": '<Session><Posts><Post class="Greet" user="a">hi<terminals>'
        '<t pos="UH" word="hi"/></terminals></Post></Posts></Session>',
        "switchboard/tagged": "A.1: hi/UH\n",
        "semcor/brown1/tagfiles/br-a01.xml": '<contextfile><context><p><s snum="1">'
        '<wf cmd="ignore" pos="UH">hi</wf></s></p></context></contextfile>',
    }
    for name, text in files.items():
        (path := tmp_path / "corpora" / name).parent.mkdir(parents=True)
        path.write_text(text)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    for name in files:
        assert read_corpus(f"nltk:{name.partition('/')[0]}") == [[("hi", "UH")]]
