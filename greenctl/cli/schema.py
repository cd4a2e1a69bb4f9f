"""`greenctl schema`."""

from greenctl.scenario.json_schema import schema_text


def command() -> None:
    """Print the JSON Schema of scenario files."""
    print(schema_text(), end="")
