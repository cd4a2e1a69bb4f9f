"""The first release, unpacked from git history, so that it can be timed in the same run."""

import compileall
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import EXAMPLES, Cost, python_cost

RELEASE = "735e431"
_FOLDER = TemporaryDirectory(prefix="greenctl-release-")


@cache
def release_tree() -> Path:
    """Return a folder with the release's `greenctl/` and `examples/`."""
    command = ["git", "archive", RELEASE, "greenctl", "examples"]
    archive = subprocess.run(command, cwd=EXAMPLES.parent, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", _FOLDER.name], input=archive.stdout, check=True)
    compileall.compile_dir(_FOLDER.name, quiet=1)
    return Path(_FOLDER.name)


def release_cost(*arguments: object, repeats: int = 1) -> Cost:
    """Run Python in a new process in which `import greenctl` finds the release."""
    env = {"PYTHONPATH": str(release_tree()), "PYTHONSAFEPATH": "1"}
    return python_cost(*arguments, repeats=repeats, env=env)
