"""`tokens`: one sentence a line, with spaces between tokens."""

from collections.abc import Iterator

import numpy as np

from tagger.data.batch import Batch
from tagger.data.characters import SPACE, codes_of
from tagger.data.document import Document, Origin, Place
from tagger.data.scan import scan
from tagger.formats.reading import Reading, settle
from tagger.formats.source import Source


def read(source: Source, reading: Reading) -> Iterator[Document]:
    for _ in source.windows():
        text = source.text if source.ended else source.text.removesuffix("\r")
        words, line_ends = scan(codes_of(text), SPACE)
        count = len(words.starts)
        origin = Origin(source.name, source.line)
        Document(Batch(words, line_ends), origin).checked()
        offsets, unfinished = settle(np.append(0, line_ends), count, source, reading)
        kept = offsets[-1]
        batch = Batch(words.take(slice(kept)), offsets)
        yield Document(batch, origin, place=Place(unfinished=unfinished))
        source.consume(words.starts[kept] if kept < count else len(text))
