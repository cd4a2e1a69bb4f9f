"""Refuses a scenario that is too large to run, before anything of that size is built."""

import re
import sys
from collections.abc import Iterator

from greenctl.scenario import limits
from greenctl.scenario.diagnostics import ScenarioError, at
from greenctl.scenario.models.learners import LearnerSettings
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.nodes import Position, Source
from greenctl.scenario.parts import cell_templates, packet_groups
from greenctl.support.problems import KeyPath, Problem

MOST_LAYERS = 1_024
MOST_SLEEP_STEP_MS = 600_000
MOST_HANDOVER_MS = 10_000
MOST_TRAINING_STEPS = 1_000_000_000
MOST_GRADIENT_STEPS = 2_000_000
LEARNER_LIMITS = {"minibatch": 1_000_000, "epochs": 1_000, "lookahead": 256, "replay_batches": 256}

_CELLS_BLOCK = re.compile(r"(?m)^cells:(?: *+(?:#.*)?\n)++(?P<indent> +)")
_TOP_LEVEL_KEY = re.compile(r"\n[^\s#]")
_MOST_DEFAULT_STEPS = 20_000_000


def check(scenario: Scenario) -> Iterator[Problem]:
    yield from _at_most(len(scenario.cells), limits.CELLS, ("cells",), "cells")
    yield from _users(scenario)
    for name, surface in scenario.ris.items():
        yield from _at_most(
            surface.elements, limits.ELEMENTS, ("ris", name, "elements"), "elements"
        )
    for path, cell in cell_templates(scenario).items():
        yield from _at_most(cell.layers, MOST_LAYERS, (*path, "layers"), "layers")
    yield from _slots(scenario)
    yield from _waits(scenario)
    for name in ("ppo", "dqn"):
        yield from _training(getattr(scenario.optimizers, name), ("optimizers", name))


def check_text(source: Source) -> None:
    """Raise ScenarioError for too many listed cells, without the seconds that parsing takes."""
    block = _CELLS_BLOCK.search(source.text) if source.text.count("\n") > limits.CELLS else None
    if block is not None:
        end = _TOP_LEVEL_KEY.search(source.text, block.end())
        entry = re.compile(rf"(?m)^{block['indent']}[^\s#]")
        count = len(entry.findall(source.text, block.start(), end.start() if end else sys.maxsize))
        position = Position(source, source.text.count("\n", 0, block.start()), length=len("cells"))
        for problem in _at_most(count, limits.CELLS, ("cells",), "cells"):
            raise ScenarioError(at(position, problem))


def _at_most(count: float, limit: int, path: KeyPath, things: str) -> Iterator[Problem]:
    if count > limit:
        yield Problem("limit", path, f"{count:,.0f} {things} are more than the limit of {limit:,}")


def _users(scenario: Scenario) -> Iterator[Problem]:
    packet_users: dict[KeyPath, int] = {
        ("ue_groups", name, "count"): group.size for name, group in packet_groups(scenario).items()
    }
    users: dict[KeyPath, int] = {}
    for name, group in scenario.ue_groups.items():
        if group.count_range and group.count_range.max > group.size:
            users["ue_groups", name, "count_range", "max"] = group.count_range.max
        else:
            users["ue_groups", name, "count"] = group.size
    for counts, limit, things in (
        (packet_users, limits.PACKET_USERS, "users with packet traffic"),
        (users, limits.RRC_USERS, "users"),
    ):
        if sum(counts.values()) > limit:
            largest = max(counts, key=counts.__getitem__)
            yield from _at_most(sum(counts.values()), limit, largest, things)
            return


def _waits(scenario: Scenario) -> Iterator[Problem]:
    path: KeyPath = ("handover", "interruption_ms")
    yield from _at_most(scenario.handover.interruption_ms, MOST_HANDOVER_MS, path, "ms")
    for radio_name, radio in scenario.radios.items():
        for name, level in radio.sleep.items():
            for key in ("transition_ms", "hold_ms"):
                path = ("radios", radio_name, "sleep", name, key)
                yield from _at_most(getattr(level, key), MOST_SLEEP_STEP_MS, path, "ms")


def _training(settings: LearnerSettings, path: KeyPath) -> Iterator[Problem]:
    stated = settings.model_dump()
    problems = list(_at_most(settings.steps or 0, MOST_TRAINING_STEPS, (*path, "steps"), "steps"))
    for key, limit in LEARNER_LIMITS.items():
        if stated.get(key, 0) > limit:
            message = f"`{key}` is {stated[key]:,}, and the limit is {limit:,}"
            problems.append(Problem("limit", (*path, key), message))
    updates = (settings.steps or _MOST_DEFAULT_STEPS) * stated.get("epochs", 1) / settings.minibatch
    things = "gradient steps (`steps` x `epochs` / `minibatch`)"
    yield from problems or _at_most(updates, MOST_GRADIENT_STEPS, path, things)


def _slots(scenario: Scenario) -> Iterator[Problem]:
    run = scenario.simulation
    path = ("simulation", "replications")
    yield from _at_most(run.replications, limits.REPLICATIONS, path, "replications")
    spans_ms: dict[KeyPath, float] = {
        ("simulation", "duration_s"): 1000 * (run.duration_s or 0),
        ("simulation", "warmup_s"): 1000 * (run.warmup_s or 0),
    }
    if run.warmup_s is None:
        deadlines = {name: kind.allowed_delay_ms or 0 for name, kind in scenario.ue_types.items()}
        if deadlines:
            longest = max(deadlines, key=deadlines.__getitem__)
            spans_ms["ue_types", longest, "deadline_ms"] = 10 * deadlines[longest]
    slots = min(run.replications, limits.REPLICATIONS) * sum(spans_ms.values()) / run.slot_ms
    cause = max(spans_ms, key=spans_ms.__getitem__)
    if slots * run.slot_ms <= limits.SLOTS:
        cause = ("simulation", "slot_ms")
    yield from _at_most(slots, limits.SLOTS, cause, "simulated slots")
