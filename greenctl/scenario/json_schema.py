"""The language as a JSON Schema, for editors and other validators."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from greenctl.scenario.models.base import Section
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.docstrings import attribute_docstrings

Schema = dict[str, Any]
_DROPPED = {"required", "discriminator", "format", "anyOf", "oneOf", "const"}
_FILE_KEYS: dict[str, Schema] = {
    "extends": {
        "description": "A file, or a list of files, that this one is merged over.",
        "anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}],
    },
    "abstract": {
        "description": "Marks a fragment: it is checked only as far as it goes, and cannot be run.",
        "type": "boolean",
        "default": False,
    },
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def handle_ref_overrides(self, json_schema: Schema) -> Schema:
        return json_schema  # keeps a description that happens to be its section's

    def model_schema(self, schema: Any) -> Schema:
        result = super().model_schema(schema)
        for key, description in _docstrings(schema["cls"]).items():
            if key in result["properties"]:
                result["properties"][key]["description"] = description
        return result

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value


def _docstrings(model: type[Section]) -> dict[str, str]:
    """Return the docstring under each key. pydantic would read them at every start-up."""
    return {
        model.model_fields[name].alias or name: text
        for section in reversed(model.__mro__)
        if issubclass(section, Section)
        for name, text in attribute_docstrings(section).items()
    }


def model_schema() -> Schema:
    """Return the models' own schema, with the keys that only a file has."""
    schema = Scenario.model_json_schema(schema_generator=_Generator)
    version, name, *others = schema["properties"].items()
    schema["properties"] = dict([version, name, *_FILE_KEYS.items(), *others])
    del schema["required"]  # the name, which the file's name gives
    return schema


def options_of(schema: Schema) -> list[Schema]:
    """Return a union's alternatives, other than null."""
    options = schema.get("anyOf") or schema.get("oneOf") or []
    return [option for option in options if option.get("type") != "null"]


def section_name(schema: Schema) -> str:
    """Return the name of the section that a schema refers to, if it does."""
    return schema.get("$ref", "").rpartition("/")[2]


def schema_text() -> str:
    """Return the schema. Only a file that extends nothing must state the required keys."""
    schema = model_schema()
    sections = schema.pop("$defs")
    complete = {
        "$schema": _Generator.schema_dialect,
        **_as_written(schema),
        "title": "greenctl scenario",
        "type": "object",
        "if": {"anyOf": [{"required": ["extends"]}, {"required": ["abstract"]}]},
        "else": _requirements(schema, sections),
        "$defs": {name: _as_written(section) for name, section in sections.items()},
    }
    return json.dumps(complete, indent=1) + "\n"


def _as_written(schema: Schema) -> Schema:
    """Widen a schema to what any file may say: part of a section, a number as a name, null."""
    result = {key: value for key, value in schema.items() if key not in _DROPPED}
    if isinstance(schema.get("default"), dict | None):
        result.pop("default", None)
    if "description" in schema:
        result["description"] = " ".join(schema["description"].split())
    if options := [_as_written(option) for option in options_of(schema)]:
        return (options[0] if len(options) == 1 else {"anyOf": options}) | result
    if "enum" in schema or "const" in schema:
        result["enum"] = [*schema.get("enum", [schema.get("const")]), None]
        del result["type"]
    elif "type" in schema:
        kinds = ["string", "number", "boolean"] if schema["type"] == "string" else [schema["type"]]
        result["type"] = [*kinds, "null"]
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            result[keyword] = _as_written(schema[keyword])
    if "properties" in schema:
        result["properties"] = {k: _as_written(v) for k, v in schema["properties"].items()}
    return result


def _requirements(schema: Schema, sections: Schema) -> Schema:
    """Return the skeleton of a schema that says no more than which keys are required."""
    if name := section_name(schema):
        return _requirements(sections[name], sections)
    if options := [_requirements(option, sections) for option in options_of(schema)]:
        return options[0] if len(options) == 1 else {"anyOf": options} if all(options) else {}
    properties = {
        key: {"description": value["description"]} | inner
        for key, value in schema.get("properties", {}).items()
        if (inner := _requirements(value, sections))
    }
    parts = {"required": schema.get("required"), "properties": properties}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            parts[keyword] = _requirements(schema[keyword], sections)
    needed = {keyword: part for keyword, part in parts.items() if part}
    if needed and "preset" in schema.get("properties", {}):  # a preset states the rest
        return {"if": {"required": ["preset"]}, "else": needed}
    return needed
