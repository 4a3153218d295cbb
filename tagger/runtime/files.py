"""Writing a file completely or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("hmm-tagger")


def refuse_read_only(path: PathLike) -> None:
    """Replacing a file needs only its folder's permission, so its own must be asked for."""
    if os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` once the block has succeeded."""
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):  # A device or a pipe must stay one.
        with open(path, "wb") as device:
            yield device
        return
    if exists:
        refuse_read_only(path)
    target = os.path.realpath(path) if os.path.islink(path) else path
    draft = os.path.join(os.path.dirname(target), f".tagger-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if exists:
                shutil.copymode(target, draft)
            yield stream
            if exists:  # A crash must not cost the old content as well as the new.
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, target)
    except BaseException as error:
        if isinstance(error, OSError) and error.filename == draft:
            error.filename = os.fspath(path)
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise
