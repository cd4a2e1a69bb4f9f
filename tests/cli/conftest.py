import shutil

import pytest


@pytest.fixture
def three_cell(examples, tmp_path):
    """A copy of the example in the test's folder, without its snapshot."""
    return shutil.copy(examples / "three-cell.yaml", tmp_path / "three-cell.yaml")


@pytest.fixture
def quick(examples, write):
    """Writes a scenario that evaluates in milliseconds, with some text from line 2 on."""
    base = examples / "nr-dual-connectivity.yaml"
    return lambda text="", name="net.yaml": write(name, f"extends: '{base}'\n{text}")
