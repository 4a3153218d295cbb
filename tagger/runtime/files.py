"""Writing a file completely or not at all."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


DRAFT_PREFIX = ".tagger-"


def cache_folder() -> Path:
    """Returns our folder in the user's cache. Raises `OSError` for a user who has no home."""
    import platformdirs

    with suppress(RuntimeError, KeyError):
        if (folder := platformdirs.user_cache_path("hmm-tagger")).is_absolute():
            return folder
    raise FileNotFoundError(errno.ENOENT, "there is no home folder to keep a cache in")


def remove_drafts(folder: Path, older_than: float = 0) -> None:
    """Removes what killed processes left half written, at least so many seconds ago."""
    for draft in folder.glob(f"{DRAFT_PREFIX}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime >= older_than:
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def refuse_read_only(path: PathLike) -> None:
    """Replacing a file needs only its folder's permission, so its own must be asked for."""
    if os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))


@contextmanager
def replacing(path: PathLike, durable: bool = False) -> Iterator[BinaryIO]:
    """Yields a stream whose content takes the place of `path` once the block has succeeded.

    A `durable` file is on the disk before it gets its name, so a power cut leaves no holes in it.
    """
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):  # A device or a pipe must stay one.
        with open(path, "wb") as device:
            yield device
        return
    if exists:
        refuse_read_only(path)
    target = os.path.realpath(path) if os.path.islink(path) else path
    draft = os.path.join(os.path.dirname(target), f"{DRAFT_PREFIX}{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if exists:
                shutil.copymode(target, draft)
            yield stream
            if exists or durable:  # A crash must not cost the old content as well as the new.
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, target)
    except BaseException as error:
        if isinstance(error, OSError) and error.filename == draft:
            error.filename = os.fspath(path)
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise
