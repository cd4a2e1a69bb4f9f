"""A policy trained under `preset: paper`. It runs, and is saved and read, without torch."""

from collections.abc import Callable

import numpy as np

from greenctl.studies.packet.learners.paper.mdp import PaperMdp
from greenctl.studies.packet.policies.slots import SlotAction, SlotPolicy, SlotState
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Floats, Ints
from greenctl.support.perceptron import Singles, Weights, apply_layers, has_shapes, layer_shapes
from greenctl.support.problems import InputError
from greenctl.support.weight_files import load_groups, store_groups

PAPER_FILE = "paper-policy.safetensors"
HIDDEN = 128


def head_scores(weights: Weights, offsets: Singles, observed: Singles) -> Singles:
    """Return [run, option, H] logits or Q-values."""
    return apply_layers(weights, observed).reshape(len(observed), *offsets.shape) + offsets


def sample_options(scores: Singles, uniform: Floats) -> Ints:
    """Draw each head's option from the softmax of its scores, given [run, H] uniform numbers."""
    cumulative = np.exp(scores - scores.max(axis=1, keepdims=True)).cumsum(axis=1)
    return (cumulative < (uniform * cumulative[:, -1])[:, None]).sum(axis=1)


class PaperPolicy(SlotPolicy):
    """PPO's policy is a distribution, and is sampled. DQN's takes the highest Q-value."""

    def __init__(self, mdp: PaperMdp, weights: Weights, samples: bool) -> None:
        super().__init__(self._choose)
        self.mdp, self.weights, self.samples = mdp, weights, samples
        self._streams: dict[int, np.random.Generator] = {}

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        super().begin(runs, index, replication)
        self._streams[index] = np.random.default_rng(runs.sim.run["policy_key"][index])

    @property
    def is_sound(self) -> bool:
        """Whether the weights are finite, and of the shapes that the network needs."""
        return has_shapes(
            self.weights, layer_shapes(self.mdp.inputs, HIDDEN, self.mdp.offsets.size)
        )

    def files(self) -> dict[str, bytes]:
        """Return what `load_paper_policy` reads."""
        facts = {"option_counts": self.mdp.option_counts, "samples": np.array([self.samples])}
        return {PAPER_FILE: store_groups({"weights": self.weights, "facts": facts})}

    def _choose(self, state: SlotState) -> SlotAction:
        scores = head_scores(self.weights, self.mdp.offsets, self.mdp.observe(state))
        if not self.samples:
            return self.mdp.action(scores.argmax(axis=1))
        runs, _, heads = scores.shape
        uniform = np.array([self._streams[run].random(heads) for run in range(runs)])
        return self.mdp.action(sample_options(scores, uniform))


def load_paper_policy(
    read: Callable[[str], bytes], initial: InitialState
) -> tuple[PaperPolicy, dict[str, bytes]]:
    """Return a saved policy and its files, or raise InputError if it does not fit the network."""
    groups, mdp = load_groups(read(PAPER_FILE), PAPER_FILE), PaperMdp.of(initial)
    facts = groups.get("facts", {})
    if not np.array_equal(facts.get("option_counts", mdp.option_counts), mdp.option_counts):
        raise InputError(
            "a policy trained under `preset: paper` fits only a network with the same numbers of "
            "cells, users, sleep levels, operating points and cells in reach of each user"
        )
    policy = PaperPolicy(mdp, groups.get("weights", {}), bool(np.any(facts.get("samples", 0))))
    if facts.keys() != {"option_counts", "samples"} or not policy.is_sound:
        raise InputError(f"{PAPER_FILE} is damaged: it does not hold a policy's weights")
    return policy, policy.files()
