import pytest

from greenctl.studies.packet.day import coverage, networks, planner


@pytest.fixture(autouse=True, scope="package")
def _small_samples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coverage, "LEAST_PLACES", 6000)
        patch.setattr(planner, "LEAST_PLACES", 300)
        patch.setattr(networks, "LEAST_PACKETS", 2000)
        patch.setattr(networks, "LATE_PACKETS", 20)
        yield
