"""What a sweep's settings and measures are called, in text and in figures."""

from collections.abc import Sequence

from greenctl.runs.sweeps.report import Row, Setting, Sweep, Value
from greenctl.scenario.changes import split_path
from greenctl.studies import STUDIES


def value_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def short_paths(paths: Sequence[str]) -> dict[str, str]:
    """Return the shortest ending of each path that tells it from the others."""
    keys = {path: split_path(path) or (path,) for path in paths}

    def ending(own: tuple[str, ...]) -> str:
        endings = (own[-size:] for size in range(1, len(own)))
        apart = (e for e in endings if sum(k[-len(e) :] == e for k in keys.values()) == 1)
        return ".".join(next((e for e in apart if not e[0].isdigit()), own))

    return {path: ending(own) for path, own in keys.items()}


def label(setting: Setting, paths: Sequence[str] | None = None, named: bool = True) -> str:
    """Return a setting's name, and its values at some paths: by default all."""
    short = short_paths(list(setting.values))
    values = (
        f"{short[p]} {value_text(setting.values[p])}" for p in short if paths is None or p in paths
    )
    return ", ".join([setting.name] * named + list(values))


def baseline_of(row: Row) -> str:
    """Return the policy that a row's own `energy.saving_pct` is against."""
    return STUDIES[row.study].baseline


def shares_no_sleep(sweep: Sweep) -> bool:
    """Tell whether rivals' own savings can be compared. A variant's `set` changes its no-sleep."""
    baselines = {(row.place, row.at("energy.no_sleep_power_w")) for row in sweep.rows}
    return len(baselines) == len({row.place for row in sweep.rows})
