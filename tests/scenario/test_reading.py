"""A file gives the same scenario however it was saved or typed."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

import greenctl
from greenctl.scenario.yaml_files import dump, read_source
from greenctl.scenario.yaml_tree import parse

SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip().encode(),
    "tab after a colon": lambda text: text.replace(": ", ":\t").encode(),
    "tabs on empty lines": lambda text: text.replace("\n", "\t\n\t\n\t# note\n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "quoted numbers": lambda text: text.replace("20", '"20"').encode(),
    "exponents": lambda text: text.replace("1000", "1e3").replace("50", "5.0E+1").encode(),
    "document marks": lambda text: f"%YAML 1.2\n---\n{text}...\n".encode(),
    "empty last document": lambda text: f"---\n{text}---\n".encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_of_saving_changes_nothing(write, small, form):
    text = f"name: süd-Café\n{small}"
    saved = greenctl.load(write("saved.yaml", SAVED_AS[form](text)))
    assert saved == greenctl.load(write("clean.yaml", text))
    assert saved.name == "süd-Café"


@pytest.mark.parametrize(
    "name", ["007", "1.10", "1e3", "0x1F", "NA", "off", "true", "12:30", "2024-01-01", ".nan"]
)
def test_a_name_keeps_its_spelling(derived, name):
    text = f"name: {name}\nsites:\n  {name}: {{x_m: 1, y_m: 1}}\ncells:\n  c: {{site: {name}}}\n"
    scenario = greenctl.load(derived(text))
    assert (scenario.name, scenario.cells["c"].site) == (name, name)
    assert scenario.sites[name].x_m == 1


def test_the_name_is_by_default_the_files(write, small):
    assert greenctl.load(write("north east.yml", small)).name == "north east"


def test_a_merge_key_yields_to_the_mapping_and_to_earlier_anchors(derived):
    text = """\
sites:
  a: &a {x_m: 1, y_m: 2}
  b: &b {x_m: 3, y_m: 4}
  merged: {x_m: 5, <<: [*a, *b]}
"""
    site = greenctl.load(derived(text)).sites["merged"]
    assert (site.x_m, site.y_m) == (5, 2)


def test_a_switch_takes_on_and_off(derived):
    control = greenctl.load(derived("control: {zoom: off, sleep: Yes, ris: FALSE}")).control
    assert (control.zoom, control.sleep, control.ris) == (False, True, False)


def test_a_large_seed_stays_exact(derived):
    seed = 2**62 + 1
    assert greenctl.load(derived(f"simulation: {{seed: {seed}}}")).simulation.seed == seed


TRICKY = st.lists(
    st.sampled_from([*"\n\r\t\x85\xa0\u2028\ufeff\x7f #:,-'\"[&*~ü😀", "null", "<<", "007", "off"])
).map("".join)


@given(names=st.lists(st.text() | TRICKY, min_size=1, max_size=3, unique=True))
def test_names_that_are_saved_come_back_the_same(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.yaml"
    path.write_bytes(
        dump({"flow": {name: name for name in names}, "block": {n: [n] for n in names}})
    )
    flow, block = (node.entries for node in parse(read_source(path)).entries.values())
    assert [(key, node.value) for key, node in flow.items()] == [(name, name) for name in names]
    assert [(key, node.value[0].value) for key, node in block.items()] == [(n, n) for n in names]
