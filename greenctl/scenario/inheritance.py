"""`extends`: one tree from a file and its bases."""

import os
from functools import reduce
from pathlib import Path

from greenctl.scenario import limits, sizes
from greenctl.scenario.diagnostics import refusal
from greenctl.scenario.nodes import Node, Position, Source
from greenctl.scenario.yaml_files import read_source
from greenctl.scenario.yaml_tree import parse
from greenctl.support.wording import quoted

_NOT_INHERITED = {"extends", "abstract", "tests", "variants"}


def merge(base: Node | None, over: Node) -> Node:
    """Merge mappings key by key. A null that removes nothing stays, to be reported."""
    if base is None or not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return over
    entries = dict(base.value)
    for key, node in over.value.items():
        if node.value is None and key in entries:
            del entries[key]
        else:
            entries[key] = merge(entries.get(key), node)
    return over.holding(entries)


def read_tree(path: Path) -> Node:
    """Return a file merged over its bases."""
    *bases, own = read_layers(path).values()
    layers = [_without(base, _NOT_INHERITED) for base in bases] + [_without(own, {"extends"})]
    return reduce(merge, layers)


def read_layers(path: Path) -> dict[Path, Node]:
    """Return a file's bases and then the file. A base that is named twice counts the first time."""
    layers: dict[Path, Node] = {}
    _add_layers(path, str(path), Position(Source(str(path), path.parent)), {}, layers)
    return layers


def stated_bases(tree: Node) -> list[Node]:
    """Return the entries of a file's own `extends`."""
    extends = tree.child("extends")
    if extends is None or extends.value is None:
        return []
    return extends.value if isinstance(extends.value, list) else [extends]


def _add_layers(
    path: Path, label: str, named_at: Position, chain: dict[Path, str], layers: dict[Path, Node]
) -> None:
    try:
        identity = Path(os.path.realpath(path))
        if identity in layers:
            return
        if identity in chain:
            cycle = " extends ".join(map(quoted, [*chain.values(), label]))
            raise refusal(named_at, "extends-cycle", f"a file cannot extend itself: {cycle}")
        if len(layers) + len(chain) > limits.EXTENDED_FILES:
            message = f"more files are extended than the limit of {limits.EXTENDED_FILES}"
            raise refusal(named_at, "limit", message)
        source = read_source(path, label)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "a path is relative to the file that states it" if chain else None
        message = f"cannot read {quoted(label)}: {reason}"
        raise refusal(named_at, "missing-file", message, hint) from None
    sizes.check_text(source)
    tree = parse(source)
    if not isinstance(tree.value, dict):
        found = "is empty" if tree.value is None else "does not hold keys such as `cells:`"
        hint = "`greenctl init` writes a scenario to start from"
        raise refusal(tree.position, "not-a-scenario", f"the file {found}", hint)
    for base in stated_bases(tree):
        if not isinstance(base.value, str):
            raise refusal(base.position, "wrong-type", "`extends` takes a file or a list of files")
        base_path = source.resolve(base.value)
        shown = base_path if Path(label).is_absolute() else os.path.relpath(base_path)
        _add_layers(base_path, str(shown), base.position, chain | {identity: label}, layers)
    layers[identity] = tree


def _without(tree: Node, keys: set[str]) -> Node:
    return tree.holding({key: node for key, node in tree.entries.items() if key not in keys})
