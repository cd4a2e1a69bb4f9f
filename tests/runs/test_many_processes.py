import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass

import pytest

import greenctl
from greenctl.reporting.outcome import Outcome
from greenctl.runs.parallel import cluster
from greenctl.runs.parallel.tasks import Task
from greenctl.runs.parallel.workers import perform_all
from greenctl.runs.run import evaluation

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="kills by signal")
GRID = {"simulation.duration_s": [1, 2, 3], "control.sleep": [True, False]}


@pytest.fixture(scope="module")
def traces(examples, tmp_path_factory):
    """A scenario with data files, and the table that one job gives for it."""
    out = tmp_path_factory.mktemp("one-job")
    greenctl.sweep(examples / "phone-traces.yaml", GRID, policy="wake-on-arrival", jobs=1, out=out)
    return examples / "phone-traces.yaml", (out / "results.csv").read_bytes()


def test_two_jobs_give_the_same_table_when_one_is_killed(traces, tmp_path):
    psutil = pytest.importorskip("psutil")
    killed = []

    def kill_one(stage, done, status):
        if stage == "sweeping" and done and not killed:
            workers = [p for p in psutil.Process().children() if "popen_loky" in str(p.cmdline())]
            killed.append(workers[0].kill())

    greenctl.sweep(
        traces[0], GRID, policy="wake-on-arrival", jobs=2, out=tmp_path, progress=kill_one
    )
    assert killed and (tmp_path / "results.csv").read_bytes() == traces[1]


def test_a_run_that_kills_its_process_is_reported_and_the_rest_go_on(examples):
    @dataclass
    class Fatal:
        algo: str = "cart"

        def load_study(self):
            os.kill(os.getpid(), signal.SIGKILL)

    sound = Task(evaluation(greenctl.load(examples / "nr-dual-connectivity.yaml"), "exact"))
    results = dict(perform_all([Task(Fatal()), sound], jobs=1))
    assert "died" in str(results[0].outcome) and isinstance(results[1].outcome, Outcome)


@pytest.fixture
def dask_cluster(tmp_path):
    """A scheduler's address on loopback, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--no-nanny", "--nthreads", "2", "--local-directory", "."]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *local], cwd=tmp_path)
        for command in (["scheduler", "--port", port], worker, worker)
    ]
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_table_when_a_worker_is_killed(
    traces, dask_cluster, tmp_path, monkeypatch
):
    address, (_, first, second) = dask_cluster

    def kill_one(stage, done, status):
        if stage == "sweeping" and done:
            first.kill()

    out, asked = tmp_path / "out", {"policy": "wake-on-arrival", "scheduler": address}
    greenctl.sweep(traces[0], GRID, **asked, out=out, progress=kill_one)
    assert first.wait() == -signal.SIGKILL
    assert (out / "results.csv").read_bytes() == traces[1]
    sent = {file.name for file in tmp_path.glob("dask-scratch-space/*/greenctl/*/*")}
    assert sent == {kind.traffic.file.name for kind in greenctl.load(traces[0]).ue_types.values()}

    second.kill()
    monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_S", 0)
    with pytest.raises(greenctl.InputError, match="no worker"):
        greenctl.sweep(traces[0], GRID, **asked)


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1:port"])
def test_a_bad_address_is_named(cli, short, address):
    pytest.importorskip("distributed")
    refused = cli("compare", short(), "--scheduler", address)
    assert refused.exit_code == 1 and "scheduler" in refused.stderr
