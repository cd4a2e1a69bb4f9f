"""The network in one period of a day: other traffic, cells that are off, states that are held."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cached_property

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.compile import compile_for_runs, restrict, surfaces_that_cover
from greenctl.studies.packet.network.links import links_from
from greenctl.studies.packet.network.load_balancing import balance_load
from greenctl.studies.packet.network.packet_network import Links, PacketNetwork, UserType
from greenctl.studies.packet.network.signals import ChannelGains, Signals
from greenctl.studies.packet.network.transmitters import (
    Transmitters,
    compile_transmitters,
    shut_down,
)
from greenctl.support.arrays import Flags, Floats, Ints

CELLS_KEPT = 48
"""Of each tier, for each user. With cells off, the interference of the weaker ones is left out."""


class PeriodNetworks:
    """Derives networks from one drop of users and one draw of the channel.

    Cells and users keep their indices in all of them. `user_types` are taken as they are, so that
    another drop can have the traffic that `load.utilization_pct` gave the first.
    """

    def __init__(self, scenario: Scenario, user_types: tuple[UserType, ...] | None = None) -> None:
        self.scenario = scenario
        self.compilation = compile_for_runs(scenario, user_types)

    def network(
        self,
        traffic_scale: float | Floats = 1.0,
        off: Flags | None = None,
        states: Mapping[int, str] | None = None,
    ) -> PacketNetwork:
        """Return the network with [U] arrival rates scaled, [C] cells off, and states by cell."""
        base, transmitters = self.compilation.unrestricted, self.compilation.transmitters
        scale = traffic_scale * base.users.traffic_scale
        if not states and (off is None or not off.any()):
            if (scale == 1).all():
                return self.compilation.network
            links = self.compilation.links_by_strength
        else:
            transmitters = self.transmitters(off, states)
            links = self._links(transmitters)
        network = replace(
            base,
            radios=transmitters.radios,
            cells=transmitters.cells,
            users=replace(base.users, traffic_scale=scale),
            links=links,
        )
        return restrict(balance_load(network, transmitters.bias), self.scenario.control)

    def transmitters(
        self, off: Flags | None = None, states: Mapping[int, str] | None = None
    ) -> Transmitters:
        """Return the cells' radios and link budgets, with [C] cells off and states by cell."""
        deployment, transmitters = self.compilation.deployment, self.compilation.transmitters
        if states:
            cells = list(deployment.cells)
            for index, state in states.items():
                held = cells[index].template.model_copy(update={"state": state})
                cells[index] = replace(cells[index], template=held)
            transmitters = compile_transmitters(
                self.scenario, replace(deployment, cells=tuple(cells))
            )
        return transmitters if off is None else shut_down(transmitters, off, self.off_w(off))

    def off_w(self, off: Flags) -> Floats:
        """Return [C] what each cell draws if off: `off_w` once its whole radio unit is."""
        unit, whole_w, muted_w = self.radio_units
        return np.where(np.bincount(unit, ~off)[unit] > ~off, muted_w, whole_w)

    @cached_property
    def radio_units(self) -> tuple[Ints, Floats, Floats]:
        """[C] each cell's unit, and what the cell draws off with all of that unit, and alone."""
        numbers: dict[object, int] = {}
        unit, whole_w, muted_w = [], [], []
        for index, cell in enumerate(self.compilation.deployment.cells):
            name, radio = cell.template.radio_unit, self.scenario.radios[cell.template.radio]
            # In a layout, every sector has its own unit of that name.
            key = index if name is None else (name, cell.path[0] == "layout" and cell.sector.name)
            unit.append(numbers.setdefault(key, len(numbers)))
            muted_w.append(radio.awake_w if radio.muted_w is None else radio.muted_w)
            whole_w.append(muted_w[-1] if radio.off_w is None else radio.off_w)
        return np.array(unit), np.array(whole_w, dtype=float), np.array(muted_w, dtype=float)

    @cached_property
    def _signals(self) -> list[list[Signals]]:
        compiled = self.compilation
        surfaces = surfaces_that_cover(self.scenario, compiled.population)
        gains = ChannelGains(compiled.deployment, compiled.transmitters, surfaces=surfaces)
        batches = gains.batches(compiled.population)
        return [[self._strongest(tier) for tier in tiers] for tiers in batches]

    def _strongest(self, signals: Signals) -> Signals:
        if signals.cell.shape[1] <= CELLS_KEPT:
            return signals
        received_w = signals.gain * self.compilation.transmitters.tx_w[signals.cell]
        kept = np.argpartition(-received_w, CELLS_KEPT, axis=1)[:, :CELLS_KEPT]
        arrays = (getattr(signals, field.name) for field in fields(Signals))
        return Signals(*(np.take_along_axis(array, kept, 1) for array in arrays))

    def _links(self, transmitters: Transmitters) -> Links:
        channel, rate = self.compilation.deployment.channel, self.compilation.network.rate
        return links_from(self._signals, transmitters, channel, rate)[0]
