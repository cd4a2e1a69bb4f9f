"""Groups of named arrays as a safetensors file, each under `v1/GROUP/NAME`."""

from collections.abc import Mapping

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from greenctl.support.problems import InputError

FORMAT = "v1"


def store_groups(groups: Mapping[str, Mapping[str, np.ndarray]]) -> bytes:
    """Return the file's content."""
    return safetensors.numpy.save(
        {
            f"{FORMAT}/{group}/{name}": array
            for group, arrays in groups.items()
            for name, array in arrays.items()
        }
    )


def load_groups(content: bytes, file_name: str) -> dict[str, dict[str, np.ndarray]]:
    """Return what `store_groups` was given."""
    try:
        arrays = safetensors.numpy.load(content)
    except (SafetensorError, KeyError):
        raise InputError(f"{file_name} is damaged: it is not a safetensors file") from None
    groups: dict[str, dict[str, np.ndarray]] = {}
    for path, array in sorted(arrays.items()):
        parts = path.split("/")
        if len(parts) != 3 or parts[0] != FORMAT:
            raise InputError(f"{file_name} has a format that this release does not know")
        groups.setdefault(parts[1], {})[parts[2]] = array
    return groups
