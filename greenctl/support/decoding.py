"""Users' files as UTF-8."""

from charset_normalizer import from_bytes


def as_utf8(data: bytes) -> bytes | None:
    """Return text that is in UTF-8, UTF-16 or Windows-1252, with no byte-order mark."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    # Other text is almost never valid UTF-8 by chance, whichever reading looks tidier.
    match = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if match is None:
        return None
    return data if match.encoding == "utf_8" and not match.bom else str(match).encode()
