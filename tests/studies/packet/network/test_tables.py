"""Site lists and packet traces."""

import math

import numpy as np
import openpyxl
import pytest

import greenctl
from greenctl.studies.packet.network.deployment import deploy

OPENCELLID = """radio,mcc,net,area,cell,unit,lon,lat,range,samples,changeable,created,updated
LTE,262,2,801,86355,0,13.4000,52.4990,900,11,1,1282569574,1300155341
LTE,262,2,801,86356,0,13.4000,52.5010,900,11,1,1282569574,1300155341
GSM,262,2,801,1795,0,13.2769,52.5257,5716,9,1,1282569574,1300155341
LTE,262,2,801,86601,0,13.4000,52.5090,700,4,1,1282569574,1300155341
LTE,262,2,801,99001,0,11.5820,48.1351,700,4,1,1282569574,1300155341
"""


def listed(**site_list):
    layout = {"hex": None, "site_list": {"file": "sites.csv", **site_list}}
    return {"layout": layout, "ue_groups": {"street": {"count": 20, "indoor_pct": 0}}}


def traced(**traffic):
    ftp3 = {"size_bytes": None, "mean_interarrival_ms": None}
    return {"downloader": {"traffic": {"model": "trace", "file": "trace.csv", **ftp3, **traffic}}}


def test_opencellid_rows_become_sites_around_an_origin(compiled, write):
    write("sites.csv", OPENCELLID)
    origin = {"latitude": 52.5, "longitude": 13.4}
    cells = compiled(
        "urban-macro", **listed(where={"radio": "LTE"}, origin=origin, within_m=20_000)
    ).cells

    assert cells.names == tuple(
        f"262-2-enb{n}-{sector}" for n in (337, 338) for sector in (1, 2, 3)
    )
    assert cells.azimuth_deg[:3].tolist() == [60, 180, 300]
    # A degree of latitude is 111.28 km there.
    assert cells.position_m[::3] == pytest.approx(np.array([[0, 0], [0, 1001.5]]), abs=0.1)


def test_rows_with_azimuths_are_sectors_and_keep_their_names(compiled, write):
    rows = "007;0,0;179,9990;10\n007;0,0;179,9990;130\n007;0,0;179,9990;130\nsüd;0,0;-179,9990;\n"
    write("sites.csv", ("Site ID;Latitude;Longitude;Azimuth (°)\n" + rows).encode("cp1252"))
    cells = compiled("urban-macro", **listed()).cells

    assert cells.names == ("007-1", "007-2", "süd-1")
    assert cells.azimuth_deg == pytest.approx([10, 130, math.nan], nan_ok=True)
    assert cells.position_m[2] - cells.position_m[0] == pytest.approx([222.64, 0], abs=0.02)


def test_a_workbook_with_heights(compiled, tmp_path):
    book = openpyxl.Workbook()
    for row in [("Our sites",), (), ("Mast", "N", "E", "Up"), ("a", 1, 2, 40), ("a", 1.01, 2, 15)]:
        book.active.append(row)
    book.save(tmp_path / "sites.xlsx")
    columns = {"name": "Mast", "latitude": "N", "longitude": "E"}

    def network(**more):
        return compiled(
            "urban-macro", **listed(file="sites.xlsx", sectors=1, columns=columns | more)
        )

    assert network().cells.names == ("a", "a#2")
    assert (network().links.snr[:, 0] != network(height_m="Up").links.snr[:, 0]).all()


def test_the_melbourne_sites(compiled, shared):
    file = str(shared / "data/sites/site-optus-melbCBD.csv")
    cells = compiled("urban-macro", **listed(file=file)).cells

    assert len(cells.names) == 375
    assert cells.names[0] == "10003026-1"
    assert math.dist(*cells.position_m[[0, 3]]) == pytest.approx(1954.6, abs=0.5)


@pytest.mark.parametrize(
    ("text", "code", "part"),
    [
        ("site,north,east\na,1,2\n", "table-column", "clearly the latitudes"),
        ("lat,lon\n144.9,-37.8\n", "table-value", "row 2, column `lat`: `144.9` is above 90"),
        ("lat,lon\n52.5,13.4\n52.6,13.4\n0,0\n", "table-value", "row 4"),
        ("lat,lon\n52.5,13.4\n52.6,\n", "table-value", "row 3"),
    ],
)
def test_a_bad_site_list_names_the_cause(findings, write, text, code, part):
    write("sites.csv", text)
    assert part in findings("urban-macro", **listed())[code].message


def test_a_trace_is_filtered_sorted_and_starts_at_zero(compiled, write):
    rows = [f"{1000 + second},{100 + second},phone\n" for second in reversed(range(11))]
    write("trace.csv", "time_s,size_bytes,to\n" + "".join(rows) + "5,9,server\n7,0,phone\n")
    (kind,) = compiled(ue_types=traced(where={"to": "phone"})).user_types

    assert kind.trace.time_s.tolist() == list(range(11))
    assert kind.trace.size_bits.tolist() == [8 * (100 + second) for second in range(11)]
    assert (kind.mean_gap_s, kind.size_bits) == (1, 840)


@pytest.mark.parametrize(
    ("rows", "part"),
    [("1,5\n" * 3, "3 packets"), ("1,5\n" * 20, "the same time"), ("1,5\n2,-5\n", "row 3")],
)
def test_a_bad_trace_is_reported_together_with_coverage(findings, write, rows, part):
    write("trace.csv", "time_s,size_bytes\n" + rows)
    found = findings(ue_types=traced(), sites={"east": {"x_m": 900}})

    assert "uncovered-user" in found
    assert any(part in diagnostic.message for diagnostic in found.values())


@pytest.mark.parametrize(
    ("headers", "values"),
    [
        ("Ant Azimuth,Antenna Height,M-Tilt,E-Tilt", "30,45,2,6"),
        ("Bearing,Height (ft),Downtilt,Ground Height", "30,147.638,8,300"),
        ("azimuth_deg,height_m,Mechanical Tilt,Electrical Tilt", "30,45,0,8"),
        ("Direction,HBA,MDT,EDT", "30,45,3,5"),
        ("AZI,Rad Center (ft),Tilt,Antenna Height AMSL", "30,147.638,8,300"),
    ],
)
def test_an_antennas_columns_are_found(scenario_file, write, headers, values):
    write("sites.csv", f"Site,Lat,Lon,{headers}\na,52,13,{values}\n")
    antennas = deploy(greenctl.load(scenario_file("urban-macro", **listed()))).antennas
    found = np.concatenate([antennas.azimuth_deg, antennas.height_m, antennas.tilt_deg])
    assert found == pytest.approx([30, 45, 8], abs=1e-3)


def test_two_columns_of_azimuths_are_not_guessed_between(findings, write):
    write("sites.csv", "Site,Lat,Lon,Azimuth planned,Azimuth built\na,52,13,30,40\n")
    assert "columns.azimuth_deg" in findings("urban-macro", **listed())["table-column"].hint


def test_tilts_in_tenths_of_a_degree_are_refused(findings, write):
    write("sites.csv", "eNodeB Name,Lat,Lon,electricalAntennaTilt\na,52,13,40\n")
    assert "tenths" in findings("urban-macro", **listed())["table-value"].hint
