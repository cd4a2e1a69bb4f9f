"""What the models allow at each place of a tree, read from their annotations."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel


class Shape:
    """The alternatives of one annotation."""

    def __init__(self, options: tuple[Any, ...]) -> None:
        self.options = options
        self.anything = Any in options
        self.text, self.path, self.flag = str in options, Path in options, bool in options
        self.literals = {
            str(choice): choice for args in self._arguments(Literal) for choice in args
        }
        self.number = int in options or float in options
        self.models = [o for o in options if isinstance(o, type) and issubclass(o, BaseModel)]

    def _arguments(self, origin: Any) -> list[tuple[Any, ...]]:
        return [get_args(option) for option in self.options if get_origin(option) is origin]

    @cached_property
    def fields(self) -> "dict[str, Shape]":
        """The keys of a section, over all of its kinds."""
        annotations: dict[str, list[Any]] = {}
        for model in self.models:
            for name, field in model.model_fields.items():
                annotations.setdefault(field.alias or name, []).append(field.annotation)
        return {name: shape_of(*found) for name, found in annotations.items()}

    @cached_property
    def named(self) -> "Shape | None":
        """What each entry holds, in a mapping whose keys are the user's names."""
        found = [args[1] for args in self._arguments(dict)]
        return shape_of(*found) if found else self if self.anything else None

    @cached_property
    def item(self) -> "Shape | None":
        """What each item holds, in a list."""
        sequences = self._arguments(list) + self._arguments(tuple)
        found = [item for args in sequences for item in args if item is not ...]
        return shape_of(*found) if found else self if self.anything else None

    def kind(self, stated: dict[str, Any]) -> "Shape":
        """Narrow a section that has several kinds to the one that its `model` or the like names."""
        if len(self.models) < 2:
            return self
        for key, text in stated.items():
            kinds = [
                kind
                for kind in map(shape_of, self.models)
                if key in kind.fields and str(text) in kind.fields[key].literals
            ]
            if len(kinds) == 1:
                return kinds[0]
        return self


@cache
def shape_of(*annotations: Any) -> Shape:
    return Shape(tuple(option for each in annotations for option in alternatives(each)))


def alternatives(annotation: Any) -> Iterator[Any]:
    """Yield the plain types that an annotation allows."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from alternatives(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for argument in get_args(annotation):
            yield from alternatives(argument)
    else:
        yield annotation
