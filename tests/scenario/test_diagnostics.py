"""Each mistake is reported where it is written, with the cause and the way out."""

import pytest

from greenctl.runs.validation import validate_file

TRAFFIC = "ue_types: {u: {traffic: {%s}}}"


@pytest.mark.parametrize(
    ("text", "code", "points_at", "says"),
    [
        ("radios: {r: {radus_m: 5}}", "unknown-key", "radus_m", "did you mean `radius_m`?"),
        ("radios: {r: {radius: 5}}", "unknown-key", "radius", "`radius_m`"),
        ("radios: {r: {radus_m: null}}", "unknown-key", "radus_m", "`radius_m`"),
        ("radios: {r: {idle_w: 2,5}}", "unknown-key", "5", "a comma ends a value"),
        ("radios: {r: {idle_w:2}}", "unknown-key", "idle_w:2", "a colon and a space"),
        ("radios: {new: {activ_w: 3}}", "unknown-key", "activ_w", "`active_w`"),
        ("radios: {r: {idle_w: true}}", "wrong-type", "true", "must be a number"),
        ("radios: {r: {idle_w: .nan}}", "wrong-type", ".nan", "must be a number"),
        ("radios: {r: {idle_w: inf}}", "wrong-type", "inf", "must be a number"),
        ("radios: {r: {idle_w: 1e999}}", "limit", "1e999", "too large"),
        ("radios: {r: {idle_w: -1}}", "out-of-range", "-1", "at least 0"),
        ("radios: {r: {idle_w: '2,5'}}", "wrong-type", "'2,5'", "write `idle_w: 2.5`"),
        ("radios: {r: {tx_w: 30 dBm}}", "wrong-type", "30 dBm", "write `tx_w: 1`"),
        ("ue_types: {u: {deadline_ms: 20 ms}}", "wrong-type", "20 ms", "`deadline_ms: 20`"),
        ("ue_types: {u: {deadline_ms: 0.1s}}", "wrong-type", "0.1s", "`deadline_ms: 100`"),
        (TRAFFIC % "size_bytes: 20 kB", "wrong-type", "20 kB", "`size_bytes: 20000`"),
        (TRAFFIC % "size_bytes: '1,500'", "wrong-type", "'1,500'", "1500` or `size_bytes: 1.500"),
        (TRAFFIC % "size_bytes: 1.5", "wrong-type", "1.5", "a whole number"),
        (TRAFFIC % "model: ftp", "unknown-choice", "ftp", "did you mean `ftp3`?"),
        ("qos: {max_late_pct: 0.1%}", "wrong-type", "0.1%", "`max_late_pct: 0.1`"),
        ("ue_groups: {g: {mix: {u: 100%}}}", "wrong-type", "100%", "`u: 1`"),
        ("ue_groups: {g: {mix: {u: 0.9}}}", "mix-sum", "mix", "sum to 0.9"),
        ("ue_groups: {g: {mix: {U: 0}}}", "unknown-name", "U", "did you mean `u`?"),
        ("ue_groups: {g: {positions_m: [[1]]}}", "missing-key", "[", "at least 2 items"),
        ("cells: {c: {radio: q}}", "unknown-name", "q", "not defined in `radios`"),
        ("cells: {d: {band: b, site: s}}", "missing-key", "d", "`d` needs `radio`"),
        ("cells: [c]", "wrong-type", "cells", "leave out the dashes"),
        ("cells: {C: null}", "removes-nothing", "C", "did you mean `c`?"),
        ("version: 2", "unknown-choice", "2", "a later greenctl"),
        ("abstract: maybe", "wrong-type", "maybe", "true or false"),
        ("name: [a]", "wrong-type", "name", "in quotes"),
        ("qos: {max_late_pct: 1, max_late_pct: 2}", "duplicate-key", "max_late_pct", "line 2"),
        (
            "qos: {<<: {}, max_late_pct: 1, max_late_pct: 2}",
            "duplicate-key",
            "max_late_pct",
            "line",
        ),
        ("qos: *limits", "syntax", "*limits", "names no anchor"),
        ("qos: !include other.yaml", "syntax", "!include other.yaml", "`extends`"),
        ("name: !!python/name:os.system", "syntax", "!!python/name:os.system", "no meaning"),
        ("qos: {max_late_pct: 1\ncontrol: {}", "syntax", "{", "closing bracket"),
        ('name: "C:\\data"', "syntax", "d", "Windows path"),
        ("<<<<<<< HEAD\nname: a", "syntax", "<", "merge conflict"),
        ("variants: {v: {policy: tunned}}", "bad-run", "tunned", "did you mean `tuned`?"),
        ("variants: {v: {algo: cart}}", "bad-run", "cart", "supports `ppo`, `dqn`"),
        ("variants: {v: {algo: ppo, policy: tuned}}", "bad-run", "v", "not both"),
        ("variants: {v: {algo: ppo, set: {qos.late: 1}}}", "unknown-key", "qos.late", "`late`"),
        ("variants: {v: {algo: ppo, set: {control.idle: 7}}}", "wrong-type", "7", "true or false"),
    ],
)
def test_a_mistake_is_named_at_its_place(derived, only, text, code, points_at, says):
    found = only(derived(text))
    start, end = found.span
    assert (found.code, found.line, found.source_line[start:end]) == (code, 2, points_at)
    assert found.column == start + 1
    assert says in str(found)


