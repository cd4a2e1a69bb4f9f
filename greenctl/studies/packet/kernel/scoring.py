"""The learners' perceptron, run inside the kernel: it scores each option from its features.

torch trains the weights. One call from Python would cost more than a hundred passes here.
"""

from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.feature_names import CELL_FEATURES, FEATURES
from greenctl.studies.packet.kernel.state import Records, Sim
from greenctl.support.jit import reordered

SCRATCH_ROWS = 3


class Scorer(NamedTuple):
    """score = perceptron(features) + prior . features, in float32, with W units a layer."""

    first: Records  # [feature, W]
    hidden: Records  # [further layer, W, W], from input to output
    biases: Records  # [layer, W]
    last: Records  # [W]
    prior: Records  # [feature]


@reordered
def _affine(
    start: Records, inputs: Records, weights: Records, first: int, end: int, out: Records
) -> None:
    """Set out = start + inputs[first:end] @ weights[first:end]."""
    for unit in range(len(out)):
        out[unit] = start[unit]
    # Four rows at a time, since each pass over `out` has a cost of its own.
    for row in range(first, end - 3, 4):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        if a or b or c or d:
            for_a, for_b = weights[row], weights[row + 1]
            for_c, for_d = weights[row + 2], weights[row + 3]
            for unit in range(len(out)):
                out[unit] += a * for_a[unit] + b * for_b[unit] + c * for_c[unit] + d * for_d[unit]
    for row in range(end - (end - first) % 4, end):
        factor, for_row = inputs[row], weights[row]
        for unit in range(len(out)):
            out[unit] += factor * for_row[unit]


@reordered
def score_options(sim: Sim, scorer: Scorer, features: Records, scratch: Records) -> int:
    """Set each option's score from [option, feature] `features`, and return the best."""
    shared, best, zero = scratch[2], 0, np.float32(0)
    for option in range(sim.run.option_count):
        row, values, spare = features[option], scratch[0], scratch[1]
        if option == 0 or sim.run.agent >= len(sim.cells):
            _affine(scorer.biases[0], row, scorer.first, 0, CELL_FEATURES, shared)
        _affine(shared, row, scorer.first, CELL_FEATURES, FEATURES, values)
        for layer in range(len(scorer.hidden)):
            for unit in range(len(values)):
                values[unit] = max(values[unit], zero)
            _affine(scorer.biases[layer + 1], values, scorer.hidden[layer], 0, len(values), spare)
            values, spare = spare, values
        score = zero
        for unit in range(len(values)):
            score += max(values[unit], zero) * scorer.last[unit]
        for column in range(FEATURES):
            score += row[column] * scorer.prior[column]
        sim.options[option].score = score
        if score > sim.options[best].score:
            best = option
    return best
