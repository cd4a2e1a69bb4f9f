import pytest

from greenctl.runs.examples import examples


@pytest.mark.parametrize("name", examples())
def test_each_example_is_valid_where_it_is_written(cli, name, tmp_path):
    assert cli("init", name, "my study/net.yaml").exit_code == 0
    assert cli("validate", "my study").exit_code == 0
    binding = (tmp_path / "my study/net.yaml").read_text(encoding="utf-8").splitlines()[0]
    schema = binding.removeprefix("# yaml-language-server: $schema=")
    assert (tmp_path / "my study" / schema).read_text() == cli("schema").stdout


def test_a_lone_file_name_gets_the_default_example(cli, tmp_path):
    cli("init", "mine.yaml")
    assert "name: three-cell\n" in (tmp_path / "mine.yaml").read_text()


def test_nothing_of_the_users_is_replaced(cli, write):
    own = write("three-cell.yaml", "mine")
    assert cli("init").exit_code == 1
    assert "kept your three-cell.yaml" in cli("init", "three-cell-ris").stderr
    assert own.read_text() == "mine"


def test_an_example_cannot_take_its_bases_name(cli, tmp_path):
    assert cli("init", "three-cell-ris", "three-cell.yaml").exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_a_misspelt_example_is_named(cli):
    assert "did you mean `three-cell`?" in cli("init", "tree-cell").stderr
    assert "three-cell-ris" in cli("init", "--list").stdout


def test_a_draft_for_an_export_is_valid_and_replaces_nothing(cli, write, tmp_path):
    hours = [(day, hour) for day in range(1, 9) for hour in range(24)]
    rows = [f"2026-03-{d:02} {h:02}:00,{c},{10 + h}%" for d, h in hours for c in ("a", "b")]
    write("exports/march.csv", "\n".join(["Time,Cell,PRB load", *rows]))
    assert cli("init", "--from", "exports/march.csv", "study/net.yaml").exit_code == 0
    assert "optimizers: cart" in cli("validate", "study").stdout
    written = {path: path.read_bytes() for path in tmp_path.glob("study/*")}
    assert cli("init", "--from", "exports/march.csv", "study/net.yaml").exit_code == 1
    assert {path: path.read_bytes() for path in tmp_path.glob("study/*")} == written
