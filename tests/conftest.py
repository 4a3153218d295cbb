import os
import sys
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from tagger import Tagger, read_corpus
from tagger.cli import main

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """The real corpora, laid out as corpora/README.md says. CI must have them."""
    folder = Path(os.environ.get("TAGGER_DATA", ROOT / "data"))
    if not (folder / "splits").is_dir():
        (pytest.fail if "TAGGER_DATA" in os.environ else pytest.skip)(f"no corpora in {folder}")
    return folder


@pytest.fixture(scope="session")
def nltk_data(data):
    import nltk

    nltk.data.path.insert(0, str(data / "nltk_data"))
    return data / "nltk_data"


@pytest.fixture(scope="session")
def split(data):
    return lambda name: read_corpus(data / "splits" / f"{name}.tsv.gz")


@pytest.fixture(scope="session")
def english():
    return Tagger.load("en-upos")


@pytest.fixture(scope="session")
def penn():
    return Tagger.load("en-penn")


@pytest.fixture(scope="session")
def sample():
    return read_corpus(ROOT / "corpora" / "sample.tsv")


@pytest.fixture(scope="session")
def command():
    """For what needs a process of its own."""
    return [sys.executable, "-m", "tagger"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in a fresh working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def _invoke(arguments, stdin):
    # A command starts in a fresh process, where loading a model prepares no words.
    with patch("tagger.api.is_compiling", return_value=False):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


@pytest.fixture
def run(write):
    """The output of a command that must succeed."""

    def run(*arguments, stdin=None):
        result = _invoke(arguments, stdin)
        assert result.exit_code == 0, result.stderr
        run.stderr = result.stderr
        return result.stdout_bytes.decode()

    return run


@pytest.fixture
def fails(write):
    """The one line of a command that must fail."""

    def fails(*arguments, stdin=None):
        result = _invoke(arguments, stdin)
        assert result.exit_code == 1
        (line,) = [
            one for one in result.stderr.splitlines() if not one.startswith(("Compiling", "UD_"))
        ]
        return line

    return fails


@pytest.fixture(scope="session")
def trained(data):
    @cache
    def trained(name):
        part = "train" if (data / "ud" / f"{name}-ud-train.conllu.gz").exists() else "dev"
        return Tagger.train(data / "ud" / f"{name}-ud-{part}.conllu.gz")

    return trained


@pytest.fixture(scope="session")
def small(sample):
    return Tagger.train(sample[:12])
