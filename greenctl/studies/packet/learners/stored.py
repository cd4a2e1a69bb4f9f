"""A trained PPO or DQN policy as a safetensors file. Reading it needs no torch."""

import numpy as np

from greenctl.studies.packet.kernel.features import FEATURES
from greenctl.studies.packet.kernel.scoring import HIDDEN, Weights
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.support.perceptron import has_shapes
from greenctl.support.problems import InputError
from greenctl.support.weight_files import load_groups, store_groups

POLICY_FILE = "policy.safetensors"

_SHAPES: dict[str, tuple[int, ...]] = {
    "first": (FEATURES, HIDDEN),
    "first_bias": (HIDDEN,),
    "second": (HIDDEN, HIDDEN),
    "second_bias": (HIDDEN,),
    "last": (HIDDEN,),
}


def store_policy(policy: NetworkPolicy) -> bytes:
    """The file's format also fixes the features and their scaling."""
    guard = {"caution": np.array(policy.margins, float)}
    return store_groups({"scorer": policy.weights._asdict(), "guard": guard})


def load_policy(content: bytes, late_limit: float) -> NetworkPolicy:
    groups = load_groups(content, POLICY_FILE)
    scorer, margins = groups.get("scorer", {}), groups.get("guard", {}).get("caution", np.zeros(0))
    has_margins = margins.shape == (len(GuardMargins._fields),) and np.isfinite(margins).all()
    if not (has_shapes(scorer, _SHAPES) and has_margins):
        raise InputError(f"{POLICY_FILE} is damaged: it does not hold a policy's weights")
    weights = Weights(**{name: array.copy() for name, array in scorer.items()})
    return NetworkPolicy(weights, GuardMargins(*margins.tolist()), late_limit)
