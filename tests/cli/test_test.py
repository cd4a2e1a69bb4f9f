"""`greenctl test`."""

import json
from xml.etree import ElementTree

import pytest

ONE_JOB = ("--jobs", 1)
TESTS = """\
tests:
  saves: {policy: exact, expect: {energy.saving_pct: {min: 40}, qos.met: {equals: true}}}
  state: {policy: exact, expect: {cells.n258.state: {equals: L1S3}}}
  all-on: {policy: no-sleep, expect: {energy.mean_power_w: {about: 23, tolerance: 0.01}}}
"""
OVERLOAD = "set: {ue_groups.sector-1: {count: 4000, count_range: null}}"


@pytest.fixture
def verdicts(cli):
    """Runs the command, and returns its tests by name."""

    def run(*arguments, jobs=1):
        result = cli("test", *arguments, "--jobs", jobs, "--format", "json")
        printed = json.loads(result.stdout)
        assert result.exit_code == (0 if printed["ok"] else 1)
        return {test["name"]: test for test in printed["tests"]}

    return run


@pytest.mark.parametrize(
    ("expect", "says"),
    [
        ("energy.mean_power_w: {max: 20}", "is 23, expected at most 20 (3 above, or 15%)"),
        ("energy.mean_power_w: {min: 25}", "is 23, expected at least 25 (2 below, or 8%)"),
        ("energy.mean_power_w: {about: 20, rel_tolerance_pct: 10}", "expected 20 ± 2"),
        ("energy.mean_power_w: {about: 22, tolerance: 0.5}", "expected 22 ± 0.5"),
        ("seed: {equals: 1}", "is 0, expected 1"),
        ("qos.met: {equals: false}", "is true, expected false"),
        ("qos.met: {min: 1}", "not a number"),
        ("energy: {max: 1}", "is not one value"),
        ("cells.n259.state: {equals: L1S3}", "the report has no `cells.n259`"),
        ("energy.cost_per_year: {max: 1}", "the report has no `energy.cost_per_year`"),
    ],
)
def test_a_failure_gives_both_values_at_the_expectations_line(verdicts, quick, expect, says):
    path = quick(f"tests:\n  t:\n    policy: no-sleep\n    expect:\n      {expect}\n")
    test = verdicts(path)["t"]
    (failure,) = test["diagnostics"]
    assert (test["status"], failure["line"]) == ("failed", 6)
    assert says in failure["message"]


def test_missing_qos_fails_unless_it_is_expected(verdicts, quick):
    text = f"""\
tests:
  silent: {{policy: exact, {OVERLOAD}, expect: {{energy.saving_pct: {{min: 0}}}}}}
  stated: {{policy: exact, {OVERLOAD}, expect: {{qos.met: {{equals: false}}}}}}
"""
    tests = verdicts(quick(text))
    assert [found["code"] for found in tests["silent"]["diagnostics"]] == ["qos-missed"]
    assert tests["stated"]["status"] == "passed"


def test_selection(verdicts, quick):
    path = quick(TESTS)
    assert list(verdicts(path, "-k", "sa")) == ["saves"]
    assert list(verdicts(path, "-k", "s*", "--exclude", "state")) == ["saves"]
    shards = [list(verdicts(path, "--shard", f"{index}/4")) for index in (1, 2, 3, 4)]
    assert shards == [["saves"], ["state"], ["all-on"], []]


def test_finding_nothing_fails(cli, verdicts, quick):
    tested, untested = quick(TESTS), quick(name="untested.yaml")
    assert cli("test", untested).exit_code == 1
    assert cli("test", tested, "-k", "no-such-name").exit_code == 1
    assert cli("test", tested, "--shard", "0/2").exit_code == 2
    assert cli("test", ".", *ONE_JOB).exit_code == 0
    assert verdicts(".", "--require-tests")["(file)"]["diagnostics"][0]["code"] == "no-tests"


def test_an_invalid_file_fails_and_the_others_still_run(verdicts, quick):
    quick(TESTS)
    quick("qos: {max_shortfall_pct: lots}", name="broken.yaml")
    statuses = {name: test["status"] for name, test in verdicts(".").items()}
    assert statuses == {"(file)": "error", "saves": "passed", "state": "passed", "all-on": "passed"}


def test_a_saved_run_is_found_beside_the_file(cli, verdicts, quick):
    path = quick("tests: {t: {policy: runs/a, expect: {policy: {equals: exact}}}}", "in/net.yaml")
    assert "does not exist" in verdicts(path)["t"]["diagnostics"][0]["message"]
    assert cli("evaluate", path, "--policy", "exact", "--out", "in/runs/a").exit_code == 0
    assert verdicts(path)["t"]["status"] == "passed"


def test_workers_give_the_same_results_and_outlive_a_time_limit(verdicts, quick):
    slow = "algo: cart, set: {optimizers.cart.populations: 1e5}, timeout_s: 0.2"
    path = quick(
        TESTS.replace("tests:\n", f"tests:\n  slow: {{{slow}, expect: {{seed: {{min: 0}}}}}}\n")
    )
    in_workers, here = verdicts(path, jobs=2), verdicts(path, "--exclude", "slow")
    assert in_workers.pop("slow")["diagnostics"][0]["code"] == "time-limit"
    assert [test["measured"] for test in in_workers.values()] == [
        test["measured"] for test in here.values()
    ]


def test_junit_goes_to_a_file_beside_the_text(cli, quick, tmp_path):
    result = cli("test", quick(TESTS.replace("min: 40", "min: 50")), *ONE_JOB, "--junit", "a/b.xml")
    suite = ElementTree.parse(tmp_path / "a/b.xml").find("testsuite")
    assert result.stdout.endswith("2 passed, 1 failed\n")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "expected at least 50" in suite.find("testcase[@name='saves']/failure").get("message")


def test_a_snapshot_catches_a_costlier_sleep_and_no_seed(cli, verdicts, three_cell):
    assert verdicts(three_cell, "--update")["(snapshot)"]["status"] == "recorded"
    for seed in (0, 17, 18):
        assert cli("test", three_cell, "--seed", seed, *ONE_JOB).exit_code == 0
    three_cell.write_text(three_cell.read_text().replace("power_w: 0.3,", "power_w: 0.39,"))
    for seed in (0, 17):
        tests = verdicts(three_cell, "--seed", seed)
        assert {test["status"] for test in tests.values()} == {"failed"}
        assert tests["(snapshot)"]["diagnostics"][0]["file"].endswith("three-cell.snapshot.yaml")


def test_a_snapshot_is_stable_and_its_damage_is_no_pass(cli, verdicts, quick, tmp_path):
    path, snapshot = quick(), tmp_path / "net.snapshot.yaml"
    cli("test", path, "--update", *ONE_JOB)
    recorded = snapshot.read_text()
    cli("test", path, "--update", *ONE_JOB)
    assert snapshot.read_text() == recorded
    assert verdicts(path, "--require-tests")["(snapshot)"]["status"] == "passed"
    assert verdicts(path, "--set", "radios.mmwave.muted_w=0.1")["(snapshot)"]["status"] == "failed"
    emptied = "version: 1\nseed: 0\nat_any_seed: "
    for damaged in (
        "",
        "[",
        emptied + "{}",
        emptied + "{exact: {}}",
        recorded.replace("about", "x"),
    ):
        snapshot.write_text(damaged)
        assert verdicts(path)["(snapshot)"]["status"] != "passed"
