"""Measure the tagger beside its peers, in one run, and print Markdown tables.

    python scripts/benchmark.py DATA [SECTION ...]

DATA holds `splits/` and `ud/`, as corpora/README.md describes. The sections are accuracy,
quality, learning, speed, calls, service, interfaces and memory. Without one, all run.
"""

import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import accuracy, calls, interfaces, learning, memory, quality, service, speed
from benchmarks.common import Data

SECTIONS = {
    module.__name__.rpartition(".")[2]: module.run
    for module in (accuracy, quality, learning, speed, calls, service, interfaces, memory)
}
PACKAGES = (
    "numba",
    "numpy",
    "nltk",
    "rustling",
    "python-crfsuite",
    "hmmlearn",
    "spacy",
    "ufal.udpipe",
    "jieba",
    "rjieba",
)


def main(folder: str, *sections: str) -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores;")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(Path(folder), Path(scratch))
        for section in sections or SECTIONS:
            print(f"\n## {section.capitalize()}")
            SECTIONS[section](data)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SECTIONS):
        sys.exit(__doc__)
    main(*sys.argv[1:])