@pytest.mark.parametrize(
    ("expect", "code", "says"),
    [
        ("{}", "bad-expectation", "nothing is expected"),
        ("{energy.saving_pct: {}}", "bad-expectation", "give `min`"),
        ("{energy.saving_pct: {about: 1}}", "bad-expectation", "needs either"),
        ("{energy.saving_pct: {max: 1, tolerance: 1}}", "bad-expectation", "needs `about`"),
        ("{energy.saving_pct: {min: 2, max: 1}}", "bad-expectation", "nothing can pass"),
        ("{energy.savings_pct: {min: 2}}", "unknown-report-path", "did you mean `saving_pct`?"),
    ],
)
def test_an_expectation_must_make_sense(derived, only, expect, code, says):
    found = only(derived(f"tests: {{t: {{policy: tuned, expect: {expect}}}}}"))
    assert (found.code, found.line) == (code, 2)
    assert says in str(found)


def test_problems_of_every_kind_come_at_once_and_cause_no_others(derived, found):
    text = """\
radios:
  broken: {activ_w: 3}
cells:
  c: {site: nowhere, radio: broken}
ue_types:
  u: {deadline_ms: soon}
ue_groups:
  g: {mix: {u: 0.5}}
"""
    assert [(code, line) for code, line, _ in found(derived(text))] == [
        ("unknown-key", 3),
        ("unknown-name", 5),
        ("wrong-type", 7),
        ("mix-sum", 9),
    ]


def test_a_tab_for_indentation_is_named(write, small, only):
    found = only(write("net.yaml", small.replace("  b: ", "\tb: ")))
    assert (found.line, found.message) == (9, "YAML is not indented with tabs")


def test_an_anchor_used_twice_is_blamed_once(derived, found):
    assert found(derived("sites:\n  a: &a {x_m: 1, y_m: 1, z: 1}\n  b: *a\n")) == [
        ("unknown-key", 3, 26)
    ]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "not-a-scenario"),
        (b"# a comment\n", "not-a-scenario"),
        (b"time,load\n1,2\n", "not-a-scenario"),
        (b"services:\n  web: {image: nginx}\n", "not-a-scenario"),
        (b"name: empty\n", "no-study"),
        (b"name: a\n---\nname: b\n", "syntax"),
        (b"PK\x03\x04\x00\x81\x8d\xff", "encoding"),
    ],
)
def test_a_file_that_is_no_scenario_gets_one_error(write, only, content, code):
    assert only(write("other.yaml", content)).code == code


def test_a_missing_data_file_names_its_neighbour(derived, write, only):
    write("data/capture.csv", "time_s,size_bytes\n")
    found = only(
        derived("ue_types: {v: {traffic: {model: trace, file: data/captur.csv}, deadline_ms: 9}}")
    )
    assert (found.code, found.hint) == ("missing-file", "did you mean `capture.csv`?")


def test_a_very_long_line_is_shown_around_the_place(derived):
    points = "[1, 1], " * 2000
    path = derived(f"ue_groups: {{g: {{positions_m: [{points}[1, far]]}}}}")
    (found,) = validate_file(path).diagnostics
    assert found.column > 16_000
    assert len(found.source_line) <= 200
    assert found.source_line[slice(*found.span)] == "far"


def test_the_nearest_of_thousands_of_names_is_suggested(derived, only):
    sites = "".join(f"  site-{n}-roof: {{x_m: 0, y_m: 0}}\n" for n in range(2000))
    found = only(derived(f"cells: {{c: {{site: site-1777-rof}}}}\nsites:\n{sites}"))
    assert found.hint == "did you mean `site-1777-roof`?"
