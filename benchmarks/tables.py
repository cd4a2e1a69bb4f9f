"""Reading large inputs: a week of 3GPP performance files, and archives that unpack to much."""

import gzip
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.measure import Cost, Result, python_cost
from benchmarks.performance_files import performance_file

CELLS, PER_DAY = 1000, 96
COUNTERS = ["RRU.PrbUsedDl", "RRU.PrbAvailDl", "RRC.ConnMean", *(f"VS.C{n}" for n in range(17))]
_READ = """
import sys
from pathlib import Path
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
try:
    table = read_table(Path(sys.argv[1]), sys.argv[2:])
    table.times("time"), table.labels("cell"), [table.numbers(name) for name in sys.argv[4:]]
    print(len(table))
except TableError as error:
    print(error.code)
"""


def write_files(folder: Path, days: int, cells_per_file: int, listed: bool = False) -> Path:
    """Write a gzipped file for each station and quarter of an hour, in a folder for each day."""
    rng, start = np.random.default_rng(0), datetime(2026, 3, 2, tzinfo=UTC)
    for first in range(0, CELLS, cells_per_file):
        names = [f"GNBDUFunction=1,NRCellDU=C{first + n}" for n in range(cells_per_file)]
        values = rng.integers(0, 273, (cells_per_file, len(COUNTERS))).tolist()
        objects = dict(zip(names[: CELLS - first], values, strict=False))
        text = performance_file(f"S{first}", "{end}", COUNTERS, objects, listed=listed)
        for period in range(days * PER_DAY):
            end = start + timedelta(minutes=15 * (period + 1))
            path = folder / f"{end:%Y%m%d}" / f"A{end:%Y%m%d.%H%M}_S{first}.xml.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(text.format(end=end.isoformat()).encode(), 1))
    return folder


def _read(path: Path, expected: object) -> Cost:
    cost = python_cost("-c", _READ, path, "time", "cell", *COUNTERS[:3])
    assert cost.last_line == str(expected), cost.last_line
    return cost


def _files(days: int, cells_per_file: int, listed: bool = False) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return _read(
            write_files(Path(folder), days, cells_per_file, listed), CELLS * days * PER_DAY
        )


def _archive(line: bytes, mebibytes: int, expected: object) -> Cost:
    block = gzip.compress(line * ((1 << 20) // len(line)))
    head = ",".join(["time", "cell", *COUNTERS[:3]]) + "\n2026-03-02 00:00,a,1,2,3\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "t.csv.gz"
        path.write_bytes(gzip.compress(head.encode()) + block * mebibytes)
        return _read(path, expected)


def run() -> Iterator[Result]:
    week = {}
    for cells_per_file, listed in ((100, False), (100, True), (6, False)):
        files = 7 * PER_DAY * -(-CELLS // cells_per_file)
        name = f"a week of 1,000 cells in {files:,} XML files{', counters listed' * listed}"
        cost = week[cells_per_file, listed] = _files(7, cells_per_file, listed)
        yield Result(name, cost.seconds, "s", at_most=60)
        yield Result(name, cost.peak_mb, "MB", at_most=2000)
    one, ten = week[100, True], _files(70, 100, listed=True)
    yield Result("ten weeks against one, time", ten.seconds / one.seconds, "times", at_most=12)
    yield Result("ten weeks against one, memory", ten.peak_mb / one.peak_mb, "times", at_most=12)
    for name, cost in {
        "300 MiB of empty lines, gzipped": _archive(b"\n", 300, 1),
        "refusing rows that unpack past 4 GiB": _archive(b"1,1\n", 4100, "table-size"),
    }.items():
        yield Result(name, cost.seconds, "s", at_most=10)
        yield Result(name, cost.peak_mb, "MB", at_most=1000)
