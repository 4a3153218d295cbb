"""Per-token accuracy on the test splits, with default settings."""

from itertools import chain
from operator import eq

from benchmarks import peers
from benchmarks.common import Data, percent, row, table, untag
from tagger import Tagger

SPLITS = ("ewt-upos", "ewt-xpos", "treebank", "brown", "hu-upos", "hu-morph", "sinica")
# With hundreds of tags these take many minutes to hours to train.
_SLOW, _MOST_TAGS_FOR_SLOW = (peers.perceptron, peers.crfsuite), 100


def run(data: Data) -> None:
    table("Split", "Tags", "Ours", "rustling", "NLTK TnT", "NLTK perceptron", "CRFsuite")
    for split in SPLITS:
        train, test = data.tagged(f"{split}.train"), data.tagged(f"{split}.test")
        tagger, gold = Tagger.train(train), list(chain(*peers.tags_of(test)))
        cells = [percent(tagger.accuracy(test))]
        for peer in (peers.rustling, peers.tnt, *_SLOW):
            if peer in _SLOW and len(tagger.tags) > _MOST_TAGS_FOR_SLOW:
                cells.append("-")
            else:
                tags = chain(*peer(train)(untag(test)))
                if peer is peers.rustling:  # It gives places in the sorted tagset.
                    tags = map(tagger.tags.__getitem__, tags)
                cells.append(percent(sum(map(eq, gold, tags)) / len(gold)))
        row(split, len(tagger.tags), *cells)
