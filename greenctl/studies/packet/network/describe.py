"""The packet study's compiled network, in the units that engineers read."""

import math

import numpy as np

from greenctl.radio.geometry import length
from greenctl.radio.layout import layout_notes
from greenctl.scenario.levels import in_relative_units
from greenctl.scenario.models.bands import Band
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.assumptions import assumed_figures
from greenctl.studies.packet.network.common_signals import round_trip
from greenctl.studies.packet.network.compile import Compilation, compile_in_steps
from greenctl.studies.packet.network.loads import Loads, estimate_loads
from greenctl.studies.packet.network.packet_network import CompiledRadio, OperatingPoint, UserType
from greenctl.studies.packet.network.user_types import compile_user_types
from greenctl.studies.packet.network.view import (
    CellView,
    ChannelView,
    DtxView,
    LevelView,
    LinkView,
    PacketView,
    PointView,
    RadioView,
    SurfaceView,
    TypeView,
    UserView,
    ZoomView,
)
from greenctl.support.arrays import Floats


def describe_packets(scenario: Scenario) -> PacketView:
    """Compile the packet study, and describe its coverage, link budgets and loads."""
    stated_types = compile_user_types(scenario)
    compiled = compile_in_steps(scenario, stated_types)
    network = compiled.network
    loads = estimate_loads(network)
    cell_counts = np.bincount(network.cells.radio, minlength=len(network.radios)).tolist()
    first_cells = np.unique(network.cells.radio, return_index=True)[1].tolist()
    bands = [scenario.bands[compiled.deployment.cells[cell].template.band] for cell in first_cells]
    user_counts = np.bincount(network.users.type).tolist()
    surfaces = {
        name: SurfaceView(x_m=ris.x_m, y_m=ris.y_m, elements=ris.elements, power_w=ris.power_w)
        for name, ris in scenario.ris.items()
        if scenario.control.ris
    }
    surfaces_w = sum(surface.power_w for surface in surfaces.values())
    return PacketView(
        full_load_power_w=math.fsum(network.cells.full_load_w) + surfaces_w,
        power_unit="relative" if in_relative_units(scenario) else "w",
        utilization_pct=100 * loads.busy.mean(),
        traffic_scale=scenario.load.utilization_pct
        and stated_types[0].mean_gap_s / network.user_types[0].mean_gap_s,
        assumptions=assumed_figures(scenario),
        site_list_notes=layout_notes(scenario),
        surfaces=surfaces,
        channel=_channel(compiled),
        radios=list(map(_radio, network.radios, bands, cell_counts)),
        ue_types={
            kind.name: _user_type(kind, count)
            for kind, count in zip(network.user_types, user_counts, strict=True)
        },
        cells=_cells(scenario, compiled, loads),
        users=_users(compiled, loads),
    )


def _db(ratio: Floats) -> list:
    return (10 * np.log10(np.maximum(ratio, np.finfo(float).tiny))).round(3).tolist()


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _channel(compiled: Compilation) -> ChannelView:
    deployment, rate = compiled.deployment, compiled.network.rate
    models = (cell.template.channel or deployment.channel.model for cell in deployment.cells)
    return ChannelView(
        models=list(dict.fromkeys(models)),
        fading="rayleigh" if rate.rayleigh else "none",
        interference=deployment.channel.interference,
        wrap_around=len(deployment.shifts_m) > 1,
        rate_attenuation=rate.attenuation,
        max_bits_per_hz=_known(rate.max_efficiency),
        min_sinr_db=10 * math.log10(rate.min_sinr) if rate.min_sinr else None,
    )


def _has_dtx(band: Band) -> bool:
    return "dtx" in band.model_fields_set


def _point(point: OperatingPoint) -> PointView:
    return PointView(
        active_w=point.active_w,
        antennas_pct=100 * point.antenna_share,
        tx_offset_db=10 * math.log10(point.power_share),
        bandwidth_pct=100 * point.bandwidth_share,
        signal_db=10 * math.log10(point.signal_ratio),
        interference_db=10 * math.log10(point.tx_ratio),
    )


def _radio(radio: CompiledRadio, band: Band, cells: int) -> RadioView:
    idle_w = radio.level_w[0] if radio.can_idle else radio.zooms[radio.nominal_zoom].active_w
    return RadioView(
        name=radio.name,
        cells=cells,
        idle_w=idle_w,
        ssb_period_ms=1000 * radio.ssb_period_s or None,
        ssb_ms=1000 * radio.ssb_s or None,
        ssb_w=radio.ssb.power_w if radio.ssb else None,
        access_delay_ms=1000 * radio.ssb_period_s / 2 or None,
        reference_signals=band.rat == "lte" and radio.ssb is not None,
        dtx=DtxView(cycle_ms=band.dtx.cycle_ms, on_ms=band.dtx.on_ms) if _has_dtx(band) else None,
        operating_points={point.name: _point(point) for point in radio.points},
        zoom={
            zoom.name: ZoomView(
                active_w=zoom.active_w,
                tx_offset_db=10 * math.log10(zoom.tx_ratio),
                radius_m=zoom.radius_m,
            )
            for zoom in radio.zooms
        },
        sleep={
            name: _level(radio, level, idle_w)
            for level, name in enumerate(radio.level_names)
            if level
        },
    )


