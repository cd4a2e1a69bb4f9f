"""Packet captures in pcap and pcapng, as the table that Wireshark shows for them."""

import struct
from collections.abc import Iterator
from ipaddress import ip_address
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import dpkt
import polars as pl
from dpkt import pcap, pcapng

from greenctl.tables.errors import TableError
from greenctl.tables.layout import HEAD_ROWS, ROW, Header, Wanted, refuse_too_many
from greenctl.tables.table import Table

_COLUMNS = [
    "Time",
    "Length",
    "Source",
    "Destination",
    "Protocol",
    "Source port",
    "Destination port",
]
_FROM_HEADERS = 2
"""The columns before this place need no look into the packet."""
_LONGEST_RECORD_BYTES = 1 << 24
_BATCH_PACKETS = 200_000
_LINK_LAYERS = {
    0: dpkt.loopback.Loopback,
    1: dpkt.ethernet.Ethernet,
    108: dpkt.loopback.Loopback,
    113: dpkt.sll.SLL,
    276: dpkt.sll2.SLL2,
}
"""By LINKTYPE number. Captures on phones and tunnels start with the IP header instead."""
_RAW_IP = (12, 14, 101, 228, 229)
_PROTOCOLS = {1: "ICMP", 6: "TCP", 17: "UDP", 50: "ESP", 58: "ICMPv6", 132: "SCTP"}


class _Packet(NamedTuple):
    time_ns: int
    length: int
    """Bytes on the wire. A capture may have kept fewer, so dpkt's own readers do not serve."""
    link_type: int
    data: bytes


class _Stream:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._data, self._place = blocks, b"", 0

    def take(self, count: int) -> bytes:
        """Return the next bytes. Raises EOFError if there are too few."""
        if not 0 <= count <= _LONGEST_RECORD_BYTES:
            raise ValueError(count)
        while self._place + count > len(self._data):
            if not (block := next(self._blocks, b"")):
                raise EOFError
            self._data, self._place = self._data[self._place :] + block, 0
        self._place += count
        return self._data[self._place - count : self._place]


def read_capture(source: Path, blocks: Iterator[bytes], wanted: Wanted) -> Table:
    positions = Header(0, _COLUMNS, (0, 0)).positions(source, wanted)
    looks_inside = max(positions.values(), default=0) >= _FROM_HEADERS
    kinds = [pl.Int64] * _FROM_HEADERS + [pl.String] * (
        len(_COLUMNS) - _FROM_HEADERS
    ) * looks_inside
    schema = {str(place): kind for place, kind in enumerate(kinds)}
    packets = islice(_packets(_Stream(blocks)), HEAD_ROWS if wanted.sample else None)
    frames = [pl.DataFrame(schema=schema)]
    try:
        while rows := [
            (packet.time_ns, packet.length, *(_addresses(packet) if looks_inside else ()))
            for packet in islice(packets, _BATCH_PACKETS)
        ]:
            frames.append(pl.DataFrame(rows, schema, orient="row"))
            refuse_too_many(source, sum(map(len, frames)))
    except (dpkt.Error, struct.error, ValueError, LookupError, OverflowError) as error:
        raise TableError(f"{source} is a damaged capture", code="table-file") from error
    frame = pl.concat(frames)
    if frame.is_empty():
        raise TableError(f"{source} is a capture without packets", code="table-file")
    time_ns = frame["0"].to_numpy()
    frame = frame.with_columns(pl.Series("0", (time_ns - time_ns[0]) / 1e9))
    return Table(source, _COLUMNS, positions, frame.with_row_index(ROW, 1))


def _packets(stream: _Stream) -> Iterator[_Packet]:
    """Yield the whole packets: a capture that was stopped hard may end inside one."""
    try:
        magic = stream.take(4)
        yield from (_pcapng if magic == b"\n\r\r\n" else _pcap)(stream, magic)
    except EOFError:
        return


def _pcap(stream: _Stream, magic: bytes) -> Iterator[_Packet]:
    is_big_endian = magic.startswith(b"\xa1")
    header = (pcap.FileHdr if is_big_endian else pcap.LEFileHdr)(magic + stream.take(20))
    record_header = pcap.PktHdr if is_big_endian else pcap.LEPktHdr
    tick_ns = 1 if header.magic == pcap.TCPDUMP_MAGIC_NANO else 1000
    while True:
        record = record_header(stream.take(16))
        time_ns = record.tv_sec * 10**9 + record.tv_usec * tick_ns
        yield _Packet(time_ns, record.len, header.linktype & 0xFFFF, stream.take(record.caplen))


def _pcapng(stream: _Stream, magic: bytes) -> Iterator[_Packet]:
    start, order, suffix = magic + stream.take(8), "<", "LE"
    interfaces: list[tuple[int, int, int]] = []
    while True:
        if start.startswith(magic):  # A new section, as where captures were joined.
            order, suffix = (">", "") if start[8] == 0x1A else ("<", "LE")
            interfaces = []
        kind, length = struct.unpack_from(order + "II", start)
        block = start + stream.take(length - len(start))
        if kind == pcapng.PCAPNG_BT_IDB:
            described = getattr(pcapng, f"InterfaceDescriptionBlock{suffix}")(block)
            interfaces.append((described.linktype, *_clock(described, order)))
        elif kind == pcapng.PCAPNG_BT_EPB:
            packet = getattr(pcapng, f"EnhancedPacketBlock{suffix}")(block)
            link_type, ticks_per_s, offset_s = interfaces[packet.iface_id]
            time_ns = (packet.ts_high << 32 | packet.ts_low) * 10**9 // ticks_per_s
            yield _Packet(time_ns + offset_s * 10**9, packet.pkt_len, link_type, packet.pkt_data)
        start = stream.take(12)


def _clock(interface: Any, order: str) -> tuple[int, int]:
    """Return an interface's ticks per second, and the seconds to add to its times."""
    options = {option.code: option.data for option in interface.opts}
    resolution = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\x06")[0]
    (offset_s,) = struct.unpack(order + "q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8)))
    return (2 if resolution & 0x80 else 10) ** (resolution & 0x7F), offset_s


def _addresses(packet: _Packet) -> tuple[str | None, ...]:
    """Return the columns that come from an IP packet's headers, or blanks for another."""
    blanks = (None,) * (len(_COLUMNS) - _FROM_HEADERS)
    try:
        if packet.link_type in _RAW_IP:
            ip = (dpkt.ip6.IP6 if packet.data[0] >> 4 == 6 else dpkt.ip.IP)(packet.data)
        else:
            ip = _LINK_LAYERS[packet.link_type](packet.data).data
    except (dpkt.Error, struct.error, LookupError, AttributeError):
        return blanks
    if not isinstance(ip, dpkt.ip.IP | dpkt.ip6.IP6):
        return blanks
    protocol = getattr(ip, "p", None)
    ports = (str(getattr(ip.data, side, "")) for side in ("sport", "dport"))
    return str(ip_address(ip.src)), str(ip_address(ip.dst)), _PROTOCOLS.get(protocol or 0), *ports
