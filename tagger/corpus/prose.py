"""`text`: raw prose, hard-wrapped or not."""

from collections.abc import Iterator

from tagger.corpus.block import Block, Reading
from tagger.corpus.source import Source
from tagger.errors import TaggerError


def read(source: Source, reading: Reading) -> Iterator[Block]:
    from tagger.text.segmenter import ProseError, Segmenter  # Its patterns are slow to compile.

    if reading.conventions is None:
        raise TaggerError(f"{source.name}: raw text has no tags; name its format with --from")
    segmenter = Segmenter(reading.conventions)
    source.sample(1)
    source.text = source.text.removeprefix("\ufeff")  # Offsets do not count a byte-order mark.
    for _ in source.windows():
        try:
            batch, rest = segmenter.segment(source.text, source.ended)
        except ProseError as error:
            raise source.error(error.position, str(error)) from None
        yield Block(batch, source.name, source.line, origin=source.offset)
        source.consume(rest)
