"""The root of a scenario file."""

from typing import Literal

from pydantic import PrivateAttr

from greenctl.scenario.models.bands import Band
from greenctl.scenario.models.base import Name, Section
from greenctl.scenario.models.cells import Cell, Site
from greenctl.scenario.models.channel import Channel
from greenctl.scenario.models.counters import Counters, MeasuredEnergy
from greenctl.scenario.models.day import Day
from greenctl.scenario.models.layout import Layout
from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.runs import ScenarioTest, Variant
from greenctl.scenario.models.settings import Control, Handover, Load, Optimizers, Qos, Simulation
from greenctl.scenario.models.sleep_tables import Bearer, SleepTable
from greenctl.scenario.models.surfaces import Surface
from greenctl.scenario.models.tariff import Tariff
from greenctl.scenario.models.users import UeGroup, UeType
from greenctl.scenario.nodes import Origin


class Scenario(Section):
    """One network, its traffic and its limits."""

    version: Literal[1] = 1
    """The version of the language."""
    name: Name
    """The name that reports carry. By default the file's name."""
    radios: dict[Name, Radio] = {}
    """Kinds of radio unit."""
    bands: dict[Name, Band] = {}
    """Carriers."""
    channel: Channel | None = None
    """The radio channel, for the packet study."""
    sites: dict[Name, Site] = {}
    """Places that hold cells."""
    cells: dict[Name, Cell] = {}
    """Cells."""
    layout: Layout | None = None
    """Sites and cells from a grid or a site list."""
    ris: dict[Name, Surface] = {}
    """Reconfigurable intelligent surfaces."""
    bearer: Bearer = Bearer()
    """The size of a bearer, for the capacity study."""
    sleep_tables: dict[Name, SleepTable] = {}
    """What a cell can leave on, for the capacity study."""
    ue_types: dict[Name, UeType] = {}
    """Kinds of user."""
    ue_groups: dict[Name, UeGroup] = {}
    """Groups of users."""
    load: Load = Load()
    """How busy the network is, for the packet study."""
    day: Day | None = None
    """How the traffic changes over a day."""
    handover: Handover = Handover()
    """What it costs a user to change cell."""
    counters: Counters | None = None
    """Measured load per cell."""
    measured_energy: MeasuredEnergy | None = None
    """Measured energy per station."""
    tariff: Tariff | None = None
    """What energy costs."""
    control: Control = Control()
    """The levers that a policy may use."""
    qos: Qos = Qos()
    """The limits that a result must keep."""
    simulation: Simulation = Simulation()
    """How long the packet study runs, and the seed."""
    optimizers: Optimizers = Optimizers()
    """The settings of each optimizer."""
    variants: dict[Name, Variant] = {}
    """Runs for `compare` and `sweep`."""
    tests: dict[Name, ScenarioTest] = {}
    """Runs for `test`."""

    _origin: Origin = PrivateAttr(default_factory=Origin)
