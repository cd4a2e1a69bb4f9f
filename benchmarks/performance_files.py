"""Writing 3GPP performance files, for benchmarks and tests."""

from collections.abc import Mapping, Sequence
from xml.sax.saxutils import quoteattr

_DIALECTS = {
    "32.435": ("measCollecFile", "32_series/32.435#measCollec", "managedElement"),
    "28.532": ("measDataFile", "28_series/28.532#measData", "measEntity"),
}


def performance_file(
    station: str,
    end: str,
    counters: Sequence[str],
    objects: Mapping[str, Sequence[object]],
    dialect: str = "32.435",
    listed: bool = False,
    duration_s: int = 900,
) -> str:
    """Return one station's file for one period. With `listed`, counters are in one list."""
    root, namespace, element = _DIALECTS[dialect]

    def written(values: Sequence[object], together: str, each: str) -> str:
        if listed:
            return f"<{together}>{' '.join(map(str, values))}</{together}>"
        return "".join(f'<{each} p="{p}">{value}</{each}>' for p, value in enumerate(values, 1))

    values = "\n".join(
        f"<measValue measObjLdn={quoteattr(name)}>{written(row, 'measResults', 'r')}</measValue>"
        for name, row in objects.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<{root} xmlns="http://www.3gpp.org/ftp/specs/archive/{namespace}">
<fileHeader fileFormatVersion="{dialect} V16.0"><fileSender/></fileHeader>
<measData><{element} localDn="SubNetwork=1,ManagedElement={station}"/>
<measInfo><granPeriod duration="PT{duration_s}S" endTime="{end}"/>
{written(counters, "measTypes", "measType")}
{values}
</measInfo></measData><fileFooter/>
</{root}>
"""
