"""Reading and writing one element of an array in a few instructions.

numba writes dozens, which LLVM then reduces to these. Kernels do little else than index arrays, so
that detour takes 8% of the time of compiling.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item


class _Lower(Lower):
    def lower_getitem(
        self, result: Any, source: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(result, source, array, index, signature)
        value = load_item(self.context, self.builder, self.typeof(array.name), address)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        return store_item(
            self.context, self.builder, kind, self._cast_var(value, kind.dtype), address
        )

    def _address(self, array: Any, index: Any) -> Any:
        """Returns None unless this is an unchecked integer index of a contiguous vector."""
        kind, index_kind, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        is_vector = isinstance(kind, types.Array) and (kind.ndim, kind.layout) == (1, "C")
        is_plain = is_vector and isinstance(index_kind, types.Integer)
        if not is_plain or self.context.enable_boundscheck:
            return None
        model, vector = self.context.data_model_manager[kind], self.loadvar(array.name)
        place = self._cast_var(index, types.intp)
        if index_kind.signed:  # A negative one counts from the end.
            length = builder.extract_value(model.get(builder, vector, "shape"), 0)
            place = builder.select(
                cgutils.is_neg_int(builder, place), builder.add(place, length), place
            )
        return builder.gep(model.get(builder, vector, "data"), [place], inbounds=True)


@register_pass(mutates_CFG=True, analysis_only=False)
class DirectLowering(NativeLowering):
    """It takes the place of numba's own pass in our pipelines."""

    _name, lowering_class = "tagger_lowering", _Lower
