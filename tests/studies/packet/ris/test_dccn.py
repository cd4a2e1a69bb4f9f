"""DCCN: its own output is what is measured, and what is saved."""

import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
import torch

import greenctl
from greenctl.studies.packet.ris.dccn_networks import Cases, DensePhases, SharedPhases
from greenctl.studies.packet.ris.elements import nearest_settings
from greenctl.studies.packet.ris.features import describe, flatten
from greenctl.studies.packet.ris.learned import PhaseNetwork
from greenctl.studies.packet.ris.pools import link_sets
from greenctl.studies.packet.ris.surfaces import DCCN_FILE
from greenctl.support.problems import InputError

UNTRAINED = {"optimizers.dccn.steps": 1}


@pytest.fixture(scope="module")
def trained(controlled):
    return controlled("dccn", {"optimizers.dccn.steps": 400})[1]


def quality(control):
    return control.report(0, 0, None, None)


def test_training_reaches_the_references(trained):
    assert quality(trained).share_of_optimum >= 0.98
    assert quality(trained).share_of_ascent >= 0.99


def test_training_learns_practical_elements(controlled):
    control = controlled("dccn", {"optimizers.dccn.steps": 400}, amplitude="practical")[1]
    assert quality(control).share_of_optimum >= 0.98


def test_training_finds_a_direction_where_the_direct_path_is_blocked(controlled):
    """Following the direct path would give 82% here, and the first harmonic alone 94%."""
    changes = {"optimizers.dccn.steps": 1000, "ue_groups.users.blockage_db": 60}
    control = controlled("dccn", changes, amplitude="practical", phase_bits=1, rician_k_db=-10)[1]
    assert quality(control).share_of_optimum >= 0.95


def test_a_network_that_does_not_learn_is_poor(controlled):
    frozen = {"optimizers.dccn.steps": 20, "optimizers.dccn.learning_rate": 1e-20}
    assert quality(controlled("dccn", frozen)[1]).share_of_optimum < 0.6


@pytest.mark.parametrize("dense", [False, True])
def test_the_controller_computes_the_torch_network(controlled, dense):
    links, rng = controlled(elements=12)[1].placement.surfaces[0], np.random.default_rng(0)
    channels = links.draw(links.draw_direct(3, rng), rng).select(link_sets(links, 3, 5))
    seen = describe(channels)
    inputs = flatten(channels) if dense else seen.features
    torch.manual_seed(0)
    module = DensePhases(inputs.shape[1], 8, 12) if dense else SharedPhases(8, 8)
    given = map(torch.from_numpy, (inputs, channels.cascade * seen.frame[..., None]))
    output = module(Cases(*given, None, None, None)).detach().numpy()
    expected = nearest_settings(np.angle(output), 8) if dense else output.argmax(axis=1)
    assert len(np.unique(expected)) > 2
    chosen = PhaseNetwork(module.export())(channels, links.responses)
    np.testing.assert_array_equal(chosen, expected)


def test_saved_weights_steer_as_before_and_fit_other_surfaces(controlled, trained):
    read = trained.files().__getitem__
    assert quality(controlled("dccn", read=read)[1]) == quality(trained)
    assert quality(controlled("ppo", read=read)[1]) == quality(trained)
    other = controlled("dccn", read=read, elements=300, phase_bits=4, x_m=140)[1]
    assert other.training is None
    assert quality(other).share_of_optimum > 0.95
    with pytest.raises(InputError, match="trained for `ideal elements of 3 bits`"):
        controlled("dccn", read=read, amplitude="practical")


def test_the_papers_network_fits_only_its_own_size(controlled):
    paper = UNTRAINED | {"optimizers.dccn.preset": "paper"}
    control = controlled("dccn", paper, elements=16)[1]
    read = control.files().__getitem__
    assert quality(controlled("dccn", read=read, elements=16)[1]) == quality(control)
    with pytest.raises(InputError, match="has 17 ideal elements"):
        controlled("dccn", read=read, elements=17)


def test_damaged_weights_are_refused(controlled, trained):
    content = trained.files()[DCCN_FILE]
    arrays = safetensors.numpy.load(content)
    name = min(arrays)
    changes = {name: arrays[name][1:]}, {name: arrays[name] * np.nan}, {"v2/a/b": arrays[name]}
    for damaged in (content[:100], *(safetensors.numpy.save(arrays | c) for c in changes)):
        with pytest.raises(InputError, match=DCCN_FILE):
            controlled("dccn", read={DCCN_FILE: damaged}.__getitem__)


def test_the_seed_alone_decides_the_weights(controlled):
    def weights(seed):
        return controlled("dccn", UNTRAINED | {"simulation.seed": seed})[1].files()

    assert weights(3) == weights(3) != weights(4)


@pytest.mark.parametrize(
    ("algo", "changes", "controller"),
    [
        ("ppo", {}, "best"),
        (None, {"optimizers.ppo.preset": "paper"}, "best"),
        ("dqn", {"optimizers.dqn.preset": "paper"}, "dccn"),
        ("ppo", {"optimizers.ppo.preset": "paper", "ris.facade.controller": "ascent"}, "ascent"),
        ("ppo", {"ris.facade.controller": "dccn"}, "dccn"),
        ("dccn", {"ris.facade.controller": "random"}, "dccn"),
    ],
)
def test_which_controller_runs(controlled, algo, changes, controller):
    control = controlled(algo, UNTRAINED | changes, elements=8)[1]
    assert quality(control).surfaces["facade"].controller == controller
    assert (DCCN_FILE in control.files()) == (controller == "dccn")


def test_dccn_needs_a_link_to_steer(controlled):
    with pytest.raises(InputError, match="none of them reaches a link"):
        controlled("dccn", x_m=1e6)


def test_a_saved_run_repeats_without_torch(example, tmp_path):
    changes = {"optimizers.dccn.steps": 5, "simulation.duration_s": 2, "ris.facade.elements": 16}
    report = greenctl.optimize(example, "dccn", set=changes, out=tmp_path / "run")
    code = (
        "import sys, greenctl\n"
        f"report = greenctl.evaluate({str(example)!r}, {str(tmp_path / 'run')!r}, set={changes})\n"
        "print(report.energy.mean_power_w, report.ris.share_of_optimum, 'torch' in sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert shown.stdout.split() == [
        str(report.energy.mean_power_w),
        str(report.ris.share_of_optimum),
        "False",
    ]


def test_dccn_is_set_beside_the_best_phases(example):
    changes = UNTRAINED | {"simulation.duration_s": 5}
    report = greenctl.optimize(example, "dccn", set=changes)
    best = greenctl.evaluate(example, "tuned", set=changes)
    assert report.baselines["tuned"].energy.mean_power_w == best.energy.mean_power_w
    assert report.better_baseline == "tuned"
