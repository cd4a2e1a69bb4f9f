"""Start-up, validation of many and of large files, and refusal of oversized input."""

import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.measure import (
    EXAMPLES,
    Result,
    best_seconds,
    command_cost,
    compile_package,
    python_cost,
)
from greenctl.runs.validation import validate_file

LIBRARIES = "import typer, ruamel.yaml; from pydantic import BaseModel; import rich.console"
THREE_CELL = EXAMPLES / "three-cell.yaml"
REPEATS = 5


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return [
            *_start_up(),
            _many_files(Path(folder)),
            *_large(Path(folder)),
            _refusal(Path(folder)),
        ]


def _start_up() -> list[Result]:
    compile_package()
    starts = [
        ("-c", LIBRARIES),
        ("-c", "import typer, pydantic, ruamel.yaml, rich"),
        ("-m", "greenctl", "validate", THREE_CELL),
    ]
    # In turns, so that a slow spell of the machine falls on all three.
    turns = [[python_cost(*start).seconds for start in starts] for _ in range(3 * REPEATS)]
    libraries, bare, validate = map(min, zip(*turns, strict=True))
    version = command_cost("--version", repeats=REPEATS).seconds
    return [
        Result("validate three-cell", validate, "s"),
        Result("validate over importing its libraries", validate / libraries, "x", at_most=2),
        Result(
            "validate over importing only those libraries' lazy top levels", validate / bare, "x"
        ),
        Result("--version", version, "s"),
    ]


def _many_files(folder: Path) -> Result:
    text = THREE_CELL.read_text(encoding="utf-8")
    texts = [text.replace("idle_w: 2.3", f"idle_w: {2 + n / 1000}") for n in range(200)]
    (folder / "many").mkdir()
    for number, each in enumerate(texts):
        (folder / "many" / f"{number}.yaml").write_text(each, encoding="utf-8")
    one = command_cost("validate", THREE_CELL, repeats=REPEATS).seconds
    parsing = best_seconds(lambda: [YAML(typ="safe").load(each) for each in texts])
    many = command_cost("validate", folder / "many", repeats=3).seconds
    name = "validate 200 files over 5 x one file plus parsing"
    return Result(name, many / (5 * one + parsing), "x", at_most=1)


def large_scenario(cells: int) -> str:
    """Return three-cell.yaml with this many more cells, each on its own site with one user."""
    places = [(300 + 80 * (n % 100), 80 * (n // 100)) for n in range(cells)]
    lines = [f"extends: '{THREE_CELL}'", "sites:"]
    lines += [f"  s{n}: {{x_m: {x}, y_m: {y}}}" for n, (x, y) in enumerate(places)]
    lines += ["cells:"]
    lines += [f"  c{n}: {{site: s{n}, band: access, radio: small-cell}}" for n in range(cells)]
    lines += ["ue_groups:", "  users:", "    positions_m:"]
    lines += [f"      - [{x + 10}, {y + 10}]" for x, y in places]
    return "\n".join(lines)


def _large(folder: Path) -> list[Result]:
    seconds, start_up = {}, command_cost("validate", THREE_CELL, repeats=REPEATS).seconds
    for cells in (1_000, 10_000):
        path = folder / f"{cells}.yaml"
        path.write_text(large_scenario(cells), encoding="utf-8")
        seconds[cells] = command_cost("validate", path, repeats=REPEATS).seconds - start_up
    growth = seconds[10_000] / seconds[1_000] / 10
    return [
        Result("validate 10,000 cells and users, after start-up", seconds[10_000], "s"),
        Result("time per cell at 10,000 cells over that at 1,000", growth, "x", at_most=1.5),
    ]


def _refusal(folder: Path) -> Result:
    base = f"extends: '{THREE_CELL}'\n"
    aliases = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 20))
    oversized = [
        "#" * 30_000_000,
        "name: " + "[" * 1_000_000,
        "\n".join(["a0: &a0 [x, x]", *aliases]),
        "extends: oversized.yaml",
        large_scenario(100_001),
        base + "layout: {hex: {rings: 1e6, isd_m: 500}, cell: {band: access, radio: small-cell}}",
        base + "ue_groups: {crowd: {count: 1e9, mix: {downloader: 1}}}",
        base + "ris: {wall: {x_m: 0, y_m: 0, elements: 1e9}}",
        base + "simulation: {duration_s: 1e12}",
    ]
    path, seconds = folder / "oversized.yaml", []
    for text in oversized:
        path.write_text(text, encoding="utf-8")
        assert not validate_file(path).valid
        seconds.append(best_seconds(lambda: validate_file(path)))
    return Result(
        "slowest refusal of input past a limit, after start-up", max(seconds), "s", at_most=0.5
    )
