"""The environments' reference page, from their signatures and docstrings."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from greenctl.api import environments
from greenctl.studies.packet.envs.network_state import InterferenceGraph, NetworkState, UserSignals
from greenctl.studies.packet.envs.python_policies import BatchedPolicy, ParallelPolicy
from greenctl.studies.packet.kernel.agent_signals import SIGNAL_NAMES, Signals
from greenctl.studies.packet.kernel.feature_names import FEATURE_NAMES, Columns
from greenctl.support.docstrings import attribute_docstrings

_INTRODUCTION = """\
# Reference of the environments

This page is generated from the code by `make generated`. [Environments](environments.md) shows how
to use what it lists.
"""
_SIGNALS = """\
Each cell has these in the parallel environments. The default observation holds them in this order,
which `env.signal_names` also gives. "It" is the cell, and "the step" is the time since the last
decision. Rates and ratios rest on the interference of the slot before, never on the coming one.
"""
_FEATURES = """\
Each option of a choice has these in `make_env` and `make_vector_env`, in this order. All lie
between 0 and 1: a ratio x that has no upper bound is given as x / (1 + x). Those that begin with
`cell_` or `neighbours_` describe the cell that chooses, or the cell that a user would join.
"""


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (heads, ["---"] * len(heads), *rows)
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _call(function: Callable[..., Any]) -> Iterator[str]:
    yield f"## `greenctl.{function.__name__}`\n"
    yield f"{inspect.getdoc(function)}\n"
    rows = (
        (
            f"`{name}`",
            "required" if argument.default is argument.empty else f"`{argument.default!r}`",
            *argument.annotation.__metadata__,
        )
        for name, argument in inspect.signature(function).parameters.items()
    )
    yield _table(("Argument", "Default", "Meaning"), rows)


def _columns(names: Sequence[str], cls: type) -> str:
    meanings = attribute_docstrings(cls)
    rows = ((column, f"`{name}`", meanings[name]) for column, name in enumerate(names))
    return _table(("Column", "Name", "Meaning"), rows)


def _state() -> Iterator[str]:
    yield "## `greenctl.NetworkState`\n"
    yield f"{inspect.getdoc(NetworkState)}\n"
    own = {name: each.__doc__ for name, each in vars(NetworkState).items() if name[0] != "_"}
    for name, cls in {"users": UserSignals, "graph": InterferenceGraph}.items():
        del own[name]
        own |= {f"{name}.{part}": text for part, text in attribute_docstrings(cls).items()}
    yield _table(("Attribute", "Meaning"), ((f"`{name}`", text) for name, text in own.items()))


def environment_reference() -> str:
    calls: list[Callable[..., Any]] = [
        environments.make_parallel_env,
        environments.make_parallel_vector_env,
        ParallelPolicy,
        environments.make_env,
        environments.make_vector_env,
        BatchedPolicy,
    ]
    parts = [
        _INTRODUCTION,
        *("## Signals\n", _SIGNALS, _columns(SIGNAL_NAMES, Signals)),
        *_state(),
        *("## Features\n", _FEATURES, _columns(FEATURE_NAMES, Columns)),
        *(part for call in calls for part in _call(call)),
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    print(environment_reference(), end="")
