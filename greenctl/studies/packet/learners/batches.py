"""From a buffer's rows, which have different numbers of options, to tensors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from greenctl.studies.packet.kernel.state import Records
from greenctl.support.arrays import Ints
from greenctl.support.jit import compiled

LEAST_MINIBATCHES = 4
_SCALES = {np.float32: 1.0, np.uint8: 1 / 255}


class Options(NamedTuple):
    """The options of some rows, in the form that `ActorCritic.scores` takes."""

    features: Tensor
    places: Tensor
    shape: tuple[int, int]


@compiled(nogil=True)
def _gather(
    rows: Records, features: Records, picked: Ints, scale: float
) -> tuple[Records, Ints, int]:
    total = widest = 0
    for row in picked:
        total += rows[row].option_count
        widest = max(widest, rows[row].option_count)
    gathered = np.empty((total, features.shape[1]), np.float32)
    places = np.empty(total, np.int64)
    total = 0
    for column, row in enumerate(picked):
        for option in range(rows[row].option_count):
            source = rows[row].first_option + option
            for feature in range(features.shape[1]):
                gathered[total, feature] = np.float32(scale) * features[source, feature]
            places[total] = option * len(picked) + column
            total += 1
    return gathered, places, widest


def options_of(rows: Records, features: Records, picked: Ints, device: torch.device) -> Options:
    gathered, places, widest = _gather(rows, features, picked, _SCALES[features.dtype.type])
    return Options(tensor(gathered, device), tensor(places, device), (widest, len(picked)))


@compiled(fastmath=True, nogil=True)
def critic_inputs(rows: Records, features: Records) -> Records:
    """Return each row's mean over its options, which is what the critic sees."""
    means = np.zeros((len(rows), features.shape[1]), np.float32)
    for number, row in enumerate(rows):
        weight = np.float32(1 / row.option_count)
        for option in range(row.first_option, row.first_option + row.option_count):
            for feature in range(features.shape[1]):
                means[number, feature] += weight * features[option, feature]
    return means


def as_bytes(features: Records) -> Records:
    """Return features, which lie between 0 and 1, in a quarter of the memory."""
    return (features * 255 + 0.5).astype(np.uint8)


def explained_variance(errors: Records, targets: Records) -> float:
    """Return the share of the targets' variance that a critic with these errors accounts for."""
    return float(1 - errors.var() / max(targets.var(), 1e-30))


def minibatch_count(rows: int, minibatch: int) -> int:
    """Return the gradient steps for a batch. A small one is still split, to learn early."""
    return min(max(-(-rows // minibatch), LEAST_MINIBATCHES), rows)


def tensor(array: Records, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device)
