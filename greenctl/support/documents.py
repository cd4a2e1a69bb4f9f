"""The base of all that is reported or stored as JSON."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Part(BaseModel):
    """A frozen piece of a report. Fields that do not apply are None, and left out of JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Document(Part):
    """A whole result."""

    version: Literal[1] = 1

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--format json` prints."""
        return self.model_dump(mode="json", exclude_none=True)
