"""Packet traffic models."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Name, Positive, PositiveCount, Section


class Ftp3Traffic(Section):
    """FTP model 3 (TR 36.872): files of one size, arriving as a Poisson process."""

    model: Literal["ftp3"]
    """The traffic model."""
    size_bytes: PositiveCount
    """Size of each file."""
    mean_interarrival_ms: Positive
    """Mean time between one user's files."""


class TraceColumns(Section):
    """The headers of a packet trace."""

    time_s: Name = "time_s"
    """The column of arrival times: numbers, times of day, or dates and times. A table without
    `time_s` may have one such as `Time`."""
    size_bytes: Name = "size_bytes"
    """The column of packet sizes. A table without `size_bytes` may have one such as `Length`."""


class TraceTraffic(Section):
    """Captured packets, which each user replays from its own random offset."""

    model: Literal["trace"]
    """The traffic model."""
    file: FilePath
    """The table of packets, or a capture in pcap or pcapng."""
    columns: TraceColumns = TraceColumns()
    """The table's headers."""
    times: Literal["arrivals", "gaps"] | None = None
    """Whether a time is a packet's arrival, or its gap from the packet before. Needed where times
    go back and forth, and the header does not say."""
    where: dict[Name, Name] = {}
    """Keeps only the rows that have these values in these columns."""
    sheet: Name | None = None
    """The workbook's sheet, or the archive's file. By default the one that has the columns."""
    encoding: Name | None = None
    """The file's text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""


Traffic = Annotated[Ftp3Traffic | TraceTraffic, Field(discriminator="model")]
