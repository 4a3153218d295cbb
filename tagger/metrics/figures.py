"""One set of figures, which the terminal, JSON and HTML all show. Rates are fractions."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class TagScore:
    tag: str
    tokens: int
    precision: float
    recall: float
    f1: float
    meaning: str


@dataclass(frozen=True)
class Example:
    before: str
    word: str
    after: str


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str
    count: int
    examples: list[Example]


@dataclass(frozen=True)
class WordErrors:
    word: str
    errors: int
    tokens: int


@dataclass(frozen=True)
class Comparison:
    """This model less the other, on the same tokens."""

    other_accuracy: float
    difference: float
    interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class RawScores:
    """F1 from raw text, as in the CoNLL 2018 shared task."""

    words: float
    sentences: float
    tags: float
    columns: dict[str, float]  # Each that both the model and the corpus have.


@dataclass(frozen=True)
class CurvePoint:
    """The scores of a model that was trained on so many tokens."""

    tokens: int
    accuracy: float
    unknown_accuracy: float | None
    unknown_share: float
    baseline_accuracy: float | None


@dataclass(frozen=True)
class Figures:
    """A rate is None where there is nothing to take it over, or another's tagger cannot tell."""

    tokens: int
    sentences: int
    accuracy: float
    interval: tuple[float, float]
    known_accuracy: float | None
    unknown_accuracy: float | None
    unknown_tokens: int
    sentence_accuracy: float
    baseline_accuracy: float | None
    calibration_error: float | None
    errors_in_least_sure_tenth: float | None
    sentences_in_training: int
    warnings: list[str]
    calibration: list[dict[str, float]] = field(repr=False)
    per_tag: list[TagScore] = field(repr=False)
    confusions: list[Confusion] = field(repr=False)
    worst_words: list[WordErrors] = field(repr=False)
    columns: dict[str, float] | None = None  # The accuracy of each.
    many_to_one: float | None = None
    v_measure: float | None = None
    folds: list[float] | None = None
    against: Comparison | None = None
    raw: RawScores | None = None
    curve: list[CurvePoint] | None = None

    def to_json(self) -> dict[str, Any]:
        optional = ("columns", "many_to_one", "v_measure", "folds", "against", "raw", "curve")
        return {k: v for k, v in asdict(self).items() if v is not None or k not in optional}
