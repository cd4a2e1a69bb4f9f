"""Running torch on the device that was asked for, so that results repeat."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from greenctl.support.problems import Problem, ProblemsFound


def torch_device(name: str, algo: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        message = f"torch cannot use the device `{name}`: {str(error).splitlines()[0]}"
        path = ("optimizers", algo, "device")
        raise ProblemsFound(Problem("no-device", path, message, "use `cpu`")) from None


@contextmanager
def one_thread() -> Iterator[None]:
    """Results then repeat whatever `--jobs` is, and these small layers gain little from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def repeatable(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch from `rng` for a while, and leave the caller's own generator as it was."""
    with torch.random.fork_rng(devices=[]), one_thread():
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def diverged(algo: str) -> ProblemsFound:
    """Return the error for weights that are no longer finite."""
    path = ("optimizers", algo, "learning_rate")
    return ProblemsFound(Problem("diverged", path, "the training diverged", "lower this rate"))
