import random
import unicodedata

import pytest

from tagger import Tagger, read_corpus
from tagger.data.characters import SEPARATOR, codes_of
from tagger.data.scan import scan
from tagger.tokenize import signature
from tagger.tokenize.segmenter import Segmenter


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
        ("She was singin' 'til noon.", "She was singin' 'til noon ."),
        ("He said 'go in' twice.", "He said ' go in ' twice ."),
        ("Add 200ml. But _I_ do _not_.", "Add 200 ml . | But _ I _ do _ not _ ."),
        ("and so he said\n— Yes, sir\n—No", "and so he said | — Yes , sir | — No"),
        ("1. Open the lid.\n2. Add the water.", "1 . Open the lid . | 2 . Add the water ."),
        ("Pack these:\n- warm socks\n- a torch", "Pack these : | - warm socks | - a torch"),
        (
            "Ticket Prices\nThe adult fare is five pounds.",
            "Ticket Prices | The adult fare is five pounds .",
        ),
        ("Bring a coat\n- A torch\n- We go", "Bring a coat | - A torch | - We go"),
        ("Why We Left And What They Said To Us", "Why We Left And What They Said To Us"),
        ("- A\n- A\n- A", "- A | - A | - A"),
        ("# Results\nWe found no change.", "# Results | We found no change ."),
        (
            "On the way to the old station we happened to meet\n"
            "Marta Reyes and her two sons, who had come to see\nThe Tempest.",
            "On the way to the old station we happened to meet "
            "Marta Reyes and her two sons , who had come to see The Tempest .",
        ),
        (
            "It opened in spring.[2] It has two lanes.",
            "It opened in spring . [ 2 ] | It has two lanes .",
        ),
        ("The dose was halved.³ Patients slept.", "The dose was halved . ³ | Patients slept ."),
        ('"Is the gate locked?" Marta asked.', '" Is the gate locked ? " Marta asked .'),
        ("The bus was late.We walked home.", "The bus was late . | We walked home ."),
        ("So did I. It was late.", "So did I . | It was late ."),
        ("Go 40km with 250mg at 7p.m. on Friday", "Go 40 km with 250 mg at 7 p.m. on Friday"),
        (
            "Bake 1½ hours at 350°F. It is _never_ dry.",
            "Bake 1½ hours at 350 ° F . | It is _ never _ dry .",
        ),
        (
            "[https://example.org](https://example.org/help)",
            "[ https://example.org ] ( https://example.org/help )",
        ),
        ("Hi.\n\n去北京。他说，我不去。", "Hi . | 去北京 。 | 他说 ， 我不去 。"),
        (
            "„Ich komme.“ Dann ging er. »Halt!« Dann ging er.",
            "„ Ich komme . “ | Dann ging er . | » Halt ! « | Dann ging er .",
        ),
        ("col·lecció ארה״ב", "col·lecció ארה״ב"),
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


@pytest.mark.parametrize("stop", [*"۔։።။॥．", ".\u200f"])
def test_every_scripts_full_stop_ends_a_sentence(english, stop):
    assert split_up(english, f"אב גד{stop} הו{stop}") == f"אב גד {stop} | הו {stop}"


@pytest.mark.parametrize("hyphen", "-\xad")
def test_a_word_that_a_line_break_cuts_is_one_word(english, hyphen):
    text = f"The com{hyphen}\nmittee met."
    assert english.annotate(text)[0][1][:3] == ("committee", "committee", "NOUN")
    assert english.tag_text(text)[0][1] == (text[4:15], "NOUN", 4, 15)


def test_sentences_do_not_depend_on_where_stretches_end(english, monkeypatch):
    rng = random.Random(0)
    lines = [
        "Ticket Prices",
        "1. Open it.",
        "- a torch",
        "We left. Then we met",
        "John Smith at the old station by the river today.",
        '"Why?" Marta',
        "asked. It was",
        "",
    ]
    text = "\n".join(rng.choices(lines, k=400))
    whole = english.tag_text(text)
    for size in (200, 333):
        monkeypatch.setattr("tagger.pipeline.tokenizer._STRETCH", size)
        assert english.tag_text(text) == whole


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


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia", "de_gsd", "hu_szeged", "zh_gsd14"])
def test_like_chunks_share_only_decisions_that_they_would_get_alone(data, name, monkeypatch):
    file, rng = data / "ud" / f"{name}-ud-dev.conllu.gz", random.Random(0)
    model = Tagger.train(file).model
    words = [word for one in read_corpus(str(file).replace("dev", "test")) for word, _ in one]
    words += [
        "Figs",
        "mailto",
        "XVIII",
        *("XIV", "XYZ", "XIVb", "NASA", "CDS", "DVD", "iPod", "iOS", "McCoy", "DONT", "MP3"),
        "40km",
        "a1b2",
        "12345",
        "1a2b3",
        "Ağır",
        "λόγος",
        "ვარდი",
        "が",
        "ก",
    ] * 9
    second = [*words[:2000], *["s", "t", "il", "km", "7", "2024"] * 200]
    words += [word + rng.choice("--'’.,:") + rng.choice(second) for word in words]
    marks = [*signature.MARKS, "...", "?!", ".)", '."', *[""] * 20]
    text = " ".join(rng.choice(marks) + word + rng.choice(marks) for word in words)
    found = []
    for few in (0, 10**9):
        monkeypatch.setattr("tagger.tokenize.segmenter._FEW_CHUNKS", few)
        segmenter = Segmenter(
            model.conventions, model.cuts_units, model.boundaries, model.vocabulary
        )
        found.append((segmenter.segment(text)[0].batch.sentences(), segmenter._decided.size))
    assert found[0][0] == found[1][0]
    assert found[0][1] < found[1][1]


def test_a_paragraph_is_split_as_it_would_be_alone(english):
    rng = random.Random(0)
    parts = ['"', "''", ")", ":)", "-", "–", "1.", "2)", "a)", "*", "#", ".", "...", ". .", "\n"]
    parts += ['"Who?"', "Marta asked.", "he said.", "It rained all day and the river rose again"]
    texts = [" ".join(rng.choices(parts, k=rng.randint(1, 5))).strip() for _ in range(1500)]
    texts = [text for text in texts if text and "\n \n" not in text]
    alone = " | ".join(split_up(english, text) for text in texts)
    assert split_up(english, "\n\n".join(texts)) == alone


def test_wide_marks_stand_apart_from_letters_and_digits_but_not_inside_a_number():
    chunks = scan(codes_of("他（AI），在9：30到。」2，Go"), SEPARATOR, by_unit=True).spans
    assert " ".join(chunks.strings()) == "他 （ AI ）， 在 9：30 到 。」 2 ， Go"
