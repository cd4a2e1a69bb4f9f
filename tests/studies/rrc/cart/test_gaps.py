"""Trees of a network with one group, on counts that they never saw."""

import pytest

import greenctl

GROUPS = ("sector-1", "sector-2", "sector-3", "hotspot")


@pytest.mark.parametrize("kept", ["sector-1", "sector-2"])
@pytest.mark.parametrize("seed", range(3))
def test_held_out_counts_get_their_own_state_and_never_a_lower_one(testbed, kept, seed):
    changes = {f"ue_groups.{group}.bearers": None for group in GROUPS if group != kept}
    changes |= {"optimizers.cart.populations": 5000}
    training = greenctl.optimize(testbed, "cart", set=changes, seed=seed).training
    loaded = [cell for cell in training.cells.values() if cell.depth]
    assert len(loaded) == 2
    assert sum(cell.accuracy_pct for cell in loaded) / 2 >= 99.5
    assert training.under_provisioned_pct == 0
