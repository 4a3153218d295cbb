"""Compiling a step no further than its kernel needs.

numba optimises each function with all that it calls, and makes machine code of the result. So a
step that lies six calls deep is optimised and assembled seven times, though only its kernel's copy
ever runs. Leaving both to the kernel saves two fifths of the time of compiling.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _StepLibrary(JITCodeLibrary):
    """It only holds a step's code, for kernels to link in."""

    # A step makes no Python object, so it needs no environment to be stored in machine code.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class StepCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
