"""A trace's times, as capture tools write them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from greenctl.scenario.models.traffic import TraceTraffic
from greenctl.studies.packet.network.traces import read_trace
from greenctl.tables.errors import TableError

GAPS = np.random.default_rng(0).exponential(0.1, 40).round(6)
TIMES = GAPS.cumsum()
MOMENTS = [datetime(2026, 3, 12, 23, 59, 58) + timedelta(seconds=time) for time in TIMES]


@pytest.fixture
def times_of(tmp_path):
    def read(header, values, **keys):
        rows = "".join(f"{value};100;{'ab'[n % 2]}\n" for n, value in enumerate(values))
        (tmp_path / "t.csv").write_text(f"{header}\n{rows}")
        return read_trace(TraceTraffic(model="trace", file=tmp_path / "t.csv", **keys)).time_s

    return read


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Time;Length;To", MOMENTS),
        ("Time;Length;To", [f"{moment:%H:%M:%S,%f}" for moment in MOMENTS]),
        (
            "Time;Length;To",
            [f"{moment - timedelta(days=9, hours=1):%d/%m/%Y %T.%f}" for moment in MOMENTS],
        ),
        ("frame.time;frame.len;To", [f"{moment:%b %d, %Y %T.%f}000 CET" for moment in MOMENTS]),
        ("frame.time_delta;frame.len;To", GAPS),
        ("IAT (ms);Size;To", ["", *GAPS[1:] * 1000]),
        ("timestamp;bytes;To", (1.77e15 + TIMES * 1e6).round().astype(int)),
        ("Time;Length;To\nms;bytes;", TIMES * 1000),
        ("time_s;size_bytes;To", TIMES[::-1]),
        ("time_s;size_bytes;To", [*TIMES[::2], *TIMES[1::2]]),
    ],
)
def test_every_form_gives_the_same_arrivals(times_of, header, values):
    assert times_of(header, values) == pytest.approx(TIMES - TIMES[0], abs=2e-6)


@pytest.mark.parametrize("gaps", [GAPS, [0] + [0.02] * 39], ids=["random", "periodic"])
def test_times_that_do_not_advance_are_asked_about(times_of, gaps):
    with pytest.raises(TableError, match="state `times: gaps`"):
        times_of("Time;Length;To", gaps)
    assert np.diff(times_of("Time;Length;To", gaps, times="gaps")) == pytest.approx(gaps[1:])
    assert times_of("Time;Length;To", gaps, times="arrivals")[-1] == np.ptp(gaps)


def test_gaps_add_up_over_the_rows_that_where_leaves_out(times_of):
    kept = times_of("Delta time;Length;To", GAPS, where={"To": "b"})
    assert kept == pytest.approx(TIMES[1::2] - TIMES[1])


def test_two_columns_of_sizes_are_not_guessed_between(times_of):
    with pytest.raises(TableError, match=r"`frame.len`, `ip.len`.*columns.size_bytes"):
        times_of("Time;frame.len;ip.len", TIMES)
