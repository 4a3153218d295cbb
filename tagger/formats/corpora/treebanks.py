"""Treebanks of Universal Dependencies by name, downloaded on first use and kept in a cache."""

import json
import os
import re
import shutil
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tagger.errors import TaggerError, printable, quoted
from tagger.formats.corpora.treebank_names import full_name
from tagger.runtime.files import DRAFT_PREFIX, cache_folder, remove_drafts

PREFIX, RELEASE = "ud:", "2.18"
_NAME = re.compile(r"(?:UD_)?([A-Za-z][A-Za-z_]*(?:-\w+)?)(?:@(\d+\.\d+))?", re.ASCII)
_MANIFEST = "manifest.json"
_LEAST_TEXT = 0.5  # The share of words that are not "_".
_ABANDONED_SECONDS = 3600  # No download that is still under way has been silent for so long.


def is_named(path: object) -> bool:
    return isinstance(path, str) and path.startswith(PREFIX)


class Treebank(NamedTuple):
    """One release of one treebank, whether or not it has been fetched."""

    name: str
    release: str
    is_pinned: bool  # Whether the user named the release.

    @property
    def folder(self) -> Path:
        return _cache() / f"ud-{self.release}" / f"UD_{self.name}"

    def files(self, part: str) -> list[Path]:
        """Returns the files of its train, dev or test set, after fetching them if need be."""
        remove_drafts(self.folder.parent, _ABANDONED_SECONDS)
        remove_drafts(self.folder, _ABANDONED_SECONDS)
        if not _is_whole(self.folder):
            self._fetch()
            print(printable(self.credit()), file=sys.stderr)
        found = sorted(self.folder.glob(f"*-ud-{part}*.conllu"))
        if not found:
            raise TaggerError(f"ud:{self.name} has no {part} set; its files are in {self.folder}")
        with found[0].open(encoding="utf-8", errors="replace") as stream:
            forms = re.findall(r"^\d+\t([^\t]*)", stream.read(2**16), re.MULTILINE)
        if forms.count("_") > len(forms) * _LEAST_TEXT:
            cause = "comes without its text, which is licensed separately"
            raise TaggerError(f"ud:{self.name} {cause}; see {self.folder}")
        return found

    def credit(self) -> str:
        """Returns its name, contributors and licence, as its README gives them."""
        about = "".join(one.read_text("utf-8", "replace") for one in self.folder.glob("README.*"))
        licence, people = (
            next(iter(re.findall(rf"^{key}: *(.+)", about, re.MULTILINE)), "see its README").strip()
            for key in ("License", "Contributors")
        )
        source = f"UD_{self.name}, Universal Dependencies {self.release}"
        return f"{source}. Contributors: {people}. Licence: {licence}."

    def _fetch(self) -> None:
        from tagger.formats.corpora.download import download  # pooch is slow to import.

        # A damaged folder that the bare name led to must go on serving that name.
        is_pinned = _manifest(self.folder).get(
            "pinned", self.is_pinned and not self.folder.exists()
        )
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=self.folder.parent) as scratch:
            fresh = download(self.name, self.release, Path(scratch))
            checksums = {path.name: zlib.crc32(path.read_bytes()) for path in fresh.iterdir()}
            (fresh / _MANIFEST).write_text(json.dumps({"pinned": is_pinned, "files": checksums}))
            if not _is_whole(self.folder):  # Or else another process was quicker.
                shutil.rmtree(self.folder, ignore_errors=True)
                fresh.rename(self.folder)


def find(name: str) -> Treebank:
    """Returns the treebank that `ud:NAME` or `ud:NAME@RELEASE` means.

    Without a release it is the one that this name has already fetched, so that results stay put.
    """
    match = _NAME.fullmatch(name.removeprefix(PREFIX))
    if not match:
        raise TaggerError(f"{quoted(name)} is not a treebank's name, such as ud:French-Sequoia")
    bare, release = full_name(match[1]), match[2]
    cached = (one for one in _cache().glob(f"ud-*/UD_{bare}") if not _manifest(one).get("pinned"))
    usual = min((folder.parent.name.removeprefix("ud-") for folder in cached), default=RELEASE)
    treebank = Treebank(bare, release or usual, bool(release))
    if "-" not in match[1]:
        _say_once(f"{name} is ud:{bare}@{treebank.release}.")
    return treebank


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)


def _cache() -> Path:
    """Without a cache that can be used, treebanks are kept until the process ends."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        if os.access(cache_folder(), os.W_OK) or any(cache_folder().glob("ud-*")):
            return cache_folder()
    return Path(_temporary_cache().name)


_temporary_cache = cache(tempfile.TemporaryDirectory)


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _MANIFEST).read_text("utf-8")))
    return {}


def _is_whole(folder: Path) -> bool:
    """Files that have no checksums must at least end as CoNLL-U does."""
    with suppress(OSError):
        if checksums := _manifest(folder).get("files"):
            return all(zlib.crc32((folder / n).read_bytes()) == c for n, c in checksums.items())
        ends = [path.read_bytes().endswith(b"\n\n") for path in folder.glob("*.conllu")]
        return bool(ends) and all(ends)
    return False
