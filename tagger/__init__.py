"""A hidden Markov model part-of-speech tagger.

Names are imported when first used, so that `import tagger` and `tagger --help` do not load numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tagger.errors import TaggerError, TaggerWarning

if TYPE_CHECKING:
    from tagger.api import Tagger
    from tagger.data.results import ScoredToken, ScoredWord, Token, Word
    from tagger.evaluation import compare, cross_validate, evaluate, learning_curve
    from tagger.formats.corpora.loading import read_corpus
    from tagger.formats.tabular.lexicon import read_lexicon
    from tagger.hmm import HMM
    from tagger.learn.material import count_corpus
    from tagger.model.counts import Counts

__version__ = "0.1.0"
__all__ = [
    "HMM",
    "Counts",
    "ScoredToken",
    "ScoredWord",
    "Tagger",
    "TaggerError",
    "TaggerWarning",
    "Token",
    "Word",
    "compare",
    "count_corpus",
    "cross_validate",
    "evaluate",
    "learning_curve",
    "read_corpus",
    "read_lexicon",
]
_MODULES = {
    "tagger.api": ("Tagger",),
    "tagger.data.results": ("ScoredToken", "ScoredWord", "Token", "Word"),
    "tagger.formats.tabular.lexicon": ("read_lexicon",),
    "tagger.formats.corpora.loading": ("read_corpus",),
    "tagger.hmm": ("HMM",),
    "tagger.learn.material": ("count_corpus",),
    "tagger.model.counts": ("Counts",),
    "tagger.evaluation": ("compare", "cross_validate", "evaluate", "learning_curve"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'tagger' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
