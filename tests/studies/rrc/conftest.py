import pytest

import greenctl


@pytest.fixture(scope="session")
def testbed(examples):
    return examples / "nr-dual-connectivity.yaml"


@pytest.fixture(scope="session")
def users():
    """Turns the counts of the testbed's four groups into changes."""
    groups = ("sector-1", "sector-2", "sector-3", "hotspot")
    return lambda *counts: {f"ue_groups.{g}.count": n for g, n in zip(groups, counts, strict=True)}


@pytest.fixture(scope="session")
def trained(testbed, tmp_path_factory):
    """The folder and the report of default CART on the testbed."""
    folder = tmp_path_factory.mktemp("cart") / "run"
    return folder, greenctl.optimize(testbed, "cart", out=folder)
