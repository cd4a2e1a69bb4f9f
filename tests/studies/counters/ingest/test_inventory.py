"""What each cell is: from the export's columns, `covered_by` by band, and an inventory."""

from pathlib import Path

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.ingest.export import read_export
from greenctl.support.problems import InputError

FAULTS = Path(__file__).parent / "faults"
FLAT = np.full(48, 0.3)
COLUMNS = {"time": "time", "cell": "cell", "load": "load", "band": "band", "sector": "sector"}
BANDS = {"a1": "wide", "a2": "narrow", "b1": "wide", "b2": "NARROW"}


@pytest.fixture
def two_sites(scenario, table_of, write):
    """Both sites call their sector 1."""
    sites = {name: name[0] for name in BANDS}
    text = table_of(
        dict.fromkeys(BANDS, FLAT), band=BANDS, site=sites, sector=dict.fromkeys(BANDS, 1)
    )

    def make(inventory=None, sections=(), **counters):
        stated = {"columns": COLUMNS | {"station": "site"}, "covered_by": {"narrow": ["wide"]}}
        stated |= {"inventory": str(write("cells.csv", inventory))} if inventory else {}
        return read_export(greenctl.load(scenario(text, stated | counters, **dict(sections))))[1]

    return make


def covers(inventory):
    return {name: cell.covered_by for name, cell in inventory.cells.items() if cell.covered_by}


def test_bands_cover_each_other_within_a_sites_sector(two_sites):
    inventory = two_sites()
    assert covers(inventory) == {"a2": ["a1"], "b2": ["b1"]}
    assert (inventory.sites["b2"], inventory.sectors["b2"]) == ("b", "b/1")


def test_a_cells_own_list_comes_before_its_bands(two_sites):
    cells = {"b2": {"band": "narrow", "radio": "rru", "covered_by": []}}
    assert covers(two_sites("cell,covered_by\na2,a1;b1", {"cells": cells})) == {"a2": ["a1", "b1"]}


def test_the_inventory_keeps_cells_on_and_gives_them_hours(two_sites):
    inventory = two_sites("Cell,Keep on,protected-hours\na2,NSA anchor,-\nb2,no,7-9; 22:00-23:30")
    assert (inventory.keep_on, covers(inventory)) == ({"a2": "NSA anchor"}, {"b2": ["b1"]})
    assert inventory.protected_hours == {"b2": ["7-9", "22:00-23:30"]}


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"columns": COLUMNS}, "sector ids repeat across sites"),
        ({"columns": COLUMNS | {"sector": None}}, "no cell's sector is known"),
        ({"columns": COLUMNS | {"band": "site"}}, "the band `a` of the cell `a1` is not defined"),
        ({"covered_by": {"narow": "wide"}}, "did you mean `narrow`"),
        ({"covered_by": {"narrow": "wide", "wide": "narrow"}}, "cannot cover itself"),
        ({"inventory": "cell,protected_hours\na2,mornings"}, "row 2.*not a span of the day"),
    ],
)
def test_what_cannot_be_paired_names_its_cause(two_sites, stated, message):
    with pytest.raises(InputError, match=message):
        two_sites(**stated)


def test_only_the_marked_values_that_cells_rest_on_are_assumed(two_sites):
    cell = {"band": "wide", "radio": "plain"}
    assumed = two_sites(assumed=["layers", "watts", "covered_by"], cell=cell).assumed
    assert [(guess.kind, guess.name) for guess in assumed] == [
        ("watts", "plain"),
        ("covered_by", ""),
    ]


def test_blanks_and_headers_are_read_as_people_write_them(scenario):
    def cells(file):
        loads = dict.fromkeys(("alpha", "beta", "gamma"), FLAT)
        path = scenario(loads, {"inventory": str(FAULTS / file)})
        return read_export(greenctl.load(path))[1].cells

    assert [cell.layers for cell in cells("inventory-na.csv").values()] == [2, 2, 4]
    assert cells("inventory-words.csv")["beta"].covered_by == ["alpha"]


def test_columns_that_a_default_displaced_are_named(two_sites):
    (warning,) = two_sites("cell,Antennas\na1,4").warnings
    assert "`layers`" in warning.message
    assert "`Antennas`" in warning.message


def test_an_inventory_may_have_its_own_columns_and_more_cells(scenario, write):
    write("cells.csv", "BS,Name,Type,Antennas\nB,7,rru,4\nB,8,rru,1\nC,7,rru,2")
    columns = {"cell": ["BS", "Name"], "site": "BS", "radio": "Type", "layers": "Antennas"}
    stated = {"inventory": {"file": "cells.csv", "columns": columns}}
    inventory = read_export(greenctl.load(scenario({"B/007": FLAT, "B/8": FLAT}, stated)))[1]
    assert {name: cell.layers for name, cell in inventory.cells.items()} == {"B/007": 4, "B/8": 1}
    assert "`C/7`" in inventory.warnings[0].message


def test_the_itu_hardware_table_serves_as_it_is(shared):
    columns = {"cell": ["BS", "CellName"], "radio": "RUType", "layers": "Antennas"}
    radio = {"active_w": 550, "idle_w": 200, "muted_w": 100}
    stated = {f"radios.Type{number}": radio for number in range(1, 13)}
    stated["counters.inventory"] = {"file": str(shared / "data/itu/cells.csv"), "columns": columns}
    scenario = greenctl.load(shared / "scenarios/fleet-counters.yaml", set=stated)
    inventory = read_export(scenario)[1]
    cell = inventory.cells["B_1/Cell0"]
    assert (cell.radio, cell.layers, inventory.defaulted) == ("Type2", 4, [])


def test_an_inventory_from_another_system_needs_no_editing(two_sites):
    rows = "cell,radio,sleep_table,layers,covered_by\nA2,RRU,Half,4T4R,B1\nA2,RRU,Half,4x4,B1\n"
    cells = two_sites(rows + "b2,Plain,none,2,WIDE\n").cells
    a2, b2 = cells["a2"], cells["b2"]
    assert (a2.radio, a2.sleep_table, a2.layers, a2.covered_by) == ("rru", "half", 4, ["b1"])
    assert (b2.radio, b2.covered_by) == ("plain", ["b1"])
