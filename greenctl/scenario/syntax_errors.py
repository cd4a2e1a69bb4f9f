"""The YAML parser's errors in the user's terms."""

from typing import Any

from greenctl.scenario.diagnostics import refusal
from greenctl.scenario.nodes import Position, Source


def syntax_error(source: Source, error: Any, start: int) -> Exception:
    mark, problem, context = error.problem_mark, str(error.problem), str(error.context)
    left_open = "flow" in context or "quoted scalar" in context
    if "simple key" in context or (left_open and error.context_mark.line < mark.line):
        mark = error.context_mark
    position = Position(source, mark.line, mark.column + start)
    line = source.lines[min(mark.line, len(source.lines) - 1)]
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return refusal(position, "syntax", "YAML is not indented with tabs", "use spaces")
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return refusal(position, "syntax", "a merge conflict is left in the file")
    if line.startswith("```"):
        return refusal(
            position, "syntax", "a Markdown fence is left in the file", "delete the line"
        )
    if "escape" in problem:
        hint = "write a Windows path in single quotes, or with forward slashes"
    elif left_open:
        hint = "look for a missing comma, closing bracket or closing quote"
    elif "cannot start any token" in problem:
        hint = "put the value in quotes"
    else:
        hint = "check the indentation, and that each key is followed by a colon and a space"
    return refusal(position, "syntax", f"this is not valid YAML: {problem}", hint)
