"""A YAML file's text as people save it, and values written back as YAML."""

import io
import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from greenctl.scenario import limits
from greenctl.scenario.diagnostics import refusal
from greenctl.scenario.nodes import Position, Source
from greenctl.support.decoding import as_utf8

_LINE_END = re.compile(r"\r+\n?")
# Tabs on lines that hold no value, and the no-break spaces that text pasted from a page has.
_LOOKS_LIKE_SPACE = re.compile(r"(?m)^[ \t]+(?=#|$)|^[ \xa0]+|(?<=[:,-])\xa0[ \xa0]*")
_NEEDS_ESCAPING = re.compile("[\x85\xa0\u2028\u2029]")  # written as they are, they read as spaces


def read_source(path: Path, label: str | None = None) -> Source:
    """Return a file's text. Raises OSError."""
    label, folder = label or str(path), path.absolute().parent.resolve()
    with path.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    start = Position(Source(label, folder))
    if len(data) > limits.FILE_BYTES:
        message = f"the file is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise refusal(start, "limit", message, "many sites fit in a site list, under `layout`")
    if (utf8 := as_utf8(data)) is None:
        raise refusal(start, "encoding", "this is not text", "save it as UTF-8")
    text = _LINE_END.sub("\n", utf8.decode())
    if "\t" in text or "\xa0" in text:
        text = _LOOKS_LIKE_SPACE.sub(lambda match: " " * len(match.group()), text)
    return Source(label, folder, text)


def dump(values: dict[str, Any]) -> bytes:
    """Return values as YAML, in their own order: that of sleep levels and mixes has a meaning."""
    yaml, text = YAML(typ="safe"), io.BytesIO()
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = 100
    yaml.allow_unicode = not _NEEDS_ESCAPING.search(json.dumps(values, ensure_ascii=False))
    yaml.dump(values, text)
    return text.getvalue()
