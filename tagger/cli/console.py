"""Standard output for data, and standard error for notices and progress."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from tagger.errors import TaggerError, printable
from tagger.runtime.files import PathLike, refuse_read_only, replacing

if TYPE_CHECKING:
    from tagger.api import Tagger
    from tagger.data.document import Document

_PATIENCE = 1.0  # Seconds before a progress line is worth its start-up.


def in_options(message: str) -> str:
    """The library's message, with each `argument` as the option that sets it."""
    commands = cast(click.Group, click.get_current_context().find_root().command).commands
    for option in (one for command in commands.values() for one in command.params):
        message = message.replace(f"`{option.name}`", option.opts[-1])
    return printable(message)


def described(error: Exception) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return printable(f"{place}{error.strerror or error}")
    return in_options(str(error))


def notice(message: str) -> None:
    click.echo(printable(message), err=True)


@cache
def announce_compiling() -> None:
    """Turns the first of the library's messages about compiling into a notice."""
    import logging

    class Once(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log.removeHandler(self)
            notice("Compiling kernels, which takes some seconds. Later runs reuse them.")

    log = logging.getLogger("tagger")
    log.setLevel(logging.INFO)
    log.addHandler(Once())


def load(
    model: str, lexicon: str | None = None, lemmas: str | None = None, encoding: str = "utf-8"
) -> "Tagger":
    from tagger.api import Tagger
    from tagger.pipeline.stages import UnknownTagError

    announce_compiling()
    try:
        return Tagger.load(model, lexicon=lexicon, lemmas=lemmas, encoding=encoding)
    except UnknownTagError as error:
        raise TaggerError(f"{lexicon}: {error}") from None


def untagged(
    tagger: "Tagger", files: Sequence[str], format: str | None, encoding: str, **choices: Any
) -> Iterator["Document"]:
    """Whole sentences of any input that `tag` takes."""
    from tagger.formats.corpora.loading import untagged_inputs
    from tagger.formats.reading import Reading

    inputs = untagged_inputs(files or ["-"], format, encoding, Reading(whole=True, **choices))
    return tagger.pipeline.tokenizer.documents(inputs)


def check_paths(inputs: Iterable[PathLike | None], *outputs: PathLike | None) -> None:
    """Fail before any work if an input is missing, or an output would take its place."""
    taken = {}
    for path in filter(None, inputs):
        if not str(path).startswith(("nltk:", "ud:")):
            taken[_identity(os.stat(0 if path == "-" else path))] = path
    for output in (Path(one) for one in outputs if one and one != "-"):
        if output.is_dir():
            raise TaggerError(f"{output}: is a folder; name a file")
        if not output.parent.is_dir():
            raise TaggerError(f"{output}: there is no folder {output.parent}")
        # A file that is already in an input folder is one of the inputs.
        for place in (output, *output.resolve().parents) if output.is_file() else ():
            if source := taken.get(_identity(place.stat())):
                raise TaggerError(f"{output}: writing it would destroy the input {source}")
        refuse_read_only(output)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def model_file(model: str | None) -> str | None:
    """The model's path, for `check_paths`, unless it is bundled or missing."""
    return model if model and Path(model).exists() else None


@contextmanager
def writing(path: PathLike | None) -> Iterator[Callable[[str | bytes], None]]:
    """A function that writes UTF-8 to standard output, or to a file that appears on success."""
    with ExitStack() as stack:
        stream: Any = sys.stdout.buffer
        if path and path != "-":
            stream = stack.enter_context(replacing(path))
            if Path(path).suffix.lower() == ".gz":
                import gzip

                stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))

        def write(data: str | bytes) -> None:
            stream.write(data.encode() if isinstance(data, str) else data)
            stream.flush()

        yield write


@contextmanager
def status(enabled: bool = True) -> Iterator[Callable[[str], None]]:
    """A function that updates a progress line, which only a terminal gets."""
    started, shown = time.monotonic(), None
    with ExitStack() as stack:

        def update(message: str) -> None:
            nonlocal shown
            if enabled and sys.stderr.isatty() and time.monotonic() - started > _PATIENCE:
                from rich.console import Console
                from rich.text import Text

                line = Text(printable(message))
                shown = shown or stack.enter_context(Console(stderr=True).status(line))
                shown.update(line)

        yield update
