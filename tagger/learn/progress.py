"""Telling the user how learning goes."""

from collections.abc import Callable

Progress = Callable[[str], object]


def silent(message: str) -> None:
    pass


def round_line(number: int, log_likelihood: float, tokens: int) -> str:
    return f"Round {number}: log-likelihood {log_likelihood / tokens:.4f} per token"
