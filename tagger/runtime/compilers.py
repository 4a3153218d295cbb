"""Compiling each kernel once, and its steps no further than it needs.

numba optimises each function three times with all that it calls, and makes machine code of the
result. So a step that lies six calls deep is assembled seven times, though only its kernel's copy
ever runs. Leaving all of that to one pass over the kernel saves over two fifths of compiling.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NativeLowering

from tagger.runtime.indexing import DirectLowering

_OPTIMISATION_LEVEL = 2  # The next makes no faster kernels.
# These look for comprehensions and array expressions, which a step has only if it may allocate.
# Leaving them out saves 6% of compiling.
_IDLE_PASSES = {
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "nopython_rewrites",
}


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only moves variables into registers, so that each inlined copy is small."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=_OPTIMISATION_LEVEL)
        passes.run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    """It only holds a step's code, for kernels to link in."""

    # A step makes no Python object, so it needs no environment to be stored in machine code.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class KernelCompiler(Compiler):
    _library: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self._library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class StepCompiler(KernelCompiler):
    _library = _StepLibrary

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        idle = () if self.state.flags.nrt else _IDLE_PASSES
        pipeline.passes = [
            (DirectLowering if kind is NativeLowering else kind, description)
            for kind, description in pipeline.passes
            if kind.name() not in idle
        ]
        pipeline.finalize()
        return [pipeline]
