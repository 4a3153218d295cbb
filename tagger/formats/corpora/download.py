"""Downloading a treebank's archive, and unpacking the files that we read."""

import os
import re
import shutil
import sys
import tarfile
import zlib
from pathlib import Path, PurePosixPath

import pooch
from pooch.core import stream_download

from tagger import limits
from tagger.errors import TaggerError
from tagger.formats.corpora.treebank_names import suggestion

_HOME = "https://github.com/UniversalDependencies"
_WANTED = re.compile(r"[\w-]+-ud-(train|dev|test)[\w-]*\.conllu|README\.(md|txt)|LICENSE\.txt")
RETRIES, _TIMEOUT_SECONDS = 3, 30


class _NotFoundError(Exception):
    """The server has no such archive. Unlike the errors of `requests`, pooch does not retry it."""


def download(name: str, release: str, scratch: Path) -> Path:
    """Returns a new folder inside `scratch` that has the treebank's files."""
    home = os.environ.get("TAGGER_UD_URL", _HOME).rstrip("/")
    url = f"{home}/UD_{name}/archive/refs/tags/r{release}.tar.gz"
    archive, folder = scratch / "archive", scratch / "files"
    try:
        stream_download(url, archive, None, _get, retry_if_failed=RETRIES)
        _unpack(name, archive, folder)
    except _NotFoundError:
        cause = f"release {release} has no such treebank; {suggestion(name)}"
        raise TaggerError(f"ud:{name}: {cause}") from None
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        reason = f"HTTP status {status}" if (status := _status(error)) else type(error).__name__
        advice = "try again, or set TAGGER_UD_URL to a mirror"
        raise TaggerError(
            f"ud:{name}: could not be downloaded whole ({reason}); {advice}"
        ) from None
    return folder


def _get(url: str, path: str, _: object) -> None:
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    try:
        downloader(url, path, None)
    except OSError as error:
        if _status(error) == 404:
            raise _NotFoundError from None
        raise


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _unpack(name: str, archive: Path, folder: Path) -> None:
    """Unpacks only the files that we read, and under their bare names."""
    folder.mkdir()
    size = 0
    with tarfile.open(archive, "r:gz") as members:
        for member in members:
            path, size = PurePosixPath(member.name), size + member.size
            if path.is_absolute() or ".." in path.parts:
                raise TaggerError(f"ud:{name}: the archive has a path that leaves its folder")
            if size > limits.TREEBANK_BYTES:
                raise TaggerError(
                    f"ud:{name}: the archive unpacks to over {limits.TREEBANK_BYTES >> 30} GB"
                )
            is_wanted = member.isfile() and len(path.parts) <= 2 and _WANTED.fullmatch(path.name)
            if is_wanted and (source := members.extractfile(member)):
                with (folder / path.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        members.fileobj.read()  # type: ignore[call-arg]  # Only its end shows that it is whole.