def _level(radio: CompiledRadio, level: int, idle_w: float) -> LevelView:
    time_s, energy_j = round_trip(radio, level)
    saved_w = idle_w - radio.level_w[level]
    unpaid_j = max(energy_j - idle_w * time_s, 0)
    return LevelView(
        power_w=radio.level_w[level],
        round_trip_ms=1000 * time_s,
        round_trip_j=energy_j,
        break_even_ms=1000 * (time_s + unpaid_j / saved_w) if saved_w > 0 else None,
        fits_between_ssbs=time_s <= radio.ssb_period_s - radio.ssb_s
        if radio.ssb_period_s
        else None,
    )


def _user_type(kind: UserType, users: int) -> TypeView:
    return TypeView(
        users=users,
        deadline_ms=1000 * kind.deadline_s,
        mean_size_bytes=kind.size_bits / 8,
        mean_interarrival_ms=1000 * kind.mean_gap_s,
        offered_mbps=kind.size_bits / kind.mean_gap_s / 1e6,
        trace_packets=len(kind.trace.time_s) if kind.trace else None,
        trace_s=kind.trace.time_s[-1] if kind.trace else None,
    )


def _cells(scenario: Scenario, compiled: Compilation, loads: Loads) -> dict[str, CellView]:
    network, count = compiled.network, len(compiled.deployment.cells)
    users = np.bincount(loads.cell, minlength=count).tolist()
    candidates = np.bincount(network.links.cell[network.links.cell >= 0], minlength=count).tolist()
    offered_mbps = (np.bincount(loads.cell, loads.offered_bps, count) / 1e6).tolist()
    tx_dbm, noise_dbm = (
        _db(1000 * compiled.transmitters.tx_w),
        _db(1000 * compiled.transmitters.noise_w),
    )
    height_m, radio = compiled.deployment.antennas.height_m.tolist(), network.cells.radio.tolist()
    beam_gain_db = _db(compiled.transmitters.beam_gain)
    tilt_deg = compiled.deployment.antennas.tilt_deg.tolist()
    return {
        cell.name: CellView(
            site=cell.sector.site,
            x_m=cell.sector.x_m,
            y_m=cell.sector.y_m,
            azimuth_deg=cell.sector.azimuth_deg,
            height_m=_known(height_m[index]),
            tilt_deg=tilt_deg[index] if math.isfinite(height_m[index]) else None,
            band=cell.template.band,
            radio=radio[index],
            state=cell.template.state,
            layers=cell.template.layers,
            beam_gain_db=beam_gain_db[index],
            dtx_offset_ms=1000 * network.cells.dtx_offset_s[index]
            if _has_dtx(scenario.bands[cell.template.band])
            else None,
            tx_dbm=tx_dbm[index],
            noise_dbm=noise_dbm[index],
            users=users[index],
            candidate_users=candidates[index],
            offered_mbps=offered_mbps[index],
            capacity_mbps=offered_mbps[index] / load if load else None,
            load_pct=100 * load,
        )
        for index, (cell, load) in enumerate(
            zip(compiled.deployment.cells, loads.load.tolist(), strict=True)
        )
    }


def _users(compiled: Compilation, loads: Loads) -> dict[str, UserView]:
    network, links = compiled.network, compiled.network.links
    user, link = np.nonzero(links.cell >= 0)
    cell, snr, gain = links.cell[user, link], links.snr[user, link], links.path_gain[user, link]
    others = (links.interferer_snr.sum(axis=2) + links.distant_snr)[user, link]
    columns = {
        "cell": [network.cells.names[index] for index in cell],
        "distance_m": length(compiled.deployment.offsets_m(cell, network.users.position_m[user]))
        .round(2)
        .tolist(),
        "gain_db": _db(gain),
        "rx_dbm": _db(1000 * gain * compiled.transmitters.tx_w[cell]),
        "snr_db": _db(snr),
        "sinr_db": _db(snr / (1 + others)),
        "zoom": [
            network.radios[radio].zooms[zoom].name
            for radio, zoom in zip(
                network.cells.radio[cell], links.min_zoom[user, link], strict=True
            )
        ],
    }
    by_user: list[list[LinkView]] = [[] for _ in network.users.names]
    for index, *row in zip(user.tolist(), *columns.values(), strict=True):
        by_user[index].append(LinkView(**dict(zip(columns, row, strict=True))))
    rate_mbps = dict(zip(loads.user.tolist(), (loads.rate_bps / 1e6).tolist(), strict=True))
    position_m, indoor = network.users.position_m.round(2).tolist(), compiled.population.indoor
    return {
        name: UserView(
            type=network.user_types[network.users.type[index]].name,
            x_m=position_m[index][0],
            y_m=position_m[index][1],
            indoor=bool(indoor[index]),
            rate_mbps=rate_mbps.get(index),
            links=by_user[index],
        )
        for index, name in enumerate(network.users.names)
    }
