"""Reading raw text: `text`, which is running prose, and `lines`, which has a text on each line."""

from collections.abc import Iterator

from tagger.data.document import Fields
from tagger.data.raw import Passages, Prose
from tagger.formats.reading import Reading
from tagger.formats.source import Source


def read(source: Source, reading: Reading) -> Iterator[Prose]:
    source.sample(1)
    source.text = source.text.removeprefix("\ufeff")  # Offsets do not count a byte-order mark.
    for _ in source.windows():
        # A last CR may yet become a CRLF, which is one line break.
        text = source.text if source.ended else source.text.removesuffix("\r")
        source.consume(len(text))
        yield Prose(text, source.name)


def read_lines(source: Source, reading: Reading) -> Iterator[Passages]:
    for run in source.line_runs():
        texts = dict(run)
        records: list[Fields] = [{"line": number} for number in texts]
        yield Passages.of(list(texts.values()), source.name, list(texts), records)
