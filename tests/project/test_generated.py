"""The JSON Schema and the language reference follow the models."""

import json
from pathlib import Path

import pytest
from check_jsonschema import main as check_jsonschema
from click.testing import CliRunner

from greenctl.api.reference import environment_reference
from greenctl.runs.file_search import find_files
from greenctl.scenario.json_schema import model_schema, schema_text
from greenctl.scenario.reference import reference_page

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "schemas/scenario.schema.json"


def check(*arguments):
    return CliRunner().invoke(check_jsonschema, list(map(str, arguments)))


@pytest.fixture
def schema(write):
    return write("schema.json", schema_text())


@pytest.mark.parametrize(
    ("path", "generate"),
    [
        (SCHEMA, schema_text),
        (ROOT / "docs/reference.md", reference_page),
        (ROOT / "docs/environment-reference.md", environment_reference),
    ],
)
def test_the_committed_file_is_current(path, generate):
    is_current = path.read_text(encoding="utf-8") == generate()
    assert is_current, "run `make generated`"


def test_every_key_has_a_description():
    root = model_schema()
    sections = root["$defs"] | {"Scenario": root}
    keys = [(n, k, v) for n, section in sections.items() for k, v in section["properties"].items()]
    assert [(name, key) for name, key, value in keys if not value.get("description")] == []


def test_the_schema_accepts_every_example(schema, examples):
    assert check("--check-metaschema", schema).exit_code == 0
    result = check("--schemafile", schema, *find_files([examples]))
    assert result.exit_code == 0, result.output


def test_the_schema_accepts_the_reference_scenarios(schema, shared):
    result = check("--schemafile", schema, *find_files([shared / "scenarios"]))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("values", "accepted"),
    [
        ({"name": 7}, True),
        ({"cells": {"a": {"radio": "r"}}}, False),
        ({"cells": {"a": {"radio": "r"}, "b": None}, "extends": "base.yaml"}, True),
        ({"cells": {"a": {"radio": "r"}}, "abstract": True}, True),
        ({"cells": {"a": {"radoi": "r"}}, "extends": "base.yaml"}, False),
        ({"qos": {"max_late_pct": 101}}, False),
        ({"channel": {"model": "magic"}}, False),
        ({"ue_types": {"u": {"traffic": {"size_bytes": 1}}}, "extends": ["base.yaml"]}, True),
        ({"ue_types": {"u": {"traffic": {"model": "ftp3"}}}}, False),
    ],
)
def test_only_a_whole_file_needs_the_required_keys(schema, write, values, accepted):
    result = check("--schemafile", schema, write("net.json", json.dumps(values)))
    assert (result.exit_code == 0) == accepted, result.output
