"""From raw text to every column, with models trained on treebanks."""

import gzip
import io
import json
import random
import re
from dataclasses import replace
from functools import cache

import pytest
from udtools import Validator, udeval

from tagger import Tagger, TaggerError, count_corpus, read_corpus
from tagger.text.edges import Edges


@pytest.fixture(scope="module")
def trained(data):
    @cache
    def trained(name):
        part = "train" if (data / "ud" / f"{name}-ud-train.conllu.gz").exists() else "dev"
        return Tagger.train(data / "ud" / f"{name}-ud-{part}.conllu.gz")

    return trained


def split_up(tagger, text):
    return " | ".join(" ".join(word.text for word in one) for one in tagger.annotate(text))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "fr_sequoia",
            "Le maire du village va au marché.",
            "Le maire de le village va à le marché .",
        ),
        (
            "fr_sequoia",
            "Il a des amis. Le prix des livres monte.",
            "Il a des amis . | Le prix de les livres monte .",
        ),
        (
            "fr_sequoia",
            "Va-t-il venir ? Est-ce vrai ? Aujourd'hui, dit-elle.",
            "Va -t-il venir ? | Est -ce vrai ? | Aujourd'hui , dit -elle .",
        ),
        ("fr_sequoia", "Il gagne 12 500 euros.", "Il gagne 12 500 euros ."),
        (
            "de_gsd",
            "Am 3. Oktober war er z. B. im Haus bzw. davor.",
            "An dem 3. Oktober war er z. B. in dem Haus bzw . davor .",
        ),
        ("de_gsd", "„Ich komme.“ Dann ging er.", "„ Ich komme . “ | Dann ging er ."),
        ("de_gsd", "»Halt!« Dann ging er.", "» Halt ! « | Dann ging er ."),
        (
            "zh_gsd14",
            "我们在北京学习自然语言处理。今天天气不错！",
            "我们 在 北京 学习 自然 语言 处理 。 | 今天 天气 不错 ！",
        ),
        ("zh_gsd14", "他在北\n京工作。", "他 在 北京 工作 。"),
    ],
)
def test_raw_text_is_split_as_the_treebank_is(trained, name, text, expected):
    assert split_up(trained(name), text) == expected


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia", "hu_szeged", "de_gsd", "zh_gsd14"])
def test_a_plain_stop_ends_a_sentence_whatever_the_treebank(trained, name):
    texts = [
        *("„Ich komme.“ Dann ging er.", "»Halt!« Dann ging er.", "Это наше окно. Оно открыто."),
        *("یہ ایک ہے۔ یہ دو ہے۔", "Սա մեկն է։ Սա մյուսն է։", "ይህ አንድ ነው። ይህ ሁለት ነው።"),
        *("यह एक है॥ यह दो है॥", "זה משפט.\u200f זה עוד אחד.", "She agreed. Why not?"),
    ]
    assert [text for text in texts if len(trained(name).tag_text(text)) != 2] == []


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia", "hu_szeged", "de_gsd"])
def test_no_sentence_ends_inside_a_broken_word_or_before_a_comma(trained, name):
    text = "Kurt-\nzweil met the com\xad\nmittee ( at last ) , and left ."
    assert len(trained(name).tag_text(text)) == 1


def test_a_treebank_teaches_where_its_sentences_end_without_a_stop(write):
    """Its items open with a dash, and its colons end nothing. The words tried are new to it."""
    rng, words = random.Random(0), [f"w{letter}ord" for letter in "abcdefghijklmnop"]

    def learned(make):
        texts = [make(*rng.choices(words, k=3)) for _ in range(400)]
        tagged = (" ".join(f"{word}/X" for word in text.split()) for text in texts)
        blocks = (f"# text = {a}\n{treebank(b)}" for a, b in zip(texts, tagged, strict=True))
        return Tagger.train(write("a.conllu", "".join(blocks)))

    text = "- Plums ripen : Pears fall - Figs dry"
    items = learned(lambda a, b, c: f"- {a.title()} {b} : {c.title()} {a}")
    assert split_up(items, text) == "- Plums ripen : Pears fall | - Figs dry"
    clauses = learned(lambda a, b, c: f"{a.title()} {b} - {c.title()} {a} :")
    assert split_up(clauses, text) == "- Plums ripen : | Pears fall - Figs dry"


