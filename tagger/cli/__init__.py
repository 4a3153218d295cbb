"""The `tagger` command. Each command imports what it needs when it runs, so help is instant."""

import atexit
import ctypes
import errno
import gc
import os
import platform
import signal
import sys
import threading
import warnings
from typing import Any

import click

from tagger import __version__
from tagger.cli import compile, console, evaluate, explain, info, review, sample, score, tag, train
from tagger.errors import TaggerError, TaggerWarning

_SIGNALLED, _PIPE_CLOSED = 128, 141  # A shell reports the first plus the signal's number.
# glibc's options. A heap for each thread takes a third more memory, and handing back each batch's
# arrays, only to have their pages cleared again, takes 5% or more of the time of writing CoNLL-U.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MALLOC = {_M_ARENA_MAX: 1, _M_MMAP_THRESHOLD: 4 << 20, _M_TRIM_THRESHOLD: 16 << 20}
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _set_up_process() -> None:
    """What the library must leave alone in its caller's."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOC.items():
            ctypes.CDLL(None).mallopt(option, value)
    # Commands make few cycles. Looking for them often takes 5 to 20% of a job of a few seconds,
    # and once more on the way out, 0.2 seconds.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _interrupt)


def _warn(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {console.in_options(str(message))}", err=True)


class _Commands(click.Group):
    """Ends every failure with one line, or none, in place of a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        _set_up_process()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", TaggerWarning)
                warnings.showwarning = _warn
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except (TaggerError, OSError) as error:
            if isinstance(error, OSError) and _is_closed_pipe(error):
                _leave(_PIPE_CLOSED)
            raise click.ClickException(console.described(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory") from None
        except KeyboardInterrupt as interrupt:
            _leave(_SIGNALLED + (interrupt.args or [signal.SIGINT])[0])


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument. An error about a file would name it."""
    return isinstance(error, BrokenPipeError) or (
        error.errno == errno.EINVAL and not error.filename
    )


def _interrupt(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)  # So that drafts are removed on the way out.


def _leave(status: int) -> None:
    os._exit(status)  # Python would wait for busy threads, and complain of unflushed output.


@click.group(
    cls=_Commands,
    commands=[
        *(tag.tag, train.train, evaluate.evaluate, explain.explain),
        *(review.review, score.score, sample.sample, info.info, compile.compile_kernels),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="tagger")
def main() -> None:
    """Part-of-speech tagging with a hidden Markov model.

    \b
    Example:
      echo "Time flies like an arrow." | tagger tag
    """
