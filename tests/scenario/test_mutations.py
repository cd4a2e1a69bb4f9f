"""Whatever is done to a valid file, it gives a scenario or a diagnostic with a position."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenctl.runs import validation_text as validation
from greenctl.runs.file_search import find_files
from greenctl.runs.validation import validate_file
from greenctl.scenario.changes import Change
from greenctl.scenario.diagnostics import path_text
from greenctl.scenario.inheritance import read_tree
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Position, Source, node_of
from greenctl.scenario.shapes import shape_of

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = [path.name for path in find_files([EXAMPLES]) if path.parent == EXAMPLES]
PIECES = [
    *"{}[],:-#&*!|>'\"%@`?~\\\t\n \x00\x1b\x85\ufeff",
    *("<<: ", "&a ", "*a", "---\n", "null", "\\ud800", "!!binary ", "? ", "- ", "ü", "😀", "1e400"),
]
VALUES = st.sampled_from(
    [0, -1, 1, 2, 0.5, 7, 1e-20, 1e5, 1e18, True, None, "", "x", "\0", ".", [], [[]], {}, {"x": 1}]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("mutated") / "examples")


def assert_explained(file):
    assert file.scenario is not None or not file.valid
    for found in file.diagnostics:
        assert found.code and found.message and found.file
        assert found.line >= 1 and found.column >= 1
    assert not re.search("[\x00-\x09\x0b-\x1f]", validation.as_text([file]).plain)
    assert json.loads(json.dumps(validation.as_json([file])))["valid"] == file.valid


@settings(max_examples=150)
@given(name=st.sampled_from(NAMES), data=st.data())
def test_mutated_text(folder, name, data):
    text = (EXAMPLES / name).read_text(encoding="utf-8")
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.sampled_from([0, 1, 5, 40]))
        text = text[:start] + data.draw(st.sampled_from(["", *PIECES])) + text[end:]
    path = folder / "mutated.yaml"
    path.write_bytes(text.encode())
    assert_explained(validate_file(path))


def paths(node, shape, above=()):
    """Yield every path that a tree has, and every key that its sections could have."""
    inside = dict(enumerate(node.value)) if isinstance(node.value, list) else node.entries
    yield from ((*above, key) for key in shape.fields if key not in inside)
    for key, child in inside.items():
        yield (*above, key)
        if expected := shape.fields.get(key) or shape.named or shape.item:
            yield from paths(child, expected, (*above, key))


@settings(max_examples=150)
@given(name=st.sampled_from(NAMES), data=st.data())
def test_mutated_values(folder, name, data):
    places = st.sampled_from(list(paths(read_tree(folder / name), shape_of(Scenario))))
    position = Position(Source("mutation", folder))
    changes = [
        Change(path_text(path), node_of(value, position), position)
        for path, value in data.draw(st.lists(st.tuples(places, VALUES), min_size=1, max_size=2))
    ]
    assert_explained(validate_file(folder / name, changes))
