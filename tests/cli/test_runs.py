"""`optimize` and `evaluate`, the Python calls, and run folders."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import greenctl
from greenctl.cli.app import app
from greenctl.reporting.saved_run import checksum
from greenctl.runs.run import Run

SMALL_TRAINING = ("--set", "optimizers.cart.populations=300")


@pytest.fixture
def saved(cli, quick, tmp_path):
    assert cli("optimize", quick(), *SMALL_TRAINING, "--out", "saved").exit_code in (0, 4)
    return tmp_path / "saved"


def timeless(report):
    return {key: value for key, value in report.items() if key != "timing"}


def test_python_and_the_command_give_one_report(cli, quick):
    path = quick()
    arguments = ("--policy", "exact", "--seed", 3, "--set", "ue_groups.hotspot.count=100")
    printed = json.loads(cli("evaluate", path, *arguments, "--format", "json").stdout)
    loaded = greenctl.load(path, {"ue_groups.hotspot.count": 100})
    assert timeless(greenctl.evaluate(loaded, "exact", seed=3).to_dict()) == timeless(printed)
    assert printed["seed"] == 3


def test_missing_qos_exits_4_and_still_prints_and_saves(cli, quick, tmp_path):
    path = quick("ue_groups: {sector-1: {count: 4000, count_range: null}}")
    result = cli("evaluate", path, "--policy", "exact", "--format", "json", "--out", "a/b")
    assert result.exit_code == 4
    assert json.loads(result.stdout) == json.loads((tmp_path / "a/b/report.json").read_text())


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("evaluate", "--policy", "exakt"), "did you mean `exact`?"),
        (("evaluate", "--policy", "tuned"), "this scenario supports `no-sleep`, `exact`"),
        (("evaluate", "--policy", "runs/gone"), "does not exist"),
        (("evaluate", "--policy", "net.yaml"), "is a file"),
        (("evaluate", "--policy", "."), "has no run.json"),
        (("evaluate", "--policy", "exact", "--study", "packet"), "not part of the packet study"),
        (("optimize", "--algo", "ppo"), "this scenario supports `cart`"),
        (("optimize", "--out", "."), "is in use"),
        (("optimize", "--out", "net.yaml/run"), "not a writable folder"),
    ],
)
def test_a_run_that_cannot_be_made_says_why(cli, quick, arguments, says):
    result = cli(*arguments, quick())
    assert (result.exit_code, result.stdout) == (1, "")
    assert says in result.stderr


def test_each_training_gets_a_new_folder(cli, quick, tmp_path):
    path = quick("name: ../süd <1>")
    for _ in range(2):
        cli("optimize", path, *SMALL_TRAINING)
    assert sorted(run.name for run in tmp_path.glob("runs/*")) == ["süd-1-cart", "süd-1-cart-2"]


def test_a_run_holds_the_scenario_that_gave_its_report(cli, saved, tmp_path):
    moved = saved.rename(tmp_path / "elsewhere")
    (tmp_path / "net.yaml").unlink()
    run = greenctl.open_run(moved)
    again = greenctl.evaluate(moved / "scenario.yaml", moved)
    assert run.scenario.optimizers.cart.populations == 300
    assert again.energy == run.report.energy
    assert json.loads(run.read("run.json"))["versions"]["greenctl"] == greenctl.__version__


def test_a_run_opens_when_its_data_is_gone(cli, tmp_path):
    cli("init", "phone-traces")
    arguments = ("--policy", "no-sleep", "--set", "simulation.duration_s=1", "--out", "saved")
    cli("evaluate", "phone-traces.yaml", *arguments)
    loaded = greenctl.load("phone-traces.yaml", {"simulation.duration_s": 1}, seed=0)
    shutil.rmtree(tmp_path / "data")
    assert greenctl.open_run("saved").scenario == loaded.model_copy(update={"tests": {}})


def test_every_kind_of_damage_is_a_clear_error(cli, saved, tmp_path):
    for name in ("run.json", "report.json", "scenario.yaml", "policy.json"):
        whole = (saved / name).read_bytes()
        for content in (None, b"", b"[]", b"{}", whole[: len(whole) // 3], b"\x80\x04\x95"):
            (saved / name).unlink(missing_ok=True)
            if content is not None:
                (saved / name).write_bytes(content)
            result = cli("evaluate", "net.yaml", "--policy", "saved")
            assert result.exit_code == 1, (name, content)
            assert "`saved`" in result.stderr
        (saved / name).write_bytes(whole)


def test_a_run_survives_gits_line_ends(cli, saved):
    for path in saved.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert cli("evaluate", "net.yaml", "--policy", saved).exit_code in (0, 4)


def test_a_later_format_asks_for_a_later_release(cli, saved):
    (saved / "run.json").write_text('{"greenctl_run": 2}')
    assert "a later greenctl" in cli("evaluate", "net.yaml", "--policy", saved).stderr


def test_a_full_disk_leaves_nothing_and_the_report_is_printed(cli, quick, tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = quick()
    monkeypatch.setattr(os, "fsync", no_space)
    result = cli("evaluate", path, "--policy", "exact", "--out", "run", "--format", "json")
    assert result.exit_code == 1
    assert "No space left" in result.stderr
    assert json.loads(result.stdout)["policy"] == "exact"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_while_saving_leaves_no_half_result(write, tmp_path):
    earlier = write("earlier.txt", "whole")
    for call in ("write_folder(Path('run'), {'a': b'1'})", "write_file(Path('earlier.txt'), b'')"):
        script = (
            "import os; from pathlib import Path; from greenctl.support.saving import *; "
            f"os.fsync = lambda descriptor: os._exit(9); {call}"
        )
        assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert not (tmp_path / "run").exists()
    assert earlier.read_text() == "whole"


def test_an_empty_folder_is_filled_in_place(cli, quick, tmp_path):
    (tmp_path / "mounted").mkdir()
    inode = (tmp_path / "mounted").stat().st_ino
    cli("evaluate", quick(), "--policy", "exact", "--out", "mounted")
    assert (tmp_path / "mounted").stat().st_ino == inode
    assert greenctl.open_run("mounted").report.policy == "exact"


def test_a_bug_of_ours_exits_3(quick, monkeypatch):
    monkeypatch.setattr(Run, "perform", lambda *_: 1 / 0)
    result = CliRunner().invoke(app, ["evaluate", str(quick()), "--policy", "exact"])
    assert result.exit_code == 3
    assert "ZeroDivisionError" in result.stderr


def test_an_optimizers_name_may_be_in_capitals_and_a_wrong_one_is_named(cli, examples):
    file, few = examples / "nr-dual-connectivity.yaml", "optimizers.cart.populations=100"
    assert "cart saves" in cli("optimize", file, "--algo", "CART", "--set", few).stdout
    refused = cli("optimize", file, "--algo", "sac")
    assert refused.exit_code == 2
    assert "'--algo': 'sac' is not one of" in refused.stderr


@pytest.mark.parametrize(
    ("name", "addition"), [("report.json", '{"novelty": 1,'), ("scenario.yaml", "novelty: 1\n")]
)
def test_an_intact_run_with_an_unknown_field_is_from_a_newer_release(saved, name, addition):
    text = addition + (saved / name).read_text().removeprefix("{")
    (saved / name).write_text(text)
    with pytest.raises(greenctl.InputError, match="damaged"):
        greenctl.open_run(saved)
    manifest = json.loads((saved / "run.json").read_text())
    manifest["files"][name] = checksum(text.encode())
    (saved / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(greenctl.InputError, match="from a newer release"):
        greenctl.open_run(saved)


def test_sigterm_ends_training_as_ctrl_c_does(examples, tmp_path):
    script = """
import os, signal, sys
from greenctl.cli import app
from greenctl.reporting import progress_bar

def stop(stage, done, status):
    if stage == "training" and 0 < done < 1:
        os.kill(os.getpid(), signal.SIGTERM)

progress_bar._log_lines = lambda: stop
app.main()
"""
    arguments = ["optimize", examples / "three-cell.yaml", "--set", "simulation.duration_s=1"]
    command = [sys.executable, "-c", script, *arguments, "--out", tmp_path / "run"]
    assert subprocess.run(command, capture_output=True).returncode in (0, 4)
    assert 0 < greenctl.open_run(tmp_path / "run").report.training.steps < 1_000_000
