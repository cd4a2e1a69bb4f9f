import json
import math
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import greenctl
from greenctl.radio.mixes import split_users
from greenctl.studies.rrc.cart import populations as cart_data
from greenctl.studies.rrc.network import compile_rrc_network
from greenctl.support.problems import InputError
from greenctl.support.tree_model import Tree

SMALL_GRID = {
    f"ue_groups.{group}.count_range.step": step
    for group, step in (("sector-1", 175), ("sector-2", 110), ("sector-3", 175), ("hotspot", 450))
}


def controller(policy, name, users):
    """What the manual tells a controller to do with policy.json."""
    cell = policy["cells"][name]
    features = [users[group] for group in cell["groups"]]
    if demand := cell.get("demand"):
        m = v = t = 0
        for group, load in zip(cell["groups"], demand["loads"], strict=True):
            by_type = list(split_users(users[group], policy["groups"][group]["mix"]).values())
            m += np.dot(by_type, load["mean"])
            v += np.dot(by_type, load["variance"])
            t += np.dot(by_type, load["third_moment"])
        z = demand["deviations"]
        features += [m, m + z * math.sqrt(v) + (z * z - 1) * t / (6 * v)]
    tree, node = cell["tree"], 0
    while tree["feature"][node] != -1:
        at_most = features[tree["feature"][node]] <= tree["threshold"][node]
        node = tree["left" if at_most else "right"][node]
    return cell["bearers"][tree["value"][node]]


def test_the_saved_json_alone_is_right_on_new_populations(testbed, trained):
    folder, report = trained
    assert report.training.accuracy_pct >= 99.5
    assert report.training.under_provisioned_pct <= 0.1
    policy = json.loads((folder / "policy.json").read_text())
    network = compile_rrc_network(greenctl.load(testbed))
    drawn = np.random.default_rng(99).integers(50, [401, 601, 401, 1401], (1000, 4))
    truth = cart_data.exact_data(network, cart_data.Sample(drawn, np.ones(len(drawn), bool)))
    excess = []
    for cell, demand in zip(network.cells, truth.demand, strict=True):
        needed = cell.ladder.bearers[cell.ladder.cheapest_for_bearers(demand.quantile)]
        users = (dict(zip(policy["groups"], row, strict=True)) for row in drawn.tolist())
        excess += list([controller(policy, cell.name, each) for each in users] - needed)
    assert np.mean(np.equal(excess, 0)) >= 0.995
    assert np.mean(np.less(excess, 0)) <= 0.001


def test_scored_populations_and_the_scenarios_own_are_never_trained_on(testbed):
    narrow = {"ue_groups.sector-3.count_range": {"min": 199, "max": 201}}
    narrow |= {"ue_groups.sector-2.bearers": None, "ue_groups.hotspot.bearers": None}
    network = compile_rrc_network(greenctl.load(testbed, set=narrow))
    sample = cart_data.random_sample(network, None, 0.15, np.random.default_rng(0))
    seen, held_out = (
        set(map(tuple, sample.populations[sample.held_out == side])) for side in (False, True)
    )
    assert len(seen) + len(held_out) == 351 * 3
    assert (250, 200) in held_out - seen


def test_the_rules_and_scores_describe_the_trees(testbed, trained):
    folder, report = trained
    rules = (folder / "rules.txt").read_text()
    edge = int(re.search(r"n258:\n  if hotspot users <= (\d+): L1S1 \(85 bearers\)", rules)[1])
    for count, state in ((edge, "L1S1"), (edge + 1, "L1S2")):
        exact = greenctl.evaluate(testbed, "exact", set={"ue_groups.hotspot.count": count})
        assert exact.cells["n258"].state == state
    for tree in report.training.cells.values():
        counts = np.array(tree.confusion.counts)
        assert counts.sum() == report.training.held_out_populations
        assert 100 * counts.trace() / counts.sum() == pytest.approx(tree.accuracy_pct)
        assert sum(tree.feature_importance.values()) == pytest.approx(1)


