"""A scenario's surfaces under their controllers, as the packet study uses them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.network.packet_network import PacketNetwork, SurfacePools
from greenctl.studies.packet.ris.ascent import ascent_settings
from greenctl.studies.packet.ris.channel import SurfaceLinks
from greenctl.studies.packet.ris.controllers import Controller, best_settings, random_controller
from greenctl.studies.packet.ris.learned import PhaseNetwork, network_key, saved_key
from greenctl.studies.packet.ris.placement import Placement, place_surfaces
from greenctl.studies.packet.ris.pools import build_pools, draw_count
from greenctl.studies.packet.ris.quality import measure_controller
from greenctl.studies.packet.ris.report import RisReport, SurfaceMetrics
from greenctl.support.problems import InputError, KeyPath, Problem, ProblemsFound
from greenctl.support.progress import Progress, silent
from greenctl.support.weight_files import load_groups, store_groups
from greenctl.support.wording import listed, quoted

DCCN_FILE = "dccn.safetensors"

Split = Literal["training", "evaluation"]
_SURFACE_STREAMS = 0x52
_STREAMS = ("training", "evaluation", "dccn", "quality", "random")


@dataclass(frozen=True)
class SurfaceControl:
    """The surfaces, each with its controller chosen and, if it is DCCN, trained."""

    scenario: Scenario
    placement: Placement
    networks: Mapping[str, PhaseNetwork]
    """By the name of the surface. Alike surfaces share one."""
    training: tuple[float, int] | None = None
    """The seconds and gradient steps that DCCN took, if it was trained here."""
    _pools: dict[Split, SurfacePools] = field(default_factory=dict)

    @property
    def seed(self) -> int:
        return self.scenario.simulation.seed

    def bare_network(self, network: PacketNetwork) -> PacketNetwork:
        """Return the network as it is without surfaces, which may be all that covers some users."""
        if not any(group.blockage_db for group in self.scenario.ue_groups.values()):
            return network
        return compile_packet_network(self.scenario.model_copy(update={"ris": {}}))

    def attach(self, network: PacketNetwork, split: Split) -> PacketNetwork:
        """Return the network with its surfaces. Each split has channel draws of its own."""
        if split not in self._pools:
            rng = np.random.default_rng(_stream(self.seed, split))
            self._pools[split] = build_pools(self.placement, self._controllers(), rng)
        return replace(network, surfaces=self._pools[split])

    def report(
        self,
        surface_power_w: float,
        power_w: float,
        power_without_w: float | None,
        qos_met_without: bool | None,
    ) -> RisReport:
        """Measure the controllers on fresh channels, and set the two mean powers side by side."""
        surfaces = self.placement.surfaces
        seeds = _stream(self.seed, "quality").spawn(len(surfaces))
        draws = draw_count(surfaces)
        metrics = {
            links.name: measure_controller(links, controller, draws, seed)
            for links, controller, seed in zip(surfaces, self._controllers(), seeds, strict=True)
        }
        saving_w = None if power_without_w is None else power_without_w - power_w
        return RisReport(
            share_of_optimum=_mean_share(metrics, "share_of_optimum"),
            share_of_ascent=_mean_share(metrics, "share_of_ascent"),
            power_w=surface_power_w,
            power_without_w=power_without_w,
            qos_met_without=qos_met_without,
            net_saving_w=saving_w,
            pays_for_itself=None if saving_w is None else saving_w > 0,
            surfaces=metrics,
        )

    def without_learning(self) -> "SurfaceControl":
        """Return the same surfaces, with the best phases where DCCN steers here."""
        return SurfaceControl(self.scenario, self.placement, {})

    def files(self) -> dict[str, bytes]:
        """Return what a run folder needs to steer the surfaces again."""
        by_key = {
            network_key(links.surface, network.dense): network.weights
            for links in self.placement.surfaces
            if (network := self.networks.get(links.name))
        }
        return {DCCN_FILE: store_groups(by_key)} if by_key else {}

    def _controllers(self) -> list[Controller]:
        random = random_controller(np.random.default_rng(_stream(self.seed, "random")))
        fixed = {"random": random, "ascent": ascent_settings}
        return [
            self.networks.get(links.name) or fixed.get(links.controller, best_settings)
            for links in self.placement.surfaces
        ]


def prepare_surfaces(
    scenario: Scenario,
    network: PacketNetwork,
    algo: str | None,
    progress: Progress = silent,
    read_saved: Callable[[str], bytes] | None = None,
) -> SurfaceControl | None:
    """Choose the controllers for `algo`, and train DCCN or read it from a saved run.

    Return None if no surface is in use.
    """
    if not (scenario.ris and scenario.control.ris):
        if algo == "dccn":
            raise ProblemsFound(_nothing_to_steer(scenario))
        return None
    placement = place_surfaces(_with_controllers(scenario, algo, bool(read_saved)), network)
    learning = [s for s in placement.surfaces if s.controller == "dccn" and len(s.snr)]
    if not learning:
        if algo == "dccn":
            raise ProblemsFound(_nothing_to_steer(scenario))
        return SurfaceControl(scenario, placement, {})
    if read_saved:
        return SurfaceControl(scenario, placement, _fit_saved(learning, read_saved(DCCN_FILE)))
    start = time.perf_counter()
    networks = _train(scenario, learning, progress)
    steps = 2 * scenario.optimizers.dccn.steps * len(set(map(id, networks.values())))
    return SurfaceControl(scenario, placement, networks, (time.perf_counter() - start, steps))


def _stream(seed: int, name: str) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(_SURFACE_STREAMS, _STREAMS.index(name)))


def _with_controllers(scenario: Scenario, algo: str | None, has_saved_dccn: bool) -> Scenario:
    learners = {"ppo": scenario.optimizers.ppo, "dqn": scenario.optimizers.dqn}
    is_paper = algo in learners and learners[algo].preset == "paper"
    # A saved DCCN is part of its policy, also where a `--set` of that run had asked for it.
    is_asked_for = any(surface.controller == "dccn" for surface in scenario.ris.values())
    default = "dccn" if is_paper or (has_saved_dccn and not is_asked_for) else "best"
    surfaces = {
        name: surface.model_copy(
            update={"controller": "dccn" if algo == "dccn" else surface.controller or default}
        )
        for name, surface in scenario.ris.items()
    }
    return scenario.model_copy(update={"ris": surfaces})


def _nothing_to_steer(scenario: Scenario) -> Problem:
    path: KeyPath
    if not scenario.ris:
        path, cause, hint = (), "this scenario has none", "add one under `ris`"
    elif not scenario.control.ris:
        path, cause, hint = ("control", "ris"), "they are switched off", "set `control.ris: true`"
    else:
        path, cause, hint = ("ris",), "none of them reaches a link", "check `x_m` and `y_m`"
    return Problem("no-surface", path, f"DCCN steers surfaces, and {cause}", hint)


def _train(
    scenario: Scenario, surfaces: list[SurfaceLinks], progress: Progress
) -> dict[str, PhaseNetwork]:
    from greenctl.studies.packet.ris.dccn import train_dccn

    settings = scenario.optimizers.dccn
    rng = np.random.default_rng(_stream(scenario.simulation.seed, "dccn"))
    alike: dict[str, list[SurfaceLinks]] = {}
    for links in surfaces:
        alike.setdefault(network_key(links.surface, settings.preset == "paper"), []).append(links)
    networks: dict[str, PhaseNetwork] = {}
    for group in alike.values():
        trained = train_dccn(group, settings, rng, progress)
        networks |= dict.fromkeys((links.name for links in group), trained)
    return networks


def _fit_saved(surfaces: list[SurfaceLinks], content: bytes) -> dict[str, PhaseNetwork]:
    saved, networks = load_groups(content, DCCN_FILE), {}
    for links in surfaces:
        surface = links.surface
        if (key := saved_key(surface, saved)) is None:
            raise InputError(
                f"the saved DCCN does not fit {quoted(links.name)}, which has "
                f"{network_key(surface, True)}: it was trained for {listed(saved)}"
            )
        network = PhaseNetwork(saved[key])
        if not network.fits(surface.elements):
            raise InputError(f"{DCCN_FILE} is damaged: its weights are not those of a DCCN")
        networks[links.name] = network
    return networks


def _mean_share(metrics: Mapping[str, SurfaceMetrics], name: str) -> float | None:
    known = [surface for surface in metrics.values() if getattr(surface, name) is not None]
    shares, links = [getattr(s, name) for s in known], [s.links for s in known]
    return float(np.average(shares, weights=links)) if known else None
