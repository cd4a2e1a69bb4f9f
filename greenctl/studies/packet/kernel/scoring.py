"""The learners' network, run inside the kernel: it scores one option from its features.

torch trains the weights. One call from Python would cost more than a hundred passes here.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from greenctl.studies.packet.kernel.features import FEATURES
from greenctl.studies.packet.kernel.state import Records
from greenctl.support.jit import compiled

HIDDEN = 32
_LAYER = ir.VectorType(ir.FloatType(), HIDDEN)


class Weights(NamedTuple):
    """Two ReLU layers, then one score. Matrices are [input, output], and all is float32."""

    first: Records
    first_bias: Records
    second: Records
    second_bias: Records
    last: Records


@intrinsic
def _layer_on_stack(typing_context: Any) -> Any:
    """Return room for one layer. On the stack nothing can alias it, so it stays in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once(builder, _LAYER), ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(), generate


@intrinsic
def _add_scaled(typing_context: Any, layer: Any, factor: Any, row: Any) -> Any:
    """Do `layer += factor * row` as one vector operation. numba would unroll it into scalars."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(row)(context, builder, arguments[2]).data
        totals, weights = (builder.bitcast(at, _LAYER.as_pointer()) for at in (arguments[0], data))
        alone = builder.insert_element(_LAYER(None), arguments[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(alone, alone, ir.VectorType(ir.IntType(32), HIDDEN)(None))
        scaled = builder.fmul(factors, builder.load(weights, align=4))
        builder.store(builder.fadd(builder.load(totals), scaled), totals)

    return types.void(layer, types.float32, row), generate


@compiled(_nrt=False, fastmath=True)
def score(weights: Weights, features: Records) -> float:
    first: Any = _layer_on_stack()  # type: ignore[call-arg]
    second: Any = _layer_on_stack()
    for unit in range(HIDDEN):
        first[unit], second[unit] = weights.first_bias[unit], weights.second_bias[unit]
    for source in range(FEATURES):
        _add_scaled(first, features[source], weights.first[source])
    for source in range(HIDDEN):
        _add_scaled(second, max(first[source], types.float32(0)), weights.second[source])
    total = types.float32(0)
    for unit in range(HIDDEN):
        total += max(second[unit], types.float32(0)) * weights.last[unit]
    return total