def test_a_saved_run_needs_no_scikit_learn(testbed, trained, users):
    code = (
        "import sys, greenctl\n"
        f"r = greenctl.evaluate(sys.argv[1], sys.argv[2], set={users(77, 513, 333, 1001)})\n"
        "print(*(c.state for c in r.cells.values()), r.warnings, 'sklearn' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, testbed, trained[0]], text=True)
    exact = greenctl.evaluate(testbed, "exact", set=users(77, 513, 333, 1001))
    assert printed.split() == [*(cell.state for cell in exact.cells.values()), "None", "False"]


def test_nothing_is_extrapolated(testbed, trained, users):
    report = greenctl.evaluate(testbed, trained[0], set=users(10, 300, 200, 1401))
    cells = {name: (cell.state, cell.decided_by) for name, cell in report.cells.items()}
    assert cells["n258"] == ("L2S6", "range")
    assert cells["n78-1"] == ("L1S3", "range")
    assert cells["n78-2"] == ("L3S2", "tree")
    assert "`hotspot` has 1,401 users, not 50 to 1,400" in report.warnings[0]
    assert "below the trained range" in report.warnings[1]


def test_the_guard_says_when_it_steps_in(testbed, trained):
    report = greenctl.evaluate(testbed, trained[0], set={"ue_types.normal.rrc.attach": 0.2})
    cell = report.cells["n78-2"]
    assert (cell.decided_by, cell.tree_state, cell.state) == ("guard", "L3S2", "L3S4")
    assert report.qos.met
    assert "`ue_types.normal.rrc.attach`" in report.warnings[0]
    assert "guard" in report.warnings[1]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"cells.n78-2.layers": 2}, "no longer has the states"),
        ({"ue_groups.hotspot.bearers": [{"n78-1": 1}]}, "does not know the users of `hotspot`"),
    ],
)
def test_trees_that_do_not_fit_are_refused(testbed, trained, change, reason):
    with pytest.raises(InputError, match=reason):
        greenctl.evaluate(testbed, trained[0], set=change)


def test_a_tree_that_loops_is_refused(testbed, trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "run", ignore=shutil.ignore_patterns("*.csv"))
    policy, manifest = (json.loads((folder / n).read_text()) for n in ("policy.json", "run.json"))
    policy["cells"]["n28"]["tree"]["left"][0] = 0
    del manifest["files"]["policy.json"]
    (folder / "policy.json").write_text(json.dumps(policy))
    (folder / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="leads back up"):
        greenctl.evaluate(testbed, folder)


def test_rules_merge_the_bounds_on_a_feature():
    tree = Tree(
        features=["x"],
        feature=[0, -1, 0, -1, -1],
        threshold=[1, 0, 2.5, 0, 0],
        left=[1, -1, 3, -1, -1],
        right=[2, -1, 4, -1, -1],
        value=[0, 7, 0, 8, 9],
    )
    assert list(tree.rules()) == ["if x <= 1: 7", "if 1 < x <= 2.5: 8", "if x > 2.5: 9"]


def test_without_a_range_training_is_around_the_count_and_repeats(testbed, tmp_path):
    changes = {"ue_groups.hotspot.count_range": None, "optimizers.cart.populations": 500}
    changes |= {"cells.spare": {"band": "n28", "radio": "sub-6", "sleep_table": "fdd"}}
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        report = greenctl.optimize(testbed, "cart", set=changes, seed=seed, out=tmp_path / name)
    a, b, c = ((tmp_path / name / "policy.json").read_text() for name in "abc")
    assert a == b != c
    assert [json.loads(a)["groups"]["hotspot"][end] for end in ("min", "max")] == [0, 1600]
    assert report.cells["spare"].state == "L1S0"


def test_the_papers_grid(testbed):
    network = compile_rrc_network(greenctl.load(testbed))
    grid = cart_data.grid_sample(network, 0.3, np.random.default_rng(0))
    assert len(np.unique(grid.populations, axis=0)) == 21_504
    assert set(grid.populations[:, 3]) == set(range(50, 1401, 50))
    assert grid.held_out.mean() == pytest.approx(0.3, abs=1e-4)


def test_the_papers_preset_compares_five_models_on_noisy_labels(testbed):
    paper = {"optimizers.cart.preset": "paper"} | SMALL_GRID
    training = greenctl.optimize(testbed, "cart", set=paper).training
    assert (training.labels, training.steps, training.held_out_populations) == (
        "simulated",
        152,
        64,
    )
    assert 50 < training.accuracy_pct < 95
    studies = training.studies
    assert len(studies.models) == 5
    assert studies.models["CART"].accuracy_pct == pytest.approx(training.accuracy_pct)
    assert studies.max_splits[0].accuracy_pct < studies.max_splits[-1].accuracy_pct
    assert studies.learning_curve[0].accuracy_pct < studies.learning_curve[-1].accuracy_pct
    tree = training.cells["n28"]
    counts = np.array(tree.confusion.counts)
    assert tree.under_provisioned_pct == pytest.approx(100 * np.tril(counts, -1).sum() / 64)
    assert tree.accuracy_pct < tree.ee_sensitive_accuracy_pct
    assert tree.ee_sensitive_accuracy_pct <= tree.accuracy_pct + tree.under_provisioned_pct
    assert tree.qos_sensitive_accuracy_pct <= tree.accuracy_pct + tree.over_provisioned_pct


def test_a_grid_past_the_limit_is_refused(testbed):
    fine = dict.fromkeys(SMALL_GRID, 1) | {"optimizers.cart.sampling": "grid"}
    with pytest.raises(InputError, match="limit of 1,000,000 populations"):
        greenctl.optimize(testbed, "cart", set=fine)
