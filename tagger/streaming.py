"""Tagging inputs of any size: one thread reads, several tag and format, and one writes in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from tagger.api import Tagger
from tagger.corpus import formats
from tagger.corpus.block import Block, Confidence, Labels, Reading
from tagger.corpus.source import Source, count_lines
from tagger.errors import TaggerError
from tagger.lattice.decoder import UnknownTagError
from tagger.lattice.ranking import best_paths
from tagger.parallel import pipeline
from tagger.text.characters import text_of


@dataclass(frozen=True)
class Job:
    """The options of `tagger tag`."""

    tagger: Tagger
    format: str | None = None
    to: str | None = None
    keep_tags: bool = False
    confidence: bool = False
    nbest: int | None = None
    decoder: str = "viterbi"
    jobs: int | None = None

    def formats_of(self, source: Source) -> tuple[str, str]:
        """Of the input and the output."""
        found = self.format or formats.format_to_tag(source, has_tags=self.keep_tags)
        to = self.to or ("jsonl" if self.nbest else formats.default_output(found))
        if self.nbest and to != "jsonl" and (to != "slash" or self.confidence):
            raise TaggerError("--nbest needs --to jsonl or, without --confidence, --to slash")
        return found, to

    def run(
        self,
        sources: Iterable[Source],
        write: Callable[[bytes], object],
        progress: Callable[[str], object] = lambda message: None,
    ) -> None:
        pipeline(self._tasks(sources, progress), lambda task: task().encode(), write, self.jobs)

    def _tasks(
        self, sources: Iterable[Source], progress: Callable[[str], object]
    ) -> Iterator[Callable[[], str]]:
        model, tokens, sentences, gap = self.tagger.model, 0, 0, ""
        for source in sources:
            found, to = self.formats_of(source)
            reading = Reading(model.column, model.conventions, to == "jsonl" or bool(self.nbest))
            if gap:  # Files that are written back as they came must not run together.
                yield partial(str, gap)
            tail = "\n\n"
            for block in formats.blocks(source, found, reading, sentences):
                tokens += len(block.batch.words.starts)
                progress(f"{source.name}: {tokens:,} tokens")
                yield partial(self._written, block, formats.writer(found, to))
                sentences = block.sentences_after
                if found == to:
                    tail += text_of(block.batch.words.codes[: block.length][-4:])
                    tail = tail[-8:]
            gap = "\n" * (2 - min(2, count_lines(tail[len(tail.rstrip()) :])))

    def _written(self, block: Block, writer: formats.Writer) -> str:
        return writer(block, self._labels(block))

    def _labels(self, block: Block) -> Labels:
        tagger, batch = self.tagger, block.batch
        try:
            given = (
                tagger.decoder.numbers(block.given_tags(), batch.words) if self.keep_tags else None
            )
        except UnknownTagError as error:
            raise block.error(error.token, str(error)) from None
        decoded = tagger.decode(batch, given, self.decoder, self.confidence)
        return Labels(
            tagger.model.tags,
            tagger.model.column,
            decoded.tags,
            Confidence(decoded.confidence, decoded.known) if self.confidence else None,
            best_paths(tagger.wide_decoder, batch, self.nbest, given) if self.nbest else None,
        )
