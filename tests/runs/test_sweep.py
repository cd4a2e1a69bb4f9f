import csv
import io
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import greenctl
from greenctl.runs.sweeps.axes import axis_from_argument
from greenctl.runs.sweeps.front import pareto_front
from greenctl.studies.packet import runner as packet_study

DEADLINE = "ue_types.downloader.deadline_ms"
QUICK = "--policy", "wake-on-arrival", "--jobs", 1, "--out", "out"


def table(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.fixture
def evaluated(monkeypatch):
    """The deadlines that are evaluated in this process. One may be given an error to raise."""
    calls, errors, real = [], {}, packet_study.evaluate

    def evaluate(scenario, *rest):
        calls.append(deadline_ms := scenario.ue_types["downloader"].deadline_ms)
        if deadline_ms in errors:
            raise errors.pop(deadline_ms)
        return real(scenario, *rest)

    monkeypatch.setattr(packet_study, "evaluate", evaluate)
    return calls, errors


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2.5,1e3", [1, 2.5, 1000]),
        ("[1,2]", [1, 2]),
        ("0.1..0.3:0.1,7..8", [0.1, 0.2, 0.3, 7, 8]),
        ("true,false,null,007,'a,b'", [True, False, "null", "007", "a,b"]),
        ("{a: 1, b: [2, 3]},[4, 5]", ["{a: 1, b: [2, 3]}", "[4, 5]"]),
    ],
)
def test_values_are_read_as_people_write_them(text, values):
    axis = axis_from_argument(f'bands."3.5=x".key={text}')
    assert axis.path == 'bands."3.5=x".key'
    assert [step.value for step in axis.steps] == values


@given(st.lists(st.none() | st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_the_front_is_what_nothing_dominates(trades):
    def is_beaten(one):
        return any(o and o != one and o[0] <= one[0] and o[1] <= one[1] for o in trades)

    front = sorted(trades[index] for index in pareto_front(trades))
    assert front == sorted({one for one in trades if one and not is_beaten(one)})


def test_points_that_differ_only_by_noise_do_not_shape_the_front():
    trades = [(1.0, 10.0), (1.05, 8.0), (2.0, 7.95), (3.0, 7.9), (4.0, 5.0)]
    assert pareto_front(trades) == {0, 1, 2, 3, 4}
    assert pareto_front(trades, lambda one, other: (0.1, 0.2)) == {1, 4}


def test_the_table_has_one_row_for_each_run_as_evaluate_gives_it(cli, short, tmp_path):
    grid = "--vary", f"{DEADLINE}=10,50", "--vary", "control.zoom=true,false", "--seeds", "3,9"
    path = short()
    assert cli("sweep", path, *grid, *QUICK).exit_code == 0
    rows = table(tmp_path / "out/results.csv")
    assert len(rows) == 8 and len(table(tmp_path / "out/summary.csv")) == 4
    for row in rows:
        values = {key: row[key] for key in (DEADLINE, "control.zoom")}
        report = greenctl.evaluate(path, "wake-on-arrival", set=values, seed=int(row["seed"]))
        assert float(row["energy.mean_power_w"]) == report.energy.mean_power_w
        assert greenctl.open_run(tmp_path / "out" / row["folder"]).report.energy == report.energy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", f"{DEADLINE}=10,-1"], "--vary:1:37"),
        (["--vary", "ue_types.downloader.deadlin_ms=10,20"], "did you mean `deadline_ms`"),
        (["--vary", f"{DEADLINE}=10,10.0"], "twice"),
        (["--vary", f"{DEADLINE}=1,000"], "a comma ends a value"),
        (["--vary", f"{DEADLINE}=5..1"], "is empty"),
        (["--vary", f"{DEADLINE}=1..99999999999"], "the limit is"),
        (["--vary", f"{DEADLINE}=1..1000", "--seeds", "1000"], "1,000,000 runs"),
        (["--vary", "simulation.seed=1,2", "--seeds", "2"], "varied twice"),
        (["--against", "shortfall"], "the packet study has no `shortfall`"),
    ],
)
def test_nothing_runs_unless_every_point_is_valid(cli, short, tmp_path, arguments, message):
    refused = cli("sweep", short(), *arguments, *QUICK)
    assert refused.exit_code == 1 and message in refused.stderr
    assert not (tmp_path / "out").exists()


