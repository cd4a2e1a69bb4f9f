"""Whatever happens to the compile cache, the next run gives the right result."""

import errno
import os

import pytest

from greenctl.support.jit import cache, compiled


def doubled(value):
    return 2 * value


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Calls a newly made dispatcher, as a new process would, and tells if it had to compile."""
    monkeypatch.setattr(cache, "_folder", lambda package: tmp_path / "cache")

    def has_compiled():
        function = compiled()(doubled)
        assert function(21) == 42
        return bool(function.stats.cache_misses)

    return has_compiled


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:1000] + bytes(200) + data[1200:],
    ],
)
def test_a_damaged_file_is_compiled_again_and_replaced(run, tmp_path, damage):
    assert [run(), run()] == [True, False]
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [True, False]


def test_a_full_disk_only_costs_the_compilation(run, tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    assert [run(), run()] == [True, True]
    assert list((tmp_path / "cache").iterdir()) == []
