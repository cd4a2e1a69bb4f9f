"""Input past a stated limit is refused before it costs anything."""

import tracemalloc

import pytest

from greenctl.scenario import limits

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20)
)
MERGE_BOMB = "m0: &m0 {k: 1}\n" + "".join(
    f"m{n}: &m{n} {{a: *m{n - 1}, <<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 30)
)
DEEP_BY_ALIASES = "d0: &d0 [x]\n" + "".join(f"d{n}: &d{n} [*d{n - 1}]\n" for n in range(1, 500))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name: " + "[" * 100_000, "nested deeper"),
        (DEEP_BY_ALIASES, "nested deeper"),
        (ALIAS_BOMB, "aliases repeat"),
        (MERGE_BOMB, "aliases repeat"),
        ("ue_groups: {g: {count: 1e9, positions_m: null}}", "users with packet traffic"),
        ("ris: {f: {x_m: 0, y_m: 0, elements: 1e9}}", "elements"),
        ("simulation: {duration_s: 1e12}", "simulated slots"),
        ("simulation: {duration_s: 100, slot_ms: 1e-9}", "simulated slots"),
        ("simulation: {replications: 1e9}", "replications"),
        ("layout: {hex: {rings: 1e6, isd_m: 500}, cell: {band: b, radio: r}}", ""),
    ],
    ids=lambda value: value[:20],
)
def test_too_much_is_refused_in_little_memory(derived, only, text, says):
    path = derived(text)
    tracemalloc.start()
    try:
        found = only(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert found.code in ("limit", "out-of-range")
    assert says in found.message
    assert peak < 30e6


def test_too_many_listed_cells_are_refused_before_parsing(derived, only):
    cells = "".join(f"  c{n}:\n    band: b\n" for n in range(limits.CELLS + 1))
    found = only(derived(f"cells:  # all\n\n{cells}qos:\n  not: [yaml"))
    assert (found.line, found.message) == (2, "100,001 cells are more than the limit of 100,000")


def test_a_large_file_is_not_parsed(tmp_path, only):
    with (tmp_path / "large.yaml").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "larger than the limit" in only(tmp_path / "large.yaml").message


def test_a_long_chain_of_bases_is_refused(write, only):
    for number in range(limits.EXTENDED_FILES + 5):
        last = write(f"{number}.yaml", f"extends: {number - 1}.yaml")
    assert only(last).code == "limit"


def test_bases_that_repeat_each_other_are_read_once(write, small, found):
    write("0.yaml", small)
    for number in range(1, 50):
        last = write(f"{number}.yaml", f"extends: [{number - 1}.yaml, {number - 1}.yaml]")
    assert found(last) == []


def test_an_anchor_cannot_hold_itself(derived, only):
    assert only(derived("sites: &all {a: *all}")).code == "syntax"


def test_thousands_of_mistakes_give_a_bounded_report(derived, found):
    cells = "".join(f"  c{n}: {{site: s, band: b, radio: gone{n}}}\n" for n in range(2000))
    assert len(found(derived(f"cells:\n{cells}"))) == limits.DIAGNOSTICS
