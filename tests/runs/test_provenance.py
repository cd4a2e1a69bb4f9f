"""A sweep never mixes or reuses results across changed data or code."""

import shutil

import pytest

import greenctl
from greenctl.runs import provenance

VARY = {"qos.max_load_pct": [60, 70, 80]}


@pytest.fixture
def fleet(cli, tmp_path):
    """A scenario that reads its counters from a folder, and the one file in that folder."""
    cli("init", "fleet-counters", "base.yaml")
    (tmp_path / "exports").mkdir()
    export = tmp_path / "exports/week.csv"
    shutil.move(tmp_path / "data/synthetic-counters.csv", export)
    (tmp_path / "net.yaml").write_text("extends: base.yaml\ncounters: {file: exports}\n")
    return export


def sweep(cli):
    done = cli("sweep", "net.yaml", "--policy", "night", "--vary", "qos.max_load_pct=60,70", "-j1")
    assert done.exit_code == 0, done.stderr
    return done.stderr


def test_data_that_is_swapped_and_restored_meanwhile_stops_the_sweep(fleet, tmp_path):
    whole = fleet.read_bytes()

    def swap(stage, done, status):
        if status.startswith("1 of"):
            fleet.write_bytes(whole[: len(whole) // 2])
            fleet.write_bytes(whole)

    with pytest.raises(greenctl.InputError, match="exports` changed during the sweep"):
        greenctl.sweep("net.yaml", VARY, policy="night", jobs=1, out="out", progress=swap)
    assert len(list((tmp_path / "out/points").iterdir())) == 1


def test_files_that_the_reader_ignores_do_not_stop_a_resumption(cli, fleet):
    sweep(cli)
    (fleet.parent / ".DS_Store").write_bytes(b"\0")
    (fleet.parent / "notes.pdf").write_bytes(b"%PDF")
    assert "2 runs already finished" in sweep(cli)


def test_changed_source_runs_again(cli, fleet, write, monkeypatch):
    source = write("module.py", "x = 1")
    monkeypatch.setattr(provenance, "_sources", lambda: [source])
    sweep(cli)
    source.write_text("x = 22")
    assert "already finished" not in sweep(cli)