def test_learned_ends_do_not_depend_on_shards_or_stretches(data, write, tmp_path, monkeypatch):
    text = gzip.decompress((data / "ud" / "en_ewt-ud-dev.conllu.gz").read_bytes()).decode()
    cut = text.index("\n\n", len(text) // 2) + 2
    tagger = Tagger.train(write("all.conllu", text))
    shards = [count_corpus(write("part.conllu", part)) for part in (text[cut:], text[:cut])]
    assert Tagger.train(sum(shards)).model.conventions.edges == tagger.model.conventions.edges

    prose = "\n".join(re.findall("# text = (.*)", text))
    whole = tagger.tag_text(prose)
    monkeypatch.setattr("tagger.pipeline.stages._STRETCH", 700)
    assert tagger.tag_text(prose) == whole


def test_the_odds_of_tokens_alone_count_only_where_no_stop_is(sample, write):
    """As some files of format 3 have them."""
    model, shapes = Tagger.train(sample).model, (" small", " Capital", " Capital common", " mark")
    edges = Edges(dict.fromkeys(shapes, -9.0) | {"regards": 9.0}, dict.fromkeys(shapes, 0.0))
    Tagger(replace(model, conventions=replace(model.conventions, edges=edges))).save("m")
    found = split_up(Tagger.load("m"), "Kind regards Ann met Bob. So did we")
    assert found == "Kind regards | Ann met Bob . | So did we"


def test_the_words_of_a_token_share_its_offsets_and_a_range_line(trained, run):
    words = trained("fr_sequoia").annotate("Au marché")[0]
    assert [(w.text, w.lemma, w.upos, w.xpos, w.start, w.end) for w in words[:2]] == [
        ("À", "à", "ADP", None, 0, 2),
        ("le", "le", "DET", None, 0, 2),
    ]
    trained("fr_sequoia").save("fr.model")
    output = run("tag", "-m", "fr.model", "--to", "conllu", stdin="Va au\nmarché")
    assert "# text = Va au marché\n" in output
    assert "\n2-3\tau" + "\t_" * 7 + "\tSpacesAfter=\\n\n2\tà\tà\tADP\t" in output


# Words, sentences, UPOS, features and lemmas.
FLOORS = {
    "en_ewt": (99.2, 86.4, 94.8, 94.8, 96.2),
    "fr_sequoia": (99.2, 88.5, 97.0, 95.5, 97.4),
    "hu_szeged": (99.7, 97.4, 94.2, 89.7, 91.5),
    "zh_gsd14": (93.5, 98.5, 87.8, 0, 0),
    "zh_gsdsimp": (0, 0, 0, 0, 0),
    "de_gsd": (0, 0, 0, 0, 0),
}


@pytest.mark.parametrize("name", FLOORS)
def test_output_is_valid_and_its_scores_are_udevals(data, trained, run, write, name):
    trained(name).save("m")
    file = data / "ud" / f"{name}-ud-test.conllu.gz"
    gold, text, between = gzip.decompress(file.read_bytes()).decode(), "", " "
    for line in gold.split("\n"):
        between = "\n\n" if line.startswith(("# newpar", "# newdoc")) else between
        if line.startswith("# text = "):
            text, between = text + between + line.removeprefix("# text = "), " "
    output = run("tag", write("a.txt", text), "-m", "m", "--to", "conllu")
    assert (
        Validator(lang="ud", level=1, output=None)
        .validate_files([write("a.conllu", output)])
        .passed()
    )

    def with_head(match):  # udeval wants a tree.
        return f"{match[1]}{match[2]}{int(match[1]) - 1}"

    ours = re.sub(r"^(\d+)(\t(?:[^\t]*\t){5})_", with_head, output, flags=re.MULTILINE)
    theirs = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(one), "", {}) for one in (gold, ours))
    )
    raw = json.loads(run("evaluate", file, "-m", "m", "--raw", "--json"))["raw"]
    names = {
        "words": "Words",
        "sentences": "Sentences",
        "upos": "UPOS",
        "feats": "UFeats",
        "lemma": "Lemmas",
        "xpos": "XPOS",
    }
    for key, value in (
        {"words": raw["words"], "sentences": raw["sentences"]} | raw["columns"]
    ).items():
        assert value == pytest.approx(theirs[names[key]].f1, abs=1e-9)
    for key, floor in zip(names.values(), FLOORS[name], strict=False):
        assert 100 * theirs[key].f1 >= floor, key


def test_other_columns_change_no_main_tag_and_agree_with_it(data, trained):
    file = data / "ud" / "hu_szeged-ud-train.conllu.gz"
    tagger, alone = trained("hu_szeged"), Tagger.train(read_corpus(file))
    sentences = [
        [word for word, _ in one] for one in read_corpus(data / "ud" / "hu_szeged-ud-dev.conllu.gz")
    ]
    assert tagger.predict(sentences) == alone.predict(sentences)
    seen = {tag for one in read_corpus(file, column="morph") for _, tag in one}
    found = tagger.annotate(" ".join(map(" ".join, sentences)))
    assert {f"{word.upos}|{word.feats}" for one in found for word in one} <= seen


