"""The parallel environments beside mobile-env, with the same stations and as many users.

The work differs. A step of mobile-env moves every user, lets each user's agent connect or
disconnect, and shares out mean rates; it has no packets, fading, interference or energy. A step
here simulates ten slots of packets, queues, fading, interference and sleep for users who stand
still, and has an agent for each cell. Both get random actions and restart every 100 steps.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import gymnasium

import greenctl
from benchmarks.measure import Result

SIZES = ("small", "medium", "large")
EPISODE_STEPS, DECISION_MS, BATCH = 100, 10, 256
LEAST_SECONDS, REPEATS = 0.5, 3


def _like(peer: Any, folder: Path) -> greenctl.Scenario:
    sites = {f"s{n}": {"x_m": each.x, "y_m": each.y} for n, each in peer.stations.items()}
    document = {
        "radios": {
            "r": {
                "preset": "tr38864-cat1-set1",
                "active_w": 1100,
                "adapt": {"antennas_pct": [100, 50], "tx_offset_db": [0, -3]},
            }
        },
        "bands": {"n78": {"bandwidth_mhz": 100, "scs_khz": 30}},
        "channel": {"model": "umi"},
        "sites": sites,
        "cells": {name: {"site": name, "band": "n78", "radio": "r"} for name in sites},
        "ue_types": {
            "ftp": {
                "traffic": {"model": "ftp3", "size_bytes": 100_000, "mean_interarrival_ms": 100},
                "deadline_ms": 100,
            }
        },
        "ue_groups": {"users": {"count": len(peer.users), "mix": {"ftp": 1}}},
    }
    (folder / "like.yaml").write_text(json.dumps(document))
    return greenctl.load(folder / "like.yaml")


def _steps_per_s(env: Any, sample: Callable[[], Any]) -> float:
    """Return the best rate over whole episodes, by CPU time, with actions drawn beforehand."""
    env.reset(seed=0)
    actions, rates = cycle([sample() for _ in range(EPISODE_STEPS)]), []
    for _ in range(REPEATS):
        started, steps = time.process_time(), 0
        while (seconds := time.process_time() - started) < LEAST_SECONDS:
            env.reset()
            for _ in range(EPISODE_STEPS):
                env.step(next(actions))
            steps += EPISODE_STEPS
        rates.append(steps / seconds)
    return max(rates)


def _compare(size: str, folder: Path) -> Iterator[Result]:
    peers = [
        gymnasium.make(f"mobile_env:mobile-{size}-{kind}-v0").unwrapped
        for kind in ("ma", "central")
    ]
    theirs = max(_steps_per_s(peer, peer.action_space.sample) for peer in peers)
    scenario = _like(peers[0], folder)
    options = {"decision_ms": DECISION_MS, "episode_s": EPISODE_STEPS * DECISION_MS / 1e3}
    env = greenctl.make_parallel_env(scenario, **options)
    one = _steps_per_s(env, lambda: {cell: env.action_space(cell).sample() for cell in env.agents})
    envs = greenctl.make_parallel_vector_env(scenario, BATCH, **options)
    many = BATCH * _steps_per_s(envs, envs.action_space.sample)
    label = f"{len(scenario.cells)} cells, {scenario.ue_groups['users'].count} users"
    yield Result(f"{label}: mobile-env, the faster of its two forms", theirs, "steps/s")
    yield Result(f"{label}: one environment", one, "steps/s")
    yield Result(f"{label}: {BATCH} environments", many, "steps/s")
    yield Result(f"{label}: one environment against mobile-env", one / theirs, "x", at_least=10)
    yield Result(f"{label}: batched against mobile-env", many / theirs, "x", at_least=100)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            yield from _compare(size, Path(folder))
