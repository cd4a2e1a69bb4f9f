"""A trained PPO or DQN policy as a safetensors file. Reading it needs no torch.

The file names the features that its weights read, so a later release may add others.
"""

import math
from dataclasses import replace

import numpy as np

from greenctl.studies.packet.kernel.feature_names import FEATURE_NAMES, FEATURES
from greenctl.studies.packet.kernel.scoring import Scorer
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.policies.prices import RuleSettings
from greenctl.studies.packet.policies.rules import Rule
from greenctl.support.perceptron import has_shapes
from greenctl.support.problems import InputError
from greenctl.support.weight_files import load_groups, store_groups
from greenctl.support.wording import listed

POLICY_FILE = "policy.safetensors"

Groups = dict[str, dict[str, np.ndarray]]

_UNNAMED_FEATURES = (
    *FEATURE_NAMES[: FEATURE_NAMES.index("neighbours_shallowness") + 1],
    *FEATURE_NAMES[
        FEATURE_NAMES.index("is_user_choice") : FEATURE_NAMES.index("link_added_energy") + 1
    ],
)
"""What a file of the first release reads."""


def store_policy(policy: NetworkPolicy) -> bytes:
    settings = policy.rule.settings._asdict()
    return store_groups(
        {
            "scorer": policy.scorer._asdict(),
            "features": {name: np.array([row]) for row, name in enumerate(FEATURE_NAMES)},
            "guard": {"caution": np.array(policy.rule.margins, float)},
            "rule": {name: np.array([value], float) for name, value in settings.items()},
        }
    )


def _upgraded(groups: Groups) -> Groups:
    """Return a file of the first release, which had two layers and no prices, in today's form."""
    old, settings = groups["scorer"], RuleSettings(max_wait_s=math.inf)._asdict()
    return groups | {
        "scorer": {
            "first": old["first"],
            "hidden": old["second"][None],
            "biases": np.stack([old["first_bias"], old["second_bias"]]),
            "last": old["last"],
            "prior": np.zeros(len(_UNNAMED_FEATURES), np.float32),
        },
        "features": {name: np.array([row]) for row, name in enumerate(_UNNAMED_FEATURES)},
        "rule": {name: np.array([value]) for name, value in settings.items()},
    }


def _scorer(arrays: dict[str, np.ndarray], rows: dict[str, int]) -> Scorer:
    """Return the weights in the order of today's features; those not named get no weight."""
    if unknown := sorted(rows.keys() - set(FEATURE_NAMES)):
        raise InputError(f"{POLICY_FILE} reads features of a newer release: {listed(unknown)}")
    depth, width = arrays["biases"].shape
    shapes = {"first": (len(rows), width), "hidden": (depth - 1, width, width)}
    others = {"biases": (depth, width), "last": (width,), "prior": (len(rows),)}
    if not has_shapes(arrays, shapes | others) or sorted(rows.values()) != [*range(len(rows))]:
        raise ValueError
    first, prior = np.zeros((FEATURES, width), np.float32), np.zeros(FEATURES, np.float32)
    for name, row in rows.items():
        column = FEATURE_NAMES.index(name)
        first[column], prior[column] = arrays["first"][row], arrays["prior"][row]
    hidden, biases, last = (arrays[name].copy() for name in ("hidden", "biases", "last"))
    return Scorer(first, hidden, biases, last, prior)


def load_policy(content: bytes, tuned: Rule, late_limit: float) -> NetworkPolicy:
    """Return a saved policy, which starts from the association of `tuned`."""
    groups = load_groups(content, POLICY_FILE)
    try:
        groups = groups if "features" in groups else _upgraded(groups)
        rows = {name: int(row.item()) for name, row in groups["features"].items()}
        scorer = _scorer(groups["scorer"], rows)
        margins = GuardMargins(*groups["guard"]["caution"].tolist())
        values = {name: float(groups["rule"][name].item()) for name in RuleSettings._fields}
        finite = [*margins, *(value for name, value in values.items() if name != "max_wait_s")]
        is_sound = np.isfinite(finite).all() and min(finite) >= 0 and values["max_wait_s"] >= 0
    except (KeyError, ValueError, TypeError, OverflowError):
        is_sound = False
    if not (is_sound and margins.stretch):
        raise InputError(f"{POLICY_FILE} is damaged: it does not hold a policy's weights")
    rule = replace(tuned, margins=margins, settings=RuleSettings(**values))
    return NetworkPolicy(scorer, rule, late_limit)