def treebank(*sentences):
    """Of sentences such as "du=de/ADP+le/DET chat/NOUN"."""
    lines = []
    for sentence in sentences:
        number = 1
        for item in sentence.split():
            token, _, words = item.rpartition("=")
            words = [word.split("/") for word in words.split("+")]
            if token:
                lines.append(f"{number}-{number + len(words) - 1}\t{token}" + "\t_" * 8)
            for word, tag, *lemma in words:
                word = word.replace("_", " ")
                lines.append(f"{number}\t{word}\t{[*lemma, word][0]}\t{tag}\t{tag[0]}" + "\t_" * 5)
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def test_a_token_never_seen_is_expanded_by_its_ending(write):
    verbs = ["comer", "beber", "tener", "poner", "hacer", "saber"]
    text = treebank(
        *(f"quiero/AUX {verb}lo={verb}/VERB+lo/PRON ya/ADV" for verb in verbs), "no/ADV quiero/AUX"
    )
    assert (
        split_up(Tagger.train(write("a.conllu", text)), "quiero venderlo ya")
        == "quiero vender lo ya"
    )


def test_words_may_span_spaces(write, run):
    text = treebank(*["tôi/PRON học/VERB ở/ADP Hà_Nội/PROPN", "học_sinh/NOUN ở/VERB đây/PRON"] * 5)
    run("train", write("a.conllu", text), "-o", "m")
    assert (
        run("tag", "-m", "m", stdin="học\nsinh học ở Hà Nội")
        == "học_sinh/NOUN học/VERB ở/ADP Hà_Nội/PROPN\n"
    )


@pytest.mark.parametrize(
    "words", [["我们", "喜欢", "北京"], ["ฉัน", "รัก", "ภาษาไทย"], ["わたし", "は", "ネコ"]]
)
def test_any_corpus_of_split_text_teaches_splitting(words):
    sentence = list(zip(words, "ABC", strict=True))
    tagger = Tagger.train([sentence, sentence[::-1]] * 3)
    assert [token[:2] for token in tagger.tag_text("".join(words))[0]] == sentence


def test_lemmas_of_new_words_follow_those_of_known_ones(write):
    pairs = [
        "gemacht/VERB/machen",
        "gesagt/VERB/sagen",
        "gelacht/VERB/lachen",
        "gefragt/VERB/fragen",
    ]
    tagger = Tagger.train(
        write("a.conllu", treebank(*(f"er/PRON hat/AUX/haben {one}" for one in pairs)))
    )
    assert [word.lemma for word in tagger.annotate("Er hat gekocht")[0]] == [
        "er",
        "haben",
        "kochen",
    ]


def test_lemmas_keep_to_the_case_and_spelling_of_the_treebank(write):
    known = "Ben/PRON/ben içerde/NOUN/iç O'yu/PRON/o gitti/VERB/git idi/VERB/ol Ankara/PROPN"
    tagger = Tagger.train(write("a.conllu", treebank(known, "Cafe\u0301ler/NOUN/café")))
    text = "Ben İçerde O’yu gitti idi Ankara Cafe\u0301ler"
    assert [word.lemma for word in tagger.annotate(text)[0]] == [
        *("ben", "iç", "o", "git", "ol", "Ankara", "café")
    ]


def test_counts_of_every_column_add_across_shards(write, tmp_path):
    first, second = (
        treebank("du=de/ADP+le/DET chats/NOUN/chat"),
        treebank("le/DET chat/NOUN dort/VERB/dormir"),
    )
    Tagger.train(write("all.conllu", first + second)).save("whole")
    shards = [
        count_corpus(write(name, text))
        for name, text in (("b.conllu", second), ("a.conllu", first))
    ]
    Tagger.train(sum(shards)).save("sharded")
    assert (tmp_path / "sharded").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_corpus_with_fewer_columns_can_be_added(write):
    start = Tagger.train(write("a.conllu", treebank("chats/NOUN/chat")))
    tagger = Tagger.train([[("vite", "ADV")]], init=start, new_tags=True)
    assert [word[2:4] for word in tagger.annotate("chats vite")[0]] == [("NOUN", "N"), ("ADV", "_")]


def test_with_adds_columns_that_the_model_has(run, fails, write, root):
    assert (
        run("tag", "--with", "lemma,xpos", stdin="The mice ran").split("\n")[1]
        == "mice\tNOUN\tmouse\tNNS"
    )
    record = json.loads(run("tag", "--with", "all", "--to", "jsonl", stdin="The mice ran"))
    assert [record[key][1] for key in ("lemmas", "upos", "xpos", "feats")] == [
        "mouse",
        "NOUN",
        "NNS",
        "Number=Plur",
    ]
    line = "1\tmice\t{}\t{}\tx\tx\t0\troot\t_\t_\n\n"
    write("a.conllu", line.format("x", "x"))
    assert run("tag", "a.conllu") == line.format("x", "NOUN")
    assert run("tag", "a.conllu", "--with", "lemma") == line.format("mouse", "NOUN")
    old = root / "tests" / "model" / "version-2.model"
    assert "has no 'lemma' column, only upos" in fails(
        "tag", "-m", old, "--with", "lemma", stdin="Go"
    )
    assert Tagger.load(old).annotate("The")[0][0][1:5] == (None, "DET", None, None)
    with pytest.raises(TaggerError, match="no 'colour' column"):
        Tagger.load(old).pipeline.columns(["colour"])
