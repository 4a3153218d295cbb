"""What the user has to learn from, sorted by how much of it is tagged."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from tagger.data.columns import UPOS
from tagger.data.document import Document, TaggedSentence
from tagger.data.tagset import UNLABELLED
from tagger.errors import TaggerError, quoted
from tagger.formats.corpora.loading import gold_documents
from tagger.learn.annotations import Revision, count_annotations
from tagger.learn.text import Text
from tagger.model.counts import Counts, count_tagged, merge_into
from tagger.runtime.files import PathLike

Corpus = Iterable[TaggedSentence] | Iterable[Document] | Counts
_TAGS_LISTED = 10


@dataclass
class Material:
    known: Counts = field(default_factory=Counts)  # What comes without its sentences.
    tagged: list[TaggedSentence] = field(default_factory=list)  # Kept only to be held out.
    partial: Text | None = None
    untagged: Text | None = None
    dev: list[TaggedSentence] = field(default_factory=list)
    first_seen: dict[str, str] = field(default_factory=dict)  # Where each tag was, if we know.

    @staticmethod
    def of(
        corpus: Corpus, column: str | None, keep_sentences: bool, revise: Revision | None = None
    ) -> "Material":
        """Counts the corpus. `column` is that of the main tag, if the user has named one."""
        if isinstance(corpus, Counts):
            return Material(corpus, first_seen=dict.fromkeys(corpus.tags, ""))
        material, counted = Material(), list[Counts]()
        partial: list[TaggedSentence] = []
        bare: list[Sequence[str]] = []

        def sentences(items: Iterator[Any]) -> Iterator[TaggedSentence]:
            """Documents that are fully tagged are counted as they are."""
            for document in items:
                tags = document.given_tags(column or UPOS)
                material._note_places(document, tags.names, tags.numbers)
                counted[:] = merge_into(counted, count_annotations(document, column, revise))
                if keep_sentences or "" in tags.names:
                    yield from document.sentences(column or UPOS)
                else:
                    counted[:] = merge_into(counted, count_tagged(document.batch, tags))

        items: Iterator[Any] = iter(corpus)
        first: object = next(items, [])
        items = chain([first], items)
        complete = _complete(
            sentences(items) if isinstance(first, Document) else items, partial, bare
        )
        material.tagged = list(filter(len, complete)) if keep_sentences else []
        rest = Counts.from_sentences(complete)
        material.known = sum(reversed(counted), rest)
        material.partial = Text.partly_tagged(partial) if partial else None
        material.untagged = Text(bare) if bare else None
        for tag in chain(
            material.known.tags, map(itemgetter(1), chain(*material.tagged, *partial))
        ):
            material.first_seen.setdefault(tag or "", "")
        return material

    def _note_places(self, document: Document, names: list[str], numbers: Any) -> None:
        for number, name in enumerate(names):
            if name not in self.first_seen and document.origin.name:
                line = document.word_lines()[np.argmax(numbers == number)]
                self.first_seen[name] = f" ({document.origin.name}, line {line})"

    def refuse_new_tags(self, known: Sequence[str]) -> None:
        """They are most often slips, or another tagset."""
        if new := [tag for tag in self.first_seen if tag and tag not in known]:
            listed = ", ".join(quoted(tag) + self.first_seen[tag] for tag in new[:_TAGS_LISTED])
            more = f" and {len(new) - _TAGS_LISTED} more" * (len(new) > _TAGS_LISTED)
            raise TaggerError(
                f"the `init` model lacks the tags {listed}{more}; `new_tags` adds them"
            )

    def add_untagged(self, sentences: Iterable[Sequence[str]]) -> None:
        earlier = self.untagged.batch.sentences() if self.untagged else []
        if not (bare := [*earlier, *filter(len, sentences)]):
            raise TaggerError("the `untagged` text is empty")
        self.untagged = Text(bare)

    def gold_counts(self) -> Counts:
        return self.known + Counts.from_sentences(self.tagged)


def count_corpus(path: PathLike, *, column: str | None = None, **reading: Any) -> Counts:
    """Returns the `Counts` of every column of a tagged corpus, for `Tagger.train` or to add up.

    It takes the path and the options that `read_corpus` takes.
    """
    material = Material.of(gold_documents(path, column=column or UPOS, **reading), column, False)
    if material.partial or material.untagged:
        raise TaggerError(f"{path}: only a corpus in which every word has a tag can be counted")
    return material.known


def _complete(
    sentences: Iterable[TaggedSentence], partial: list[TaggedSentence], bare: list[Sequence[str]]
) -> Iterator[TaggedSentence]:
    """The fully tagged sentences. The others go to `partial` or, with no tag at all, to `bare`."""
    for sentence in sentences:
        if len(sentence) and isinstance(sentence[0], str):
            raise TypeError("expected sentences of (word, tag) pairs; pass plain words as untagged")
        tags = set(map(itemgetter(1), sentence))
        if tags.isdisjoint((None, UNLABELLED)):
            yield sentence
        elif tags.issubset((None, UNLABELLED)):
            bare.append([word for word, _ in sentence])
        else:
            partial.append([(word, None if tag == UNLABELLED else tag) for word, tag in sentence])
