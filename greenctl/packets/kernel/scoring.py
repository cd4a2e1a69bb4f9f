"""The learners' network, run inside the kernel: it scores one option from its features.

torch trains the weights. One call from Python would cost more than a hundred passes here.
"""

from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from greenctl.jit import compiled
from greenctl.packets.kernel.features import FEATURES
from greenctl.packets.kernel.state import Records

HIDDEN = 32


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
        return cgutils.alloca_once(builder, context.get_data_type(types.float32), size=HIDDEN)

    return types.CPointer(types.float32)(), generate


@compiled(_nrt=False, fastmath=True)
def score(weights: Weights, features: Records) -> float:
    first, second = _layer_on_stack(), _layer_on_stack()  # type: ignore[call-arg]
    for unit in range(HIDDEN):
        first[unit], second[unit] = weights.first_bias[unit], weights.second_bias[unit]
    for source in range(FEATURES):
        for unit in range(HIDDEN):
            first[unit] += features[source] * weights.first[source, unit]
    for source in range(HIDDEN):
        activation = max(first[source], types.float32(0))
        for unit in range(HIDDEN):
            second[unit] += activation * weights.second[source, unit]
    total = types.float32(0)
    for unit in range(HIDDEN):
        total += max(second[unit], types.float32(0)) * weights.last[unit]
    return total
