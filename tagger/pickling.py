"""Sending a tagger to other processes, each of which opens its model once."""

import pickle
import threading
from functools import lru_cache
from weakref import WeakValueDictionary

from tagger.catalogue import open_model
from tagger.model.counts import Lexicon
from tagger.model.storage import file
from tagger.pipeline.stages import Pipeline
from tagger.runtime.forking import unforked

_NAME = "a pickled tagger"
_MODELS_KEPT = 4  # In a worker.
_opening = threading.Lock()
_in_use = WeakValueDictionary[bytes, Pipeline]()


def pack(pipeline: Pipeline, lexicon: Lexicon, bundled: str | None) -> bytes:
    """A bundled model goes by its name, since every install has it."""
    return pickle.dumps((bundled or file.to_bytes(pipeline.model, _NAME), lexicon))


def share(pipeline: Pipeline, bundled: str) -> None:
    """Lets a forked worker use the pipeline that it inherits, with all that has been loaded."""
    _in_use[pack(pipeline, {}, bundled)] = pipeline


def unpack(packed: bytes) -> tuple[Pipeline, Lexicon]:
    if pipeline := _in_use.get(packed):
        return pipeline, {}
    with unforked(), _opening:  # A worker's threads may all bring the same model at once.
        return _unpack(packed)


@lru_cache(_MODELS_KEPT)
def _unpack(packed: bytes) -> tuple[Pipeline, Lexicon]:
    source, lexicon = pickle.loads(packed)
    model = open_model(source) if isinstance(source, str) else file.from_bytes(source, _NAME)
    return Pipeline(model, lexicon), lexicon
