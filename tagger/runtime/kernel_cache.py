"""numba's cache of compiled kernels, made to work where it can only be read.

numba passes over a folder that it cannot write to, even if the kernel is there. An image that one
user builds and another runs would then compile again at every start.
"""

import logging
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching

from tagger.errors import TaggerWarning

_log = logging.getLogger("tagger")


class _Tolerant:
    """A folder serves if it has the kernel already, or else if it can be written to."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]  # It is mixed into a locator.
        self._index = f"{Path(file).stem}.{function.__qualname__}-*.nbi"

    def ensure_cache_path(self: Any) -> None:
        if not any(Path(self.get_cache_path()).glob(self._index)):
            super().ensure_cache_path()  # type: ignore[misc]


class _Named(_Tolerant, caching.UserProvidedCacheLocator):
    pass


class _InTree(_Tolerant, caching.InTreeCacheLocator):
    pass


class _UserWide(_Tolerant, caching.UserWideCacheLocator):
    pass


class _Places(caching.CompileResultCacheImpl):
    _locator_classes = (_Named, _InTree, _UserWide)


class _Kept(caching.FunctionCache):
    _impl_class = _Places

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # A file is cut short, or it names types that are gone.
            found = None
            self._forget()
        # Two processes that compile a kernel for different types may choose one name for its file.
        if found and found.signature.args != tuple(signature):
            found = None
        if found is None:
            _announce(self._py_func)
        return found

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            _warn_once()

    def _forget(self) -> None:
        try:
            self.flush()
        except OSError:
            self.disable()
            _warn_once()


class _Unkept(caching.NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> None:
        _announce(self._function)
        _warn_once()


def cache_for(function: Callable[..., Any]) -> Any:
    """Returns the cache for a dispatcher of this function."""
    try:
        return _Kept(function)
    except RuntimeError:  # No folder has it or can be written to.
        return _Unkept(function)


def _announce(function: Callable[..., Any]) -> None:
    _log.info("Compiling the kernel %s.%s", function.__module__, function.__name__)


@cache
def _warn_once() -> None:
    warnings.warn(
        "compiled kernels cannot be kept, so every process compiles them again; set "
        "NUMBA_CACHE_DIR to a folder that can be written, or run 'tagger compile' as its owner",
        TaggerWarning,
        stacklevel=2,
    )
