"""The best paths of whole sentences, by name. The decoder ranks some in pieces."""

import heapq

from tagger.data.batch import Batch
from tagger.data.columns import TAG
from tagger.data.document import Path
from tagger.data.results import records_of
from tagger.data.tagset import Tagset
from tagger.decode.decoder import Decoder
from tagger.decode.groups import build_lattice
from tagger.decode.lattice import NONE_GIVEN
from tagger.decode.nbest import Ranking, n_best
from tagger.runtime.compiled import Array

# A long sentence has close runners-up, and a short one is cheap to search again. On the dev splits
# this takes less time than one search, and misses fewer paths.
_LEEWAY = 3.0


def best_paths(
    decoder: Decoder, tagset: Tagset, batch: Batch, n: int, given: Array = NONE_GIVEN
) -> list[list[Path]]:
    """Up to `n` for each sentence."""
    with decoder.workspace() as space:
        lattice = build_lattice(space, batch, given)
        rankings = n_best(lattice, n, _LEEWAY)
    pieces, ranked, done = iter(rankings), [], 0
    for end in batch.offsets.tolist()[1:]:
        paths: list[Path] = []
        while done < end:
            endings = named(next(pieces), tagset)
            paths, done = (
                joined(paths, endings, n) if paths else endings,
                done + len(endings[0].tags),
            )
        ranked.append(paths or [Path([], 0.0)])
    return ranked


def named(ranking: Ranking, tagset: Tagset) -> list[Path]:
    names = tagset.values[TAG]
    return records_of(Path, [([names[tag] for tag in tags], score) for tags, score in ranking])


def joined(heads: list[Path], tails: list[Path], n: int) -> list[Path]:
    pairs = ((head, tail) for rank, head in enumerate(heads, 1) for tail in tails[: n // rank])
    best = heapq.nlargest(n, pairs, key=lambda pair: pair[0].score + pair[1].score)
    return [Path(head.tags + tail.tags, head.score + tail.score) for head, tail in best]
