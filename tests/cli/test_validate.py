import json


def test_it_names_the_optimizers_of_each_example(cli, examples):
    result = cli("validate", examples, "--format", "json")
    files = {file["scenario"]: file["optimizers"] for file in json.loads(result.stdout)["files"]}
    assert result.exit_code == 0
    assert files["three-cell"] == ["ppo", "dqn"]
    assert files["three-cell-ris"] == ["ppo", "dqn", "dccn"]
    assert files["nr-dual-connectivity"] == ["cart"]


def test_the_reference_scenarios_are_valid(cli, shared):
    result = cli("validate", shared / "scenarios")
    assert result.exit_code == 0, result.stdout


def test_a_diagnostic_shows_the_line_the_place_and_the_hint(cli, quick):
    quick("qos: {max_shortfal_pct: 1}")
    result = cli("validate", "net.yaml")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "net.yaml:2:7: error[unknown-key]: unknown key `max_shortfal_pct`",
        "    2 | qos: {max_shortfal_pct: 1}",
        "      |       ^^^^^^^^^^^^^^^^",
        "      = hint: did you mean `max_shortfall_pct`?",
        "net.yaml: invalid, 1 error",
    ]


def test_a_search_skips_runs_snapshots_hidden_and_excluded_files(cli, quick, write):
    quick(name="süd [a]/net.YML")
    assert cli("evaluate", quick(), "--policy", "exact", "--out", "saved").exit_code == 0
    for name in (".github/ci.yml", "net.snapshot.yaml", "._net.yaml", "old/a.yaml", "saved/b.yaml"):
        write(name, "not: a scenario")
    result = cli("validate", ".", "net.yaml", "--exclude", "old/", "--format", "json")
    assert [file["file"] for file in json.loads(result.stdout)["files"]] == [
        "net.yaml",
        "süd [a]/net.YML",
    ]


def test_a_bases_mistake_is_shown_once(cli, quick, write):
    quick("qos: {max_shortfall_pct: -1}")
    write("heir.yaml", "extends: net.yaml")
    output = cli("validate", ".").stdout
    assert output.count("error[") == 1
    assert "2 files: 0 valid, 2 invalid" in output


def test_exit_statuses(cli, three_cell, tmp_path):
    (tmp_path / "empty").mkdir()
    assert cli("validate", three_cell).exit_code == 0
    assert cli("validate", three_cell, "--strict").exit_code == 1
    assert cli("validate", "empty").exit_code == 1
    assert cli("validate", "missing.yaml", three_cell).exit_code == 1
    assert cli("validate", three_cell, "--set", "no-value").exit_code == 2
    assert cli("validate", three_cell, "--format", "xml").exit_code == 2
    assert "Did you mean 'validate'?" in cli("valdate").stderr


def test_a_bad_channel_hides_no_dangling_name(cli, examples):
    changes = ["channel.model=powerlaw", "cells.bs1.band=acess"]
    result = cli("validate", examples / "three-cell.yaml", *(f"--set={one}" for one in changes))
    assert "unknown-choice" in result.output
    assert "did you mean `access`?" in result.output


def test_a_key_in_another_unit_gets_its_value_converted(cli, examples, write):
    text = (examples / "three-cell.yaml").read_text(encoding="utf-8")
    typed = text.replace("transition_ms: 0.071", "transition_us: 71")
    assert "write `transition_ms: 0.071`" in cli("validate", write("net.yaml", typed)).output
