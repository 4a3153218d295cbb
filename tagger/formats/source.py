"""A file, a .gz or standard input, as a window of text that moves forward."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from tagger import limits
from tagger.data.characters import count_lines
from tagger.errors import TaggerError, at_line
from tagger.runtime.files import PathLike

READ_BYTES = 2**19
SAMPLE_CHARACTERS = 2**16


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only at LF, CRLF and CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


class Source:
    def __init__(
        self, name: str, stream: io.BufferedIOBase, encoding: str = "utf-8", size: int | None = None
    ) -> None:
        """`size` is that of the file, in bytes. A pipe has none."""
        self.name = name.encode(errors="backslashreplace").decode()  # A path need not be text.
        self.text = ""  # Read, but not yet consumed.
        self.line = 1  # Where `text` begins,
        self.offset = 0  # and after how many characters.
        self.ended = False
        self.window = READ_BYTES
        self._is_file = size is not None
        self.is_small = size is not None and size < 2 * SAMPLE_CHARACTERS
        # From a pipe, take what has come, so that a line is answered without waiting for more.
        self._read_bytes = stream.read if self._is_file else stream.read1
        self._encoding = encoding
        try:
            "".encode(encoding)
            self._decoder = codecs.getincrementaldecoder(encoding)()
        except LookupError:
            raise TaggerError(f"{name}: there is no text encoding called {encoding!r}") from None

    def error(self, position: int, cause: str) -> TaggerError:
        return at_line(self.name, self.line + count_lines(self.text[:position]), cause)

    def read(self, most: int = sys.maxsize) -> None:
        """Adds to `text`, from at most so many bytes."""
        # The first read is short, since it may come before the window has been chosen.
        window = self.window if self.offset else min(self.window, 2 * SAMPLE_CHARACTERS)
        data = self._next_bytes(min(max(window, len(self.text), 1), most))
        try:
            text = self._decoder.decode(data, self.ended)
        except UnicodeError as error:
            raise self._undecodable(data, error) from None
        if "\0" in text:
            raise self._not_text()
        self.text += text

    def _next_bytes(self, size: int) -> bytes:
        try:
            data = self._read_bytes(size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise TaggerError(f"{self.name}: not a whole gzip file ({error})") from None
        self.ended = len(data) < (size if self._is_file else 1)
        return data

    def blocks(self) -> Iterator[bytes | str]:
        """Yields the whole input, for a format that declares its own encoding.

        The blocks are bytes, unless the user has named an encoding.
        """
        while not self.ended:
            if self._encoding == "utf-8":
                yield self._next_bytes(min(self.window, SAMPLE_CHARACTERS))
            else:
                self.read(SAMPLE_CHARACTERS)
                yield self.text
                self.consume(len(self.text))

    def _not_text(self) -> TaggerError:
        return TaggerError(
            f"{self.name}: not {self._encoding} text, since it has zero bytes; "
            "if it is UTF-16 or UTF-32, say so with `encoding`"
        )

    def _undecodable(self, data: bytes, error: UnicodeError) -> TaggerError:
        if b"\0" in data and self._encoding == "utf-8":
            return self._not_text()
        if isinstance(error, UnicodeDecodeError):
            self.text += error.object[: error.start].decode(self._encoding, "replace")
        cause = f"not valid {self._encoding}; name the file's encoding with `encoding`"
        return self.error(len(self.text), cause)

    def sample(self, characters: int | None = None) -> list[str]:
        """The first lines, without consuming them."""
        while len(self.text) < (characters or SAMPLE_CHARACTERS) and not self.ended:
            self.read()
        lines = split_lines(self.text[:SAMPLE_CHARACTERS].removeprefix("\ufeff"))
        return lines[:-1] if len(self.text) >= SAMPLE_CHARACTERS and len(lines) > 1 else lines

    def windows(self) -> Iterator[None]:
        """Yields whenever `text` has grown, and once at the end. The reader calls `consume`."""
        if not self.text and not self.ended:
            self.read()
        while True:
            yield
            if self.ended:
                return
            waiting = len(self.text)
            if waiting > limits.RECORD_CHARACTERS:
                limit = f"{limits.RECORD_CHARACTERS:,} characters"
                raise self.error(0, f"a line or sentence that must be held whole is over {limit}")
            self.read(self._room())
            # Looking at a long remainder again after every small read would take quadratic time.
            while READ_BYTES < waiting > len(self.text) / 2 and not self.ended:
                if self.text.endswith("\n") or not self._room():
                    break
                self.read(self._room())

    def _room(self) -> int:
        """No read goes further than the line break after the longest record that is allowed."""
        return max(limits.RECORD_CHARACTERS + 1 - len(self.text), 0)

    def consume(self, characters: int) -> None:
        self.line += count_lines(self.text[:characters])
        self.offset += characters
        self.text = self.text[characters:]

    def whole_lines(self) -> int:
        """The length of the lines that are complete. A last CR may yet become a CRLF."""
        if self.ended:
            return len(self.text)
        feed = self.text.rfind("\n") + 1
        return max(feed, self.text.rfind("\r", feed, len(self.text) - 1) + 1)

    def line_runs(self) -> Iterator[Iterator[tuple[int, str]]]:
        """Numbered lines, as many at a time as have arrived."""
        for _ in self.windows():
            end, first = self.whole_lines(), self.line
            lines = [line.removeprefix("\ufeff") for line in split_lines(self.text[:end])]
            self.consume(end)
            yield enumerate(lines if lines[-1] else lines[:-1], first)


def plain_name(path: PathLike) -> Path:
    """Without `.gz`."""
    name = Path(path)
    return name.with_suffix("") if _is_packed(path) else name


def _is_packed(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


@contextmanager
def opened(path: PathLike, encoding: str = "utf-8") -> Iterator[Source]:
    if path == "-":
        yield Source("standard input", cast(io.BufferedIOBase, sys.stdin.buffer), encoding)
        return
    with gzip.open(path) if _is_packed(path) else open(path, "rb") as stream:
        size = os.path.getsize(path) if os.path.isfile(path) else None
        yield Source(os.fspath(path), stream, encoding, size)


def files_of(path: PathLike) -> list[PathLike]:
    """The path itself or, of a folder, the files at any depth that are not hidden, in order."""
    if not Path(path).is_dir():
        return [path]
    files = sorted(_walk(Path(path), ()))
    if not files:
        raise TaggerError(f"{path}: the folder has no files")
    return list(files)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Linked folders too, unless they lead back up."""
    if (real := folder.resolve()) not in above:
        for entry in os.scandir(folder):
            if entry.name[0] != "." and entry.is_dir():
                yield from _walk(folder / entry.name, (*above, real))
            elif entry.name[0] != "." and entry.is_file():
                yield folder / entry.name


def sources(paths: Iterable[PathLike], encoding: str) -> Iterator[Source]:
    """Each file, and each file in each folder, open in its turn."""
    for path in paths:
        for file in files_of(path):
            with opened(file, encoding) as source:
                yield source
