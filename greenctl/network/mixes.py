"""Whole users from a mix of shares."""

from collections.abc import Mapping
from fractions import Fraction


def split_users(count: int, mix: Mapping[str, float]) -> dict[str, int]:
    """Split `count` users by largest remainder, ties to the earlier type."""
    # Shares count as the decimals that were typed, so that rounding never decides a tie.
    shares = {name: Fraction(str(share)) for name, share in mix.items()}
    total = sum(shares.values())
    exact = {name: count * share / total for name, share in shares.items()}
    users = {name: int(quota) for name, quota in exact.items()}
    by_remainder = sorted(exact, key=lambda name: users[name] - exact[name])
    for name in by_remainder[: count - sum(users.values())]:
        users[name] += 1
    return users
