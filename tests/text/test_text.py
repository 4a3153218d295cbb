import random
import unicodedata

import pytest

from tagger import Tagger, TaggerError


def split_up(tagger, text):
    return " | ".join(" ".join(token.text for token in one) for one in tagger.tag_text(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Stop.” We left.", "“ Stop . ” | We left ."),
        ("I didn’t. She can't; he cannot.", "I did n’t . | She ca n't ; he can not ."),
        ("Dr. J. R. Smith met Mrs. Lee.", "Dr. J. R. Smith met Mrs. Lee ."),
        ("He left the U.S. Then he wrote.", "He left the U.S. | Then he wrote ."),
        ("The U.S. Senate met, e.g. today.", "The U.S. Senate met , e.g. today ."),
        ("It cost $1,204.50 (or 3.5%) at 10:30.", "It cost $ 1,204.50 ( or 3.5 % ) at 10:30 ."),
        ("See (https://a.org/x_(y)?q=1). Bye", "See ( https://a.org/x_(y)?q=1 ) . | Bye"),
        ("Mail <jo.b+x@mail.co.uk>.", "Mail < jo.b+x@mail.co.uk > ."),
        ("Hi👩‍👩‍👧🇭🇺👍🏽 there :)", "Hi 👩‍👩‍👧 🇭🇺 👍🏽 there :)"),
        ("A hard\nwrapped line\r\n \r\nand more", "A hard wrapped line | and more"),
        ('"Why?" she asked. "Now!"', '" Why ? " she asked . | " Now ! "'),
        ("A well-known e-mail—the boys' one", "A well - known e-mail — the boys ' one"),
        ("See No. 5 on p. 12. It is short.", "See No. 5 on p. 12 . | It is short ."),
        ("Wait... what? OK", "Wait ... what ? | OK"),
        ("He wrote 中华人民共和国 on the wall.", "He wrote 中华人民共和国 on the wall ."),
        (" \n", ""),
    ],
)
def test_english(english, text, expected):
    assert split_up(english, text) == expected


def test_tokenisation_follows_the_training_corpus(split):
    brown, hungarian = (Tagger.train(split(f"{name}.train")) for name in ("brown", "hu-upos"))
    assert split_up(brown, "The boys' well-known dog didn't cost $5.") == (
        "The boys' well-known dog didn't cost $5 ."
    )
    assert split_up(hungarian, "A Mol Rt. 1999. május 5-én nyitott. Jó.") == (
        "A Mol Rt. 1999. május 5-én nyitott . | Jó ."
    )


def test_elision_is_learned():
    french = Tagger.train([[("Il", "P"), ("voit", "V"), ("l'", "D"), ("eau", "N")]] * 5)
    assert split_up(french, "Il voit l’arbre") == "Il voit l’ arbre"


@pytest.mark.parametrize(
    "text", ["我们明天去北京看朋友。", "他说，我不去。", "今日は天気がとてもいいですね"]
)
def test_unsplit_chinese_and_japanese_are_refused(english, text):
    with pytest.raises(TaggerError, match="not split into words"):
        english.tag_text(text)


def test_split_chinese_is_tagged():
    tagger = Tagger.train([[("我们", "r"), ("去", "v"), ("北京", "ns"), ("。", "w")]])
    assert [[t.tag for t in one] for one in tagger.tag_text("我们 去 北京 。 去 北京。")] == [
        ["r", "v", "ns", "w"],
        ["v", "ns", "w"],
    ]


@pytest.mark.parametrize("seed", range(5))
def test_tokens_tile_any_text(english, seed):
    rng = random.Random(seed)
    bits = [
        *"aZ5.,'’\"-/@#$%():!?_\\ \n\t\xa0\u2028é\u0301İß😀\u200d\xad…`&",
        "n't",
        "'s",
        "www.",
        "Mr",
    ]
    text = "".join(rng.choices(bits, k=20_000))
    end = 0
    for token in (token for sentence in english.tag_text(text) for token in sentence):
        assert end <= token.start < token.end
        assert text[token.start : token.end] == token.text
        assert not text[end : token.start].strip()
        end = token.end
    assert not text[end:].strip()


def test_typography_changes_no_tag(penn):
    clean = 'He said , " I did n\'t see the café ( really ) . "'
    tags = penn.predict([clean.split()])[0]
    assert (tags[3], tags[-1]) == ("``", "''")
    for variant in (
        "He said , “ I did n’t see the café ( really ) . ”",
        "He said , `` I did n't see the café -LRB- really -RRB- . ''",
        unicodedata.normalize("NFD", clean),
    ):
        (scored,) = penn.tag_with_confidence([variant.split()])
        assert [word.text for word in scored] == variant.split()
        assert [word[1:] for word in scored] == [
            w[1:] for w in penn.tag_with_confidence([clean.split()])[0]
        ]


def test_spacing_turns_straight_quotes_in_prose(penn):
    (tokens,) = penn.tag_text("""done" and 'so' the boys' toys""")
    assert [t.tag for t in tokens if t.text in "\"'"] == ["''", "``", "''", "POS"]
