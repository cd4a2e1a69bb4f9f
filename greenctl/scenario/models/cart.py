"""Settings of CART."""

from greenctl.scenario.models.base import Section


class CartSettings(Section):
    """Settings of CART, which learns the state to leave on."""
