"""`tokens`: one sentence a line, with spaces between tokens."""

from collections.abc import Iterator

import numpy as np

from tagger.corpus.block import Block, Reading, settle
from tagger.corpus.source import Source
from tagger.text.batch import Batch
from tagger.text.characters import SPACE, codes_of
from tagger.text.scan import scan


def read(source: Source, reading: Reading) -> Iterator[Block]:
    for _ in source.windows():
        text = source.text if source.ended else source.text.removesuffix("\r")
        words, line_ends = scan(codes_of(text), SPACE)
        count = len(words.starts)
        Block(Batch(words, line_ends), source.name, source.line).checked()
        offsets, unfinished = settle(np.append(0, line_ends), count, source, reading)
        kept = offsets[-1]
        batch = Batch(words.take(slice(kept)), offsets)
        yield Block(batch, source.name, source.line, unfinished=unfinished)
        source.consume(words.starts[kept] if kept < count else len(text))
