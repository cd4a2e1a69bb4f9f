"""The package as a user gets it."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import greenctl

ROOT = Path(__file__).parents[2]
HEAVY = {"numba", "scipy", "polars", "torch", "sklearn", "matplotlib", "gymnasium", "joblib"}


def python(*arguments, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


def imported_by(*arguments):
    log = python("-X", "importtime", "-m", "greenctl", *arguments).stderr
    return set(re.findall(r"(?m)^import time:.*\| +(\w+)", log))


def test_the_wheel_runs_from_another_folder_and_is_never_written_to(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site, work = tmp_path / "site", tmp_path / "work"
    zipfile.ZipFile(wheel).extractall(site)
    work.mkdir()
    installed = sorted(site.rglob("*"))
    settings = {"cwd": work, "PYTHONPATH": site, "PYTHONDONTWRITEBYTECODE": 1}
    assert str(site) in python("-c", "import greenctl; print(greenctl)", **settings).stdout
    python("-m", "greenctl", "init", "phone-traces", **settings)
    python("-m", "greenctl", "init", "nr-dual-connectivity", **settings)
    python("-m", "greenctl", "test", "nr-dual-connectivity.yaml", **settings)
    assert "3 valid" in python("-m", "greenctl", "validate", ".", **settings).stdout
    assert (site / "greenctl/py.typed").exists()
    assert sorted(site.rglob("*")) == installed


def test_every_imported_library_is_declared_and_pinned():
    def normal(name):
        return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name).group()).lower()

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    optional = extras["cluster"] + extras["pettingzoo"] + extras["sb3"]
    declared = {*map(normal, project["dependencies"] + optional)}
    modules = set()
    for path in (ROOT / "greenctl").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    providers = packages_distributions()
    libraries = modules - sys.stdlib_module_names - {"greenctl"}
    assert [name for name in libraries if not declared & {*map(normal, providers[name])}] == []
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert declared <= {normal(line) for line in pins if not line.startswith("#")}


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [(["--help"], set()), (["validate", ROOT / "examples/three-cell.yaml"], {"numpy"})],
)
def test_a_command_imports_only_what_it_uses(arguments, allowed):
    assert imported_by(*arguments) & (HEAVY | {"numpy"}) == allowed


def test_version(cli):
    assert cli("--version").stdout == f"greenctl {greenctl.__version__}\n"


@pytest.mark.parametrize(
    ("typed", "completed"),
    [("val", "validate"), ("evaluate a.yaml --policy wa", "wake-on-arrival")],
)
def test_shell_completion(typed, completed):
    words = {"COMP_WORDS": f"greenctl {typed}", "COMP_CWORD": len(typed.split())}
    done = python("-m", "greenctl", _GREENCTL_COMPLETE="complete_bash", **words)
    assert done.stdout.split() == [completed]


def test_output_is_utf_8_whatever_the_locale(examples):
    arguments = ["validate", examples / "nr-dual-connectivity.yaml", "--set", "name=süd 北"]
    done = python("-m", "greenctl", *arguments, "--format", "json", PYTHONIOENCODING="ascii")
    assert '"süd 北"' in done.stdout
