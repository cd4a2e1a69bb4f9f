"""The language reference, as Markdown generated from the models. Run it to print the page."""

import json
from collections.abc import Iterator

from greenctl.scenario.json_schema import Schema, model_schema, options_of, section_name

_INTRODUCTION = """\
# Language reference

<!-- Generated from the models by `make generated`. Edit their docstrings, not this page. -->

Every key of a scenario file. [The language](language.md) has the rules that hold for all of them.
`NAME` stands for a name of your choice, and `N` for a place in a list.
"""
_TYPES = {
    "number": "number",
    "string": "text",
    "integer": "whole number",
    "boolean": "`true` or `false`",
}
_BOUNDS = {"exclusiveMinimum": ">", "minimum": "≥", "exclusiveMaximum": "<", "maximum": "≤"}


def reference_page() -> str:
    schema = model_schema()
    sections = schema["$defs"] | {"Scenario": schema}
    places: dict[str, list[str]] = {"Scenario": []}
    _find_places(schema, "", sections, places)
    parts = [_section(name, sections[name], paths) for name, paths in places.items()]
    return "\n".join([_INTRODUCTION, *parts])


def _find_places(schema: Schema, path: str, sections: Schema, places: dict[str, list[str]]) -> None:
    """Note each path at which each section occurs, in the order of a file."""
    if name := section_name(schema):
        places.setdefault(name, []).append(path)
        schema = sections[name]
    for key, inner in _inside(schema):
        _find_places(inner, ".".join(filter(None, [path, key])), sections, places)


def _inside(schema: Schema) -> Iterator[tuple[str, Schema]]:
    yield from schema.get("properties", {}).items()
    yield from (("", option) for option in options_of(schema))
    for keyword, key in (("additionalProperties", "NAME"), ("items", "N")):
        if isinstance(schema.get(keyword), dict):
            yield key, schema[keyword]


def _section(name: str, schema: Schema, paths: list[str]) -> str:
    where = f" At {', '.join(f'`{path}`' for path in paths)}." if paths else ""
    lines = [f"## {name}", "", _prose(schema) + where, ""]
    lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for key, value in schema["properties"].items():
        default = "required" if key in schema.get("required", ()) else _default(value)
        lines.append(f"| `{key}` | {_kind(value)} | {default} | {_prose(value)} |")
    return "\n".join([*lines, ""])


def _prose(schema: Schema) -> str:
    return " ".join(schema["description"].split()).replace("|", "\\|")


def _default(schema: Schema) -> str:
    value = schema.get("default")
    if value in (None, "", []) or isinstance(value, dict):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _kind(schema: Schema) -> str:
    if name := section_name(schema):
        return f"[{name}](#{name.lower()})"
    if options := options_of(schema):
        return " or ".join(map(_kind, options))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{choice}`" for choice in schema.get("enum", [schema.get("const")]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_kind, schema['prefixItems']))}]"
    if schema.get("format") == "path":
        return "path"
    if schema["type"] == "array":
        return f"list of {_kind(schema['items'])}"
    if schema["type"] == "object":
        values = schema["additionalProperties"]
        return f"`NAME`: {_kind(values) if isinstance(values, dict) else 'any value'}"
    bounds = [f"{sign} {schema[key]:,.12g}" for key, sign in _BOUNDS.items() if key in schema]
    return f"{_TYPES[schema['type']]} {' and '.join(bounds)}".strip()


if __name__ == "__main__":
    print(reference_page(), end="")
