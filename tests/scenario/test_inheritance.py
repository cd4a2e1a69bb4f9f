"""`extends`, `--set`, and the order in which they apply."""

from pathlib import Path

import numpy as np
import pytest

import greenctl
from greenctl.runs import checks
from greenctl.runs.validation import validate_file
from greenctl.scenario.changes import apply, change_from_argument
from greenctl.scenario.inheritance import read_tree
from greenctl.scenario.values import data_files


def load(path, *arguments):
    return checks.load(path, [change_from_argument(each) for each in arguments]).scenario


def test_mappings_merge_lists_replace_and_null_removes(derived):
    text = """\
radios: {r: {idle_w: 3, sleep: {nap: null}}}
ue_groups: {g: {positions_m: [[1, 2], [3, 4]]}}
"""
    scenario = greenctl.load(derived(text))
    radio = scenario.radios["r"]
    assert (radio.active_w, radio.idle_w, radio.sleep) == (10, 3, {})
    assert scenario.ue_groups["g"].positions_m == [(1, 2), (3, 4)]


def test_later_bases_win_and_a_shared_base_counts_once(write, small):
    write("base.yaml", small)
    write("a.yaml", "extends: base.yaml\nradios: {r: {idle_w: 3, tx_w: 2}}")
    write("b.yaml", "extends: base.yaml\nradios: {r: {tx_w: 3}}")
    radio = greenctl.load(write("c.yaml", "extends: [a.yaml, b.yaml]")).radios["r"]
    assert (radio.idle_w, radio.tx_w) == (3, 3)


def test_runs_and_abstract_are_not_inherited(write, small):
    write("base.yaml", small + "abstract: true\nvariants: {v: {algo: ppo}}")
    assert greenctl.load(write("net.yaml", "extends: base.yaml")).variants == {}


def test_a_fragment_is_checked_as_far_as_it_goes_and_cannot_run(write, found):
    fragment = write("part.yaml", "abstract: true\ncells: {c: {radio: elsewhere}}\n")
    assert found(fragment) == []
    with pytest.raises(greenctl.ScenarioError, match="a fragment cannot be run"):
        greenctl.load(fragment)
    assert found(write("bad.yaml", "abstract: true\ncells: {c: {layers: 0}}")) == [
        ("out-of-range", 2, 21)
    ]


def test_a_problem_points_into_the_file_that_states_the_value(write, small, only):
    base = write("common/base.yaml", small.replace("idle_w: 4", "idle_w: -4"))
    found = only(write("net.yaml", "extends: common/base.yaml\nradios: {r: {tx_w: 2}}"))
    assert (Path(found.file), found.line, found.column) == (base, 4, 13)


def test_paths_are_relative_to_what_states_them(write, tmp_path, monkeypatch):
    near, far, here = (write(f"{folder}/t.csv", "") for folder in ("a/data", "b", "work"))
    write("a/base.yaml", "counters: {file: data\\t.csv}")
    tree = read_tree(write("b/net.yaml", "extends: ../a/base.yaml\nmeasured_energy: {file: t.csv}"))
    assert data_files(tree) == [near, far]
    monkeypatch.chdir(tmp_path / "work")
    assert data_files(apply(tree, [change_from_argument("counters.file=t.csv")])) == [here, far]


def test_a_cycle_and_a_missing_base_are_named(write, only):
    write("b.yaml", "extends: a.yaml")
    assert only(write("a.yaml", "extends: b.yaml")).code == "extends-cycle"
    missing = only(write("c.yaml", "name: c\nextends: gone.yaml"))
    assert (missing.code, missing.line, missing.column) == ("missing-file", 2, 10)


def test_set_takes_yaml_values_quoted_names_and_indices(derived):
    path = derived('bands: {"3.5GHz": {bandwidth_mhz: 10}}')
    scenario = load(
        path,
        'bands."3.5GHz".bandwidth_mhz=40',
        "name=007",
        "tariff.price_per_kwh=2e-1",
        "radios.r={idle_w: 3}",
        "radios.r.sleep.nap=null",
        "sites.new={x_m: 1, y_m: 2}",
        "ue_groups.g.positions_m.0.1=5",
        "ue_groups.g.positions_m[0][0]=6",
    )
    radio = scenario.radios["r"]
    assert scenario.bands["3.5GHz"].bandwidth_mhz == 40
    assert (scenario.name, scenario.tariff.price_per_kwh, scenario.sites["new"].y_m) == (
        "007",
        0.2,
        2,
    )
    assert (radio.active_w, radio.idle_w, radio.sleep) == (10, 3, {})
    assert scenario.ue_groups["g"].positions_m == [(6, 5)]


def test_set_takes_a_time_format_without_quotes(derived):
    assert load(derived(""), "name=%d.%m.%Y %H:%M").name == "%d.%m.%Y %H:%M"


@pytest.mark.parametrize(
    ("argument", "says"),
    [
        ("radios.r.idel_w=1", "did you mean `idle_w`?"),
        ("radios.q.active_w=1", "`radios` does not define `q`"),
        ("radios.q=null", "`radios` does not define `q`"),
        ("radios.r.idle_w.more=1", "has no `more` inside it"),
        ("ue_groups.g.positions_m.1=[0, 0]", "no item `1`"),
        ("bands.3.5GHz.bandwidth_mhz=1", "quote a name"),
        ("radios.r.idle_w=", "`null` removes a key"),
        ("radios.r.idle_w=-1", "--set:1:17: error"),
        ("radios.r.idle_w=[1", "not valid YAML"),
    ],
)
def test_a_bad_set_is_refused(derived, argument, says):
    with pytest.raises(greenctl.ScenarioError) as refused:
        load(derived('bands: {"3.5GHz": {bandwidth_mhz: 10}}'), argument)
    assert says in str(refused.value)


def test_set_overrides_a_runs_set_which_overrides_the_file(derived):
    text = """\
radios: {r: {idle_w: 3}}
variants:
  v: {policy: tuned, set: {radios.r.idle_w: 2, radios.r.tx_w: 2, name: 007}}
"""
    file = validate_file(derived(text), [change_from_argument("radios.r.tx_w=5")])
    variant = file.variants["v"].scenario
    assert (variant.radios["r"].idle_w, variant.radios["r"].tx_w, variant.name) == (2, 5, "007")
    assert file.scenario.radios["r"].idle_w == 3


def test_python_changes_a_loaded_scenario_and_leaves_the_original(derived):
    original = greenctl.load(derived(""))
    positions = {"ue_groups.g.positions_m": np.array([[1.5, 2]]), "control.zoom": False}
    changed = greenctl.load(original, positions, seed=np.int64(4))
    assert changed.ue_groups["g"].positions_m == [(1.5, 2)]
    assert (changed.simulation.seed, changed.control.zoom) == (4, False)
    assert original.simulation.seed == 0


def test_a_copy_that_pydantic_changed_is_checked_again(derived):
    original = greenctl.load(derived(""))
    assert greenctl.load(original.model_copy(update={"name": "copy"}), seed=1).name == "copy"
    with pytest.raises(greenctl.ScenarioError, match="not defined in `radios`"):
        greenctl.load(original.model_copy(update={"radios": {}}))


def test_set_reaches_a_level_that_a_preset_defines(derived):
    path = derived("radios: {m: {preset: tr38864-cat1-set1, active_w: 1100}}")
    assert load(path, "radios.m.sleep.light.hold_ms=2").radios["m"].sleep["light"].hold_ms == 2
    with pytest.raises(greenctl.ScenarioError, match="does not define `ligth`"):
        load(path, "radios.m.sleep.ligth.power_w=2")
