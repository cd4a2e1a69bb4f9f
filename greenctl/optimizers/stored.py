"""A trained PPO or DQN policy as a safetensors file. Reading it needs no torch."""

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from greenctl.packets.caution import Caution
from greenctl.packets.kernel.features import FEATURES
from greenctl.packets.kernel.scoring import HIDDEN, Weights
from greenctl.packets.learned import NetworkPolicy
from greenctl.problems import InputError

POLICY_FILE = "policy.safetensors"
FORMAT = 1
"""Fixes the features and their scaling, as well as the shapes."""

_SHAPES = {
    "format": (1,),
    "caution": (len(Caution._fields),),
    "first": (FEATURES, HIDDEN),
    "first_bias": (HIDDEN,),
    "second": (HIDDEN, HIDDEN),
    "second_bias": (HIDDEN,),
    "last": (HIDDEN,),
}


def store_policy(policy: NetworkPolicy) -> bytes:
    settings = {"format": np.array([FORMAT]), "caution": np.array(policy.caution, float)}
    return safetensors.numpy.save(settings | policy.weights._asdict())


def load_policy(content: bytes, late_limit: float) -> NetworkPolicy:
    try:
        arrays = safetensors.numpy.load(content)
    except (SafetensorError, KeyError):
        raise InputError(f"{POLICY_FILE} is damaged: it is not a safetensors file") from None
    if np.any(arrays.get("format", FORMAT) > FORMAT):
        raise InputError(f"{POLICY_FILE} has a format that needs a later greenctl")
    shapes = {name: array.shape for name, array in arrays.items()}
    if shapes != _SHAPES or not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"{POLICY_FILE} is damaged: it does not hold a policy's weights")
    weights = Weights(*(np.array(arrays[name], np.float32) for name in Weights._fields))
    return NetworkPolicy(weights, Caution(*arrays["caution"].tolist()), late_limit)
