"""Mapping tags to the 12 universal ones of Petrov, Das and McDonald (2012)."""

import warnings
from collections import Counter
from itertools import chain

from tagger.data.batch import Spans
from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.errors import TaggerError, TaggerWarning
from tagger.formats.corpora.nltk_corpora import fetched

# NLTK's maps for the tagsets of its own corpora. The one that covers most tokens is used.
_MAPS = ("en-brown", "zh-sinica", "nl-alpino", "es-eagles", "pt-bosque", "en-tweet")
_FITTING_SHARE = 0.95  # Of the tokens. Another corpus's map may cover far more than half by chance.
_UNIVERSAL = ("ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB", "X", ".")
_FROM_UD = {tag: tag for tag in _UNIVERSAL} | {
    "AUX": "VERB",
    "CCONJ": "CONJ",
    "SCONJ": "ADP",
    "PROPN": "NOUN",
    "PART": "PRT",
    "INTJ": "X",
    "SYM": "X",
    "PUNCT": ".",
}
# Penn's tags, with the web treebanks' additions. They are here so that `pos_tag` needs no download.
PENN_TO_UNIVERSAL = {
    fine: coarse
    for coarse, tags in {
        "ADJ": "JJ JJR JJS AFX",
        "ADP": "IN",
        "ADV": "RB RBR RBS WRB",
        "CONJ": "CC",
        "DET": "DT EX PDT WDT",
        "NOUN": "NN NNS NNP NNPS",
        "NUM": "CD",
        "PRON": "PRP PRP$ WP WP$",
        "PRT": "POS RP TO",
        "VERB": "MD VB VBD VBG VBN VBP VBZ",
        "X": "FW LS SYM UH ADD GW XX",
        ".": "# $ `` '' ( ) -LRB- -RRB- , . : HYPH NFP",
    }.items()
    for fine in tags.split()
}


def _nltk_map(name: str) -> dict[str, str]:
    import nltk

    path = f"taggers/universal_tagset/{name}.map"
    text = fetched("taggers", "universal_tagset", lambda: nltk.data.load(path, format="text"))
    pairs = (line.split("\t") for line in text.splitlines() if line.strip())
    return {fine.upper(): coarse.strip() for fine, coarse in pairs}


def to_universal(documents: list[Document], column: str, name: str) -> list[Document]:
    fine = [document.given_tags(column) for document in documents]
    tags = Counter(filter(None, chain.from_iterable(map(Labels.strings, fine))))

    def coverage(mapping: dict[str, str]) -> int:
        return sum(count for tag, count in tags.items() if tag.upper() in mapping)

    mapping = max(_FROM_UD, PENN_TO_UNIVERSAL, key=coverage)
    if coverage(mapping) < tags.total():
        maps = [_nltk_map("en-ptb") | PENN_TO_UNIVERSAL, *map(_nltk_map, _MAPS)]
        mapping = max([mapping, *maps], key=coverage)
    lacking = [tag for tag in tags if tag.upper() not in mapping]
    if coverage(mapping) < tags.total() * (_FITTING_SHARE if lacking[1:] else 1 / 2):
        raise TaggerError(f"{name}: no map from these tags to the universal tagset is known")
    if unmapped := [f"{tag} ({n})" for tag, n in tags.most_common() if tag.upper() not in mapping]:
        message = f"{name}: tags with no universal mapping became X: {', '.join(unmapped)}"
        warnings.warn(message, TaggerWarning, stacklevel=2)
    for document, (names, numbers) in zip(documents, fine, strict=True):
        coarse = [tag and mapping.get(tag.upper(), "X") for tag in names]
        document.given = {TAG: Spans.of(coarse).take(numbers)}
    return documents
