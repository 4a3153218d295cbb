"""Sentences, tokens and words, as a corpus teaches them."""

import gzip
import random
import re

import pytest

from tagger import Tagger, count_corpus
from tests.helpers import split_up, treebank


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
    tagger.save("whole")
    Tagger.train(sum(shards)).save("sharded")
    assert (tmp_path / "sharded").read_bytes() == (tmp_path / "whole").read_bytes()

    prose = "\n".join(re.findall("# text = (.*)", text))
    whole = tagger.tag_text(prose)
    monkeypatch.setattr("tagger.pipeline.tokenizer._STRETCH", 700)
    assert tagger.tag_text(prose) == whole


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


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("fr_sequoia", "Avez-vous faim ? Où vas-tu ?", "Avez -vous faim ? | Où vas -tu ?"),
        ("fr_sequoia", "Ce rendez-vous est celui-ci.", "Ce rendez-vous est celui-ci ."),
        ("mt_mudt", "Il-ktieb ta' Pawlu hu f'Malta.", "Il- ktieb ta' Pawlu hu f' Malta ."),
        (
            "zh_gsd14",
            "主页是https://example.com/a，欢迎。",
            "主页 是 https://example.com/a ， 欢迎 。",
        ),
        ("zh_gsd14", "见https://example.com/a。", "见 https://example.com/a 。"),
        ("de_gsd", "Kannst Du mir helfen?", "Kannst Du mir helfen ?"),
        ("en_ewt", "CHAPTER 1", "CHAPTER 1"),
    ],
)
def test_the_corpus_has_the_last_word_but_not_on_addresses(trained, name, text, expected):
    assert split_up(trained(name), text) == expected


@pytest.mark.parametrize("number", ["６．５", "１，５００", "１０：３０"])
def test_a_full_width_number_is_not_cut(trained, number):
    (sentence,) = trained("zh_gsd14").annotate(f"结果是{number}。")
    assert number in [word.text for word in sentence]


def test_a_token_may_hold_several_clitics(write):
    verbs, clitics = ["comer", "vivir", "tener", "pedir", "hacer"], ["lo", "se", "me"]
    text = treebank(*(f"ya/ADV {v}{c}={v}/VERB+{c}/PRON" for v in verbs for c in clitics))
    tagger = Tagger.train(write("a.conllu", text))
    assert split_up(tagger, "ya decírselo") == "ya decir se lo"
    assert split_up(tagger, "ya venderlo") == "ya vender lo"


def test_space_after_teaches_as_text_does(data, write):
    text = gzip.decompress((data / "ud" / "mt_mudt-ud-dev.conllu.gz").read_bytes()).decode()
    tagger = Tagger.train(write("a.conllu", re.sub("# text.*\n", "", text)))
    assert split_up(tagger, "Il-ktieb") == "Il- ktieb"


@pytest.mark.parametrize("name", ["fr_sequoia", "de_gsd", "hu_szeged"])
def test_what_training_never_saw_is_tagged_as_its_class_is(trained, name):
    (words,) = trained(name).annotate_sents(
        [["a", "»", "b", "«", "c", "—", "d", "‹", "e", "¿", "f"]]
    )
    assert {word.upos for word in words[1::2]} == {"PUNCT"}
    assert [word.lemma for word in words[1::2]] == [word.text for word in words[1::2]]


def test_emoji_and_handles(english):
    (words,) = english.annotate("I love 😭 it ❤️ and @some_name 🧿 too")
    assert [words[n].upos for n in (2, 4, 6, 7)] == ["SYM", "SYM", "PROPN", "SYM"]


def test_a_contraction_has_a_range_line_and_its_words_have_their_offsets(english, run):
    assert [word[5:] for word in english.annotate("I didn't")[0][1:]] == [(2, 5), (5, 8)]
    rows = run("tag", "--to", "conllu", stdin="I didn't run 5m, 'Bo'.").splitlines()
    assert [row.split("\t")[:2] for row in rows if re.match(r"\d+-", row)] == [["2-3", "didn't"]]
