import gzip
import struct
from ipaddress import ip_address

import dpkt
import pytest

from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table

UDP = dpkt.udp.UDP(sport=443, dport=5000)
V4 = dpkt.ip.IP(
    src=ip_address("192.0.2.1").packed, dst=ip_address("192.0.2.2").packed, p=17, data=UDP
)
V6 = dpkt.ip6.IP6(dst=ip_address("2001:db8::2").packed, src=bytes(16), nxt=17, plen=8, data=UDP)
ETHERNET, RAW_IP, START_S = 1, 101, 1_772_445_600


def pcap(order, nano, link_type, data):
    magic, tick = (0xA1B23C4D, 10**9) if nano else (0xA1B2C3D4, 10**6)
    records = (
        struct.pack(order + "4I", START_S, n * tick // 4, len(data), 1400 + n) + data
        for n in range(3)
    )
    return struct.pack(order + "IHH4I", magic, 2, 4, 0, 0, 96, link_type) + b"".join(records)


def pcapng(order, data):
    """Return a capture on two interfaces, of which the second counts nanoseconds."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        length = struct.pack(order + "I", len(body) + 12)
        return struct.pack(order + "I", kind) + length + body + length

    interface = struct.pack(order + "HHI", RAW_IP, 0, 96)
    blocks = [
        block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1)),
        block(1, interface),
        block(1, interface + struct.pack(order + "HHB3xI", 9, 1, 9, 0)),
        block(4, bytes(4)),
    ]
    for n, tick in enumerate((10**6, 10**9, 10**6)):
        high, low = divmod(START_S * tick + n * tick // 4, 1 << 32)
        blocks.append(
            block(6, struct.pack(order + "5I", n % 2, high, low, len(data), 1400 + n) + data)
        )
    return b"".join(blocks)


@pytest.mark.parametrize(
    ("data", "destination"),
    [
        (pcap("<", False, ETHERNET, bytes(dpkt.ethernet.Ethernet(data=V4))), "192.0.2.2"),
        (pcap(">", True, RAW_IP, bytes(V6)), "2001:db8::2"),
        (pcap("<", True, 113, bytes(dpkt.sll.SLL(data=V4))) + b"cut short", "192.0.2.2"),
        (pcapng("<", bytes(V4)), "192.0.2.2"),
        (gzip.compress(pcapng(">", bytes(V6))), "2001:db8::2"),
    ],
    ids=["ethernet", "raw", "cooked", "pcapng", "big-endian"],
)
def test_a_capture_gives_times_and_lengths_on_the_wire(tmp_path, data, destination):
    (tmp_path / "t").write_bytes(data)
    where = {"Destination": destination, "Protocol": "UDP", "Source port": "443"}
    table = read_table(tmp_path / "t", ["Time", "Length"], where=where)
    assert table.numbers("Time").tolist() == [0, 0.25, 0.5]
    assert table.numbers("Length").tolist() == [1400, 1401, 1402]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pcap("<", False, 1, b"")[:24], "without packets"),
        (pcap("<", False, 1, b"")[:24] + b"\xff" * 64, "damaged capture"),
        (pcapng("<", b"")[:28] + bytes(64), "damaged capture"),
    ],
    ids=["empty", "pcap", "pcapng"],
)
def test_a_bad_capture_names_the_cause(tmp_path, data, message):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(TableError, match=message):
        read_table(tmp_path / "t")
