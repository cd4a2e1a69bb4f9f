"""From a buffer's rows, which have different numbers of options, to tensors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from greenctl.studies.packet.kernel.state import Records
from greenctl.support.arrays import Ints

LEAST_MINIBATCHES = 4


class Options(NamedTuple):
    """The options of some rows, in the form that `ActorCritic.scores` takes."""

    features: Tensor
    """[option of any row, feature]"""
    firsts: Tensor
    """[row] where each row's options start."""
    places: Tensor
    """Each option's place in a flattened table of `shape`."""
    shape: tuple[int, int]
    """[option, row]"""


def options_of(rows: Records, features: Records, picked: Ints, device: torch.device) -> Options:
    """Return the options of the picked rows, from features that are numbers or `as_bytes`."""
    counts = rows["option_count"][picked]
    firsts = np.cumsum(counts) - counts
    row = np.repeat(np.arange(len(picked)), counts)
    option = np.arange(len(row)) - firsts[row]
    taken = tensor(features.take(rows["first_option"][picked][row] + option, axis=0), device)
    return Options(
        taken / 255 if features.dtype == np.uint8 else taken,
        tensor(firsts, device),
        tensor(option * len(picked) + row, device),
        (int(counts.max()), len(picked)),
    )


def critic_inputs(features: Tensor, firsts: Tensor) -> Tensor:
    """Return each row's mean over its options, which is what the critic sees."""
    every = torch.arange(len(features), device=features.device)
    return embedding_bag(every, features, firsts.long(), mode="mean")


def as_bytes(features: Records) -> Records:
    """Return features, which lie between 0 and 1, in a quarter of the memory."""
    packed = np.empty(features.shape, np.uint8)
    return np.multiply(features, np.float32(255.999), out=packed, casting="unsafe")


def explained_variance(errors: Records, targets: Records) -> float:
    """Return the share of the targets' variance that a critic with these errors accounts for."""
    return float(1 - errors.var() / max(targets.var(), 1e-30))


def minibatch_count(rows: int, minibatch: int) -> int:
    """Return the gradient steps for a batch. A small one is still split, to learn early."""
    return min(max(-(-rows // minibatch), LEAST_MINIBATCHES), rows)


def tensor(array: Records, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device)
