"""The base model and the value types of the language."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, Strict


class Section(BaseModel):
    """A frozen mapping that refuses unknown keys. A field's docstring is its description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


Name = str
"""Any text, in the spelling that the file has."""
Number = Annotated[float, Strict()]
"""Finite, and never `true`."""
Integer = Annotated[int, Strict()]
FilePath = Path
"""A path that the loader has made absolute."""

Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Percent = Annotated[Number, Field(ge=0, le=100)]
Count = Annotated[Integer, Field(ge=0)]
PositiveCount = Annotated[Integer, Field(ge=1)]
