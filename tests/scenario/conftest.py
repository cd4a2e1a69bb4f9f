import pytest

from greenctl.runs.validation import validate_file

SMALL = """\
radios:
  r:
    active_w: 10
    idle_w: 4
    tx_w: 1
    sleep:
      nap: {power_w: 1, transition_ms: 1}
bands:
  b: {bandwidth_mhz: 20}
channel: {model: power-law, noise_dbm: -80}
sites:
  s: {x_m: 0, y_m: 0}
cells:
  c: {site: s, band: b, radio: r}
ue_types:
  u:
    traffic: {model: ftp3, size_bytes: 1000, mean_interarrival_ms: 50}
    deadline_ms: 20
ue_groups:
  g:
    mix: {u: 1}
    positions_m: [[10, 0]]
"""


@pytest.fixture(scope="session")
def small():
    """The text of a one-cell scenario that has no warning."""
    return SMALL


@pytest.fixture
def derived(write):
    """Writes a file that extends the small scenario with some text, from line 2 on."""
    write("base.yaml", SMALL)
    return lambda text: write("net.yaml", f"extends: base.yaml\n{text}")


@pytest.fixture
def found():
    """Returns a file's diagnostics as (code, line, column)."""
    return lambda path: [(d.code, d.line, d.column) for d in validate_file(path).diagnostics]


@pytest.fixture
def only():
    """Returns a file's one diagnostic."""

    def diagnostic(path):
        (one,) = validate_file(path).diagnostics
        return one

    return diagnostic
