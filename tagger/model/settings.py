"""The choices that, with the counts, determine a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tagger.data.columns import FILLED
from tagger.errors import TaggerError

SMOOTHINGS = ("contextual", "none", "laplace", "lidstone")


@dataclass(frozen=True)
class Settings:
    order: int = 2
    smoothing: str = "contextual"
    gamma: float = 0.1  # Lidstone's constant.
    seed: int = 0
    column: str | None = None  # Of CoNLL-U. If None, the tags themselves decide.
    induced: bool = False  # The tags are states found in untagged text.
    credit: str = ""

    def __post_init__(self) -> None:
        checks = {
            "`order` must be 1 or 2": type(self.order) is int and self.order in (1, 2),
            f"`smoothing` must be one of {', '.join(SMOOTHINGS)}": self.smoothing in SMOOTHINGS,
            "`gamma` must be between 1e-12 and 1e6": 1e-12 <= self.gamma <= 1e6,
            "`seed` must be a whole number, 0 or more": type(self.seed) is int and self.seed >= 0,
            f"`column` must be one of {', '.join(FILLED)}": self.column in (None, *FILLED),
            "credit must be text": isinstance(self.credit, str),
        }
        for rule, holds in checks.items():
            if not holds:
                raise TaggerError(rule)

    def changed(self, **choices: Any) -> "Settings":
        """With those of `choices` that are not None."""
        given = {name: one for name, one in choices.items() if one is not None}
        plain: dict[str, Any] = {k: v.item() for k, v in given.items() if isinstance(v, np.generic)}
        return replace(self, **given | plain)

    @property
    def added_count(self) -> float:
        return {"laplace": 1.0, "lidstone": self.gamma}.get(self.smoothing, 0.0)
