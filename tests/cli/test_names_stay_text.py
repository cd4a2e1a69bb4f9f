"""Users' names come out as typed in every format, and nothing obeys them."""

import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

NAMES = ["[dBm]", "[/red]", ":100:", "<b>", "=1+1", "%0A", "süd", "a,b::c", "&amp;", "`|`"]


def failing_test(name):
    stated = json.dumps(name)
    test = "{policy: exact, expect: {scenario: {equals: x}}}"
    return f"name: {stated}\ntests: {{{stated}: {test}}}"


@pytest.mark.parametrize("name", NAMES)
def test_a_name_comes_out_as_typed(cli, quick, name, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    path = quick(failing_test(name))
    out = {
        form: cli("test", path, "--jobs", 1, "--format", form).stdout
        for form in ("text", "json", "junit", "github")
    }
    message = f"scenario is {name}, expected x"
    assert message in out["text"]
    assert json.loads(out["json"])["tests"][0]["name"] == name
    case = ElementTree.fromstring(out["junit"].encode()).find("testsuite/testcase")
    assert (case.get("name"), case.find("failure").get("message")) == (name, message)
    (annotation,) = (line for line in out["github"].splitlines() if line.startswith("::"))
    _, properties, data = annotation.split("::", 2)
    assert unquote(properties.split(",")[-1]) == f"title={name}"
    assert unquote(data) == message
    escaped = name.replace("|", "\\|")
    assert f"` {escaped} `" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert name in cli("evaluate", path, "--policy", "exact").stdout


@pytest.mark.parametrize("form", ["text", "json", "junit", "github"])
def test_control_characters_are_spelled_out(cli, quick, form):
    path = quick(failing_test("a\x1b[2J\x9b\n::error::b\x00\u202e"))
    output = cli("test", path, "--jobs", 1, "--format", form).stdout
    assert not set(output) & set("\x1b\x9b\x00\u202e")
    assert "\n::error::" not in output
    if form == "junit":
        assert ElementTree.fromstring(output.encode()).get("failures") == "1"


def test_a_long_path_is_not_wrapped(cli, quick):
    path = quick("qos: 1", name=f"{'long folder ' * 15}x/net.yaml")
    assert f"{path}:2:6: error" in cli("validate", path).stdout


@pytest.mark.parametrize("name", ["::error::x", "  ::stop-commands::x", "a ##[error]x"])
def test_no_output_holds_a_command_for_a_ci_runner(cli, quick, name):
    path = quick(failing_test(name))
    results = [
        cli("show", path),
        cli("compare", path, "--fixed"),
        *(cli("evaluate", path, "--policy", "exact", "--format", f) for f in ("text", "json")),
        *(cli("test", path, "-j1", "--format", form) for form in ("text", "json", "junit")),
    ]
    lines = "\n".join(result.output for result in results).splitlines()
    assert [line for line in lines if line.lstrip().startswith("::") or "##[" in line] == []
    assert json.loads(results[3].stdout)["scenario"] == name
