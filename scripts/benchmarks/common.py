"""Data, clocks and tables."""

import gc
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tagger import Tagger, read_corpus

Tagged = list[list[tuple[str, Any]]]
TAGGER = [sys.executable, "-m", "tagger"]
# A child's peak memory starts from its parent's, so a small process has to start the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Data:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch

    def path(self, name: str) -> Path:
        return next((self.folder / "splits").glob(f"{name}.*"))

    def treebank(self, name: str) -> Path:
        return self.folder / "ud" / f"{name}.conllu.gz"

    def tagged(self, name: str) -> Tagged:
        return read_corpus(self.path(name))

    def words(self, name: str) -> list[list[str]]:
        return untag(self.tagged(name))

    def model(self, split: str) -> Path:
        """The file of a model trained on that split."""
        path = self.scratch / f"{split}.model"
        if not path.exists():
            Tagger.train(self.tagged(f"{split}.train")).save(path)
        return path

    def written(self, sentences: Tagged, format: str, times: int = 1) -> Path:
        """A file of these sentences, so many times over."""
        path = self.scratch / f"{len(sentences)}x{times}-{sentences[0][0][0]}.{format}"
        if not path.exists():
            text = "".join(map(_FORMS[format], sentences))
            with open(path, "w", encoding="utf-8") as stream:
                stream.writelines([text] * times)
        return path

    def varied(self) -> Path:
        """The model-labelled text as prose: 9.1M tokens of many kinds, and no sentence twice."""
        path = self.scratch / "varied.txt"
        if not path.exists():
            with open(path, "w", encoding="utf-8") as stream:
                for source in sorted((self.folder / "silver").glob("*.tsv.gz")):
                    sentences = read_corpus(source, fields="word,upos,xpos,feats")
                    stream.writelines(map(_FORMS["txt"], sentences))
        return path


def prose(sentence: list[tuple[str, Any]]) -> str:
    """With punctuation and clitics against their words, as people write."""
    text = " ".join(word for word, _ in sentence).replace("`` ", '"').replace(" ''", '"')
    return re.sub(r" (?=[.,;:!?)]|n't|'s\b)|(?<=\() ", "", text)


def _json(sentence: list[tuple[str, Any]]) -> str:
    return json.dumps({"tokens": [word for word, _ in sentence]}) + "\n"


def _tree(sentence: list[tuple[str, Any]]) -> str:
    leaves = (word.replace("(", "-LRB-").replace(")", "-RRB-") for word, _ in sentence)
    return "(S " + " ".join(f"(X {word})" for word in leaves) + ")\n"


_FORMS: dict[str, Callable[[Any], str]] = {
    "tokens": lambda sentence: " ".join(word for word, _ in sentence) + "\n",
    "txt": lambda sentence: prose(sentence) + "\n",
    "slash": lambda sentence: " ".join(map("/".join, sentence)) + "\n",
    "tsv": lambda sentence: "".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n",
    "conllu": lambda sentence: (
        "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, (word, _) in enumerate(sentence, 1)) + "\n"
    ),
    "jsonl": _json,
    "mrg": _tree,
}


def untag(sentences: Tagged) -> list[list[str]]:
    return [[word for word, _ in sentence] for sentence in sentences]


def as_split(sentences: list[list[str]]) -> list[list[str]]:
    """Each token a string of its own, as when a program splits the lines of a file."""
    return [" ".join(words).split(" ") for words in sentences]


def size(sentences: Iterable[Any]) -> int:
    return sum(map(len, sentences))


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.perf_counter()
    result = work()  # Freed after the clock has stopped.
    gc.collect(1)  # Scanning the result is part of its cost, even if that was put off.
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def medians(*contenders: Callable[[], float], runs: int = 5) -> list[float]:
    """They take turns, so that a busy moment of the machine falls on all alike."""
    times = [[contender() for contender in contenders] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def process(*command: object, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    launched = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launched, capture_output=True, text=True, env=env)
    if done.returncode:
        sys.exit(done.stderr)
    elapsed, peak = map(float, done.stdout.split())
    return elapsed, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def clock(*command: object) -> Callable[[], float]:
    return lambda: process(*command)[0]


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f}"
