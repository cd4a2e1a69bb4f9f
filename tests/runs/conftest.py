import json

import pytest


@pytest.fixture
def short(examples, write):
    """Writes an example with a short simulation, and more keys."""

    def write_scenario(more="", example="three-cell", name="net.yaml"):
        base = json.dumps(str(examples / f"{example}.yaml"))
        return write(
            name, f"extends: {base}\nsimulation: {{duration_s: 2, replications: 4}}\n{more}"
        )

    return write_scenario


@pytest.fixture
def result(cli):
    """Runs a command that must succeed, and returns its JSON."""

    def run(*arguments):
        done = cli(*arguments, "--format", "json")
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    return run