def test_a_stopped_sweep_resumes_and_can_grow(cli, short, evaluated, tmp_path):
    (calls, errors), path = evaluated, short()
    errors[30] = KeyboardInterrupt()
    assert cli("sweep", path, "--vary", f"{DEADLINE}=10..40:10", *QUICK).exit_code == 130
    statuses = [row["status"] for row in table(tmp_path / "out/results.csv")]
    assert statuses == ["done", "done", "pending", "pending"]
    assert "2 runs still to be made" in greenctl.report(tmp_path / "out").read_text()
    assert cli("sweep", path, "--vary", f"{DEADLINE}=10..50:10", *QUICK).exit_code == 0
    assert calls == [10, 20, 30, 30, 40, 50]
    cli("sweep", path, "--vary", f"{DEADLINE}=10..50:10", *QUICK[:-1], "whole")
    assert table(tmp_path / "out/results.csv") == table(tmp_path / "whole/results.csv")


def test_without_out_the_same_command_finds_its_folder(cli, short, evaluated):
    for _ in range(2):
        again = cli("sweep", short(), "--vary", f"{DEADLINE}=10,20", *QUICK[:-2])
    assert evaluated[0] == [10, 20] and "2 runs already finished" in again.stderr


@pytest.mark.parametrize("error", [MemoryError(), ZeroDivisionError("ours")])
def test_a_failed_point_does_not_end_the_rest(cli, short, evaluated, tmp_path, error):
    command = "sweep", short(), "--vary", f"{DEADLINE}=10,20,30", *QUICK
    evaluated[1][20] = error
    failed = cli(*command)
    assert failed.exit_code == 1 and "failed: wake-on-arrival, deadline_ms 20" in failed.stdout
    rows = table(tmp_path / "out/results.csv")
    assert [(r["status"], bool(r["error"])) for r in rows][1:] == [
        ("failed", True),
        ("done", False),
    ]
    assert cli(*command).exit_code == 0 and evaluated[0] == [10, 20, 30, 20]


def test_results_of_other_input_are_never_reused_or_replaced(cli, examples, write, tmp_path):
    shutil.copytree(examples, tmp_path / "in")
    short = "--set", "simulation.duration_s=1", "--seeds", "0,1", *QUICK
    assert cli("sweep", "in/phone-traces.yaml", *short).exit_code == 0
    (tmp_path / "in").rename(tmp_path / "moved")
    assert "2 runs already finished" in cli("sweep", "moved/phone-traces.yaml", *short).stderr
    before = (tmp_path / "out/results.csv").read_bytes()
    trace = next(iter(greenctl.load("moved/phone-traces.yaml").ue_types.values())).traffic.file
    trace.write_text("\n".join(trace.read_text().splitlines()[:-1]))
    refused = cli("sweep", "moved/phone-traces.yaml", *short)
    assert refused.exit_code == 1 and "nothing is replaced" in refused.stderr
    assert (tmp_path / "out/results.csv").read_bytes() == before
    write("mine/notes.txt", "")
    assert "in use" in cli("sweep", "moved/phone-traces.yaml", *short[:-1], "mine").stderr


def test_one_command_gives_a_front(result, examples):
    sweep = result("sweep", examples / "nr-dual-connectivity.yaml", "--pareto", "--jobs", 1)
    front = [row for row in sweep["rows"] if row["pareto"]]
    power_w = [row["energy"]["mean_power_w"] for row in front]
    shortfall_pct = [row["qos"]["shortfall_pct"] for row in front]
    assert len(front) > 3 and sweep["against"] == "qos.shortfall_pct"
    assert power_w == sorted(power_w, reverse=True) and shortfall_pct == sorted(shortfall_pct)


def test_a_packet_front_scales_each_deadline_and_leaves_out_misses(short):
    traffic = "{model: ftp3, size_bytes: 100, mean_interarrival_ms: 50}"
    second = f"ue_types:\n  b: {{traffic: {traffic}, deadline_ms: 4}}\n"
    path = short(second + "ue_groups: {users: {mix: {downloader: 0.6, b: 0.4}}}")
    sweep = greenctl.sweep(path, pareto=True, policy="no-sleep", jobs=1)
    assert sweep.paths == ["deadline_factor"]
    assert not sweep.rows[0].met and not sweep.rows[0].pareto and sweep.rows[-1].pareto


def test_names_stay_text_in_the_terminal_and_the_table(cli, short, tmp_path):
    path = short('variants: {"=1+1 [red]\\e[2J/../x": {policy: no-sleep}}')
    done = cli("sweep", path, "--seeds", 1, "--out", "out")
    assert "=1+1 [red]\\x1b[2J" in done.stdout
    assert table(tmp_path / "out/results.csv")[0]["variant"].startswith("'=1+1")
