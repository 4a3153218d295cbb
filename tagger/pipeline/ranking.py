"""The best paths of whole sentences, by name. The decoder ranks some in pieces."""

import heapq
from itertools import islice

from tagger.data.batch import Batch
from tagger.data.document import Path
from tagger.data.tagset import TAG, Tagset
from tagger.decode.decoder import Decoder
from tagger.decode.lattice import NONE_GIVEN, build_lattice
from tagger.decode.nbest import n_best
from tagger.model.trie import UNITS_PER_NAT
from tagger.runtime.compiled import Array


def best_paths(
    decoder: Decoder, tagset: Tagset, batch: Batch, n: int, given: Array = NONE_GIVEN
) -> list[list[Path]]:
    """Up to `n` for each sentence."""
    with decoder.workspace() as space:
        lattice = build_lattice(space, batch, given)
        ranking = n_best(lattice, decoder.transitions, n)
    names, scores = tagset.values[TAG], iter(ranking.scores)
    tags, place = [names[tag] for tag in ranking.tags], 0
    pieces = zip(lattice.pieces.tolist()[1:], ranking.counts, strict=True)
    ranked, done = [], 0
    for end in batch.offsets.tolist()[1:]:
        paths: list[Path] = []
        while done < end:
            first, (done, count), own = done, next(pieces), []
            for score in islice(scores, count):
                own.append(Path(tags[place : place + done - first], score / UNITS_PER_NAT))
                place += done - first
            paths = joined(paths, own, n) if paths else own
        ranked.append(paths or [Path([], 0.0)])
    return ranked


def joined(heads: list[Path], tails: list[Path], n: int) -> list[Path]:
    pairs = ((head, tail) for rank, head in enumerate(heads, 1) for tail in tails[: n // rank])
    best = heapq.nlargest(n, pairs, key=lambda pair: pair[0].score + pair[1].score)
    return [Path(head.tags + tail.tags, head.score + tail.score) for head, tail in best]
