import math
from dataclasses import astuple

import pytest

from greenctl.radio.layout import layout_cells, layout_notes, layout_warnings
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import ProblemsFound

BANDS = {
    "b20": {"rat": "lte", "bandwidth_mhz": 10},
    "b3": {"rat": "lte", "bandwidth_mhz": 20},
    "b7": {"rat": "lte", "bandwidth_mhz": 20},
    "n78": {"bandwidth_mhz": 100, "scs_khz": 30},
}
LAYERS = {
    "low": {"band": "b20", "radio": "r"},
    "mid": {"band": "b3", "radio": "r", "covered_by": ["low"]},
    "high": {"band": "n78", "radio": "r", "covered_by": ["low", "mid"]},
}
ONE = {"cell": {"band": "b3", "radio": "r"}}


@pytest.fixture
def scenario_of(tmp_path_factory):
    def save(text, layout=ONE, bands=BANDS, **site_list):
        path = tmp_path_factory.mktemp("sites") / "sites.csv"
        path.write_text(text, encoding="utf-8")
        layout = {**layout, "site_list": {"file": path, **site_list}}
        return Scenario.model_validate(
            {"version": 1, "name": "n", "bands": bands, "layout": layout}
        )

    return save


def cells_of(scenario):
    return layout_cells(scenario.layout, scenario.bands)


def warned(scenario):
    return " ".join(problem.message for problem in layout_warnings(scenario))


def sheet(headers, low, mid, high):
    """Return two sectors, of which the second has only the middle layer."""
    return (
        f"Site ID;Cell Name;Lat;Lon;Azimuth;Height;{headers}\n"
        f"ALD;ALD_L1;48.1;11.5;355;30;{low}\nALD;ALD_M2;48.1;11.5;120;28;{mid}\n"
        f"ALD;ALD_M1;48.1;11.5;10;28;{mid}\nALD;ALD_N1;48.10001;11.5;0;25;{high}\n"
    )


@pytest.mark.parametrize(
    "columns",
    [
        ("EARFCN", "6400", "1300", "636666"),
        ("earfcndl;earfcnul;arfcnDL", "6400.0;24400;", "1300.0;19300;", ";;636666"),
        ("EARFCN", "6,400", "1,300", "636,666"),
        ("Band", "B20", "Band 3", "n78"),
        ("Freq Band", "L800", "LTE1800", "NR3500"),
        ("Band", "L08", "L18", "N35"),
        ("Band;Technology", "20;LTE", "3;4G", "78;5G NR"),
        ("Frequency (MHz)", "806", "1842,5", "3600"),
        ("Band", "800 MHz", "1.8 GHz", "3.5GHz"),
        ("Band", "low", "MID", "high"),
        ("Band;DL EARFCN", "800;6400", "1800;1300", "N78;N/A"),
    ],
)
def test_each_row_picks_its_carrier_and_keeps_its_name(scenario_of, columns):
    scenario = scenario_of(sheet(*columns), {"cells": LAYERS})
    found = [
        (c.name, c.template.band, c.sector.name, c.sector.azimuth_deg, c.sector.height_m)
        for c in cells_of(scenario)
    ]
    assert found == [
        ("ALD_L1", "b20", "ALD-1", 355, 30),
        ("ALD_M1", "b3", "ALD-1", 10, 28),
        ("ALD_N1", "n78", "ALD-1", 0, 25),
        ("ALD_M2", "b3", "ALD-2", 120, 28),
    ]
    assert [c.template.covered_by for c in cells_of(scenario)] == [[], ["low"], ["low", "mid"], []]
    assert not warned(scenario)


def test_a_lone_cell_serves_every_carrier_under_bands(scenario_of):
    cells = cells_of(scenario_of(sheet("Band", 20, 3, 78).replace("Cell Name", "Remark")))
    assert {cell.name: cell.template.band for cell in cells} == {
        "ALD-1-b20": "b20",
        "ALD-1": "b3",
        "ALD-1-n78": "n78",
        "ALD-2": "b3",
    }


def test_rows_of_other_bands_and_technologies_are_left_out_with_a_warning(scenario_of):
    scenario = scenario_of(sheet("Band;RAT", "900;LTE", "1800;LTE", "1800;GSM"), {"cells": LAYERS})
    assert [cell.name for cell in cells_of(scenario)] == ["ALD_M2", "ALD_M1"]
    assert "left out: `LTE 900`, `GSM 1800`" in warned(scenario)
    assert "the carrier of `low`, `high`" in warned(scenario)


def test_two_carriers_in_one_band_are_told_apart_or_reported(scenario_of):
    text, cell = sheet("EARFCN", 1444, 1300, 1300), ONE["cell"]
    assert "left out: `ALD_N1`" in warned(scenario_of(text))
    with pytest.raises(ProblemsFound, match="may be any of `a`, `b`"):
        cells_of(scenario_of(text, {"cells": {"a": cell, "b": cell}}))
    keyed = scenario_of(text, {"cells": {"1300": cell, "1444": cell}})
    assert [cell.path[-1] for cell in cells_of(keyed)] == ["1444", "1300", "1300"]
    bands = {
        n: {**BANDS["b3"], "band": "b3", "carrier_ghz": f} for n, f in [("x", 1.815), ("y", 1.83)]
    }
    stated = scenario_of(text, {"cells": {n: {**cell, "band": n} for n in bands}}, bands)
    assert [cell.path[-1] for cell in cells_of(stated)] == ["y", "x", "x"]


def test_every_sector_gets_every_cell_on_request_or_if_no_row_fits(scenario_of):
    unknown = scenario_of(sheet("Band", "F1", "F2", "F3"), {"cells": LAYERS})
    stated = scenario_of(sheet("Band", 20, 3, 78), {"cells": LAYERS}, carriers="all")
    for scenario in (unknown, stated):
        assert [cell.name for cell in cells_of(scenario)][:2] == ["ALD-1-low", "ALD-1-mid"]
    assert "Every sector gets all" in warned(unknown)
    with pytest.raises(ProblemsFound, match=r"no row .* is on a carrier"):
        cells_of(scenario_of(sheet("Layer", "F1", "F2", "F3"), columns={"band": "Layer"}))


def test_cell_ids_that_repeat_across_sites_get_the_sites_name(scenario_of):
    rows = "".join(f"{s},1,48.{n},11,0,3\n" for n, s in enumerate("AB"))
    cells = cells_of(scenario_of("Site,Cell ID,Lat,Lon,Azimuth,Band\n" + rows))
    assert [cell.name for cell in cells] == ["A-1", "B-1"]


def test_a_row_may_list_its_sites_sectors(scenario_of):
    text = "Site,Lat,Lon,Azimuths,Height,Tilt\nA,48,11,0/120/240,30,2/4/6\n,48,11,60,20,1\n"
    found = [(c.name, *astuple(c.sector)[-3:]) for c in cells_of(scenario_of(text))]
    assert found == [
        ("A-1", 0, 30, 2),
        ("A-2", 120, 30, 4),
        ("A-3", 240, 30, 6),
        ("A-4", 60, 20, 1),
    ]
    with pytest.raises(ProblemsFound, match="`2/4` is not a value for each of 3 azimuths"):
        cells_of(scenario_of(text.replace("2/4/6", "2/4")))


def test_near_azimuths_are_one_sector(scenario_of):
    rows = "".join(f"A,48,11,{azimuth}\n" for azimuth in (358, 2, 130, 132, 160))
    scenario = scenario_of("Site,Lat,Lon,Azimuth\n" + rows)
    assert [cell.sector.azimuth_deg for cell in cells_of(scenario)] == [358, 130, 160]
    assert "2 further rows" in layout_notes(scenario)[-1]


@pytest.mark.parametrize(
    ("headers", "values", "keys"),
    [
        ("geo_point_2d", "-33.5, -70.25", {}),
        ("Coordinates (lon, lat)", "(-70.25 -33.5)", {}),
        ("GPS", "-33,5 -70,25", {}),
        ("WKT", "POINT (-70.25 -33.5)", {}),
        (
            "Point|Shape",
            '-33.5,-70.25|"{""coordinates"": [-70.25, -33.5], ""type"": ""Point""}"',
            {},
        ),
        ("Lat/Long", "33°30'00''S 70°15'00''W", {}),
        ("Site Latitude|Site Longitude", "33° 30' 0.0'' S|W 70 15", {}),
        ("LAT_WGS84|LONG_WGS84", "33.5S|-70.25°", {}),
        ("Y|X", "-33.5|-70.25", {"epsg": 4326}),
        (
            "a|b|c|d|e",
            "33|30|S|-70|15",
            {"columns": {"latitude": list("abc"), "longitude": list("de")}},
        ),
        ("Northing|Easting", "6292581.6|383889.7", {"epsg": 32719}),
        ("geom", "POINT(383889.7 6292581.6)", {"epsg": 32719}),
    ],
)
def test_positions_as_they_are_written(scenario_of, headers, values, keys):
    origin = {"latitude": -33.5, "longitude": -70.25}
    sector = cells_of(scenario_of(f"Site|{headers}\nA|{values}\n", origin=origin, **keys))[0].sector
    assert math.hypot(sector.x_m, sector.y_m) < 1


@pytest.mark.parametrize(
    ("text", "keys", "part"),
    [
        ("x,y\n651000,6862000\n", {}, "as `epsg`"),
        ("lon,lat\n651000,6862000\n", {}, "as `epsg`"),
        ("y,x\n651000,6862000\n", {"epsg": 2154}, "outside the area"),
        ("x,y\n651000,6862000\n", {"epsg": 9999}, "EPSG:9999 is not"),
        ("lat_deg,lat_min,lon_deg,lon_min\n48,6,11,30\n", {}, "`lat_deg`, `lat_min`"),
        ("lat,lon,Azimuth\n48,11,0\n48,11,2.1\n48,11,4.2\n", {}, "for radians"),
        ("lat,lon,Height\n48,11,548\n", {}, "not the sea"),
        ("lat,lon\n48°75'N,11\n", {}, "is not a coordinate"),
        ("lat,lon\n48,11\n", {"columns": {"cell": "lot"}}, "no column `lot`"),
    ],
)
def test_a_doubtful_position_or_antenna_is_asked_about(scenario_of, text, keys, part):
    with pytest.raises(ProblemsFound) as caught:
        cells_of(scenario_of(text, **keys))
    assert part in "{0.message} {0.hint}".format(caught.value.problems[0])


@pytest.mark.parametrize(
    ("headers", "values", "antenna"),
    [
        ("Azimuth,Height,Mech Tilt,Elec Tilt", "10,20,,3", (10, 20, 3)),
        ("Azimuth,Height,Mech. Tilt,LTE Etilt", "10,0,1,3", (10, None, 4)),
        ("Azimuth (rad),Azimuth beamwidth,Height", "3.1415927,65,20", (180, 20, None)),
        ("Azimuth,Height,MTilt,RET,Total Tilt", "omni,100 ft,1°,3°,4°", (None, 30.48, 4)),
        ("Azimuth,Height,M-Tilt,E-Tilt\n,deg,deg,deg,ft,deg,deg", "10°,100,,", (10, 30.48, None)),
    ],
)
def test_antennas_as_they_are_written(scenario_of, headers, values, antenna):
    sector = cells_of(scenario_of(f"Site,Lat,Lon,{headers}\nA,48,11,{values}\n"))[0].sector
    assert (sector.azimuth_deg, sector.height_m, sector.tilt_deg) == pytest.approx(antenna)


def test_defaults_are_named_beside_the_unused_columns_until_they_are_stated(scenario_of):
    text = "Estacao,Azimute,Latitude,Longitude\nA,10,48,11\nB,130,48.1,11\n"
    assert "sites are numbered, each site has 3 even sectors" in warned(scenario_of(text))
    assert "not used: `Estacao`, `Azimute`" in warned(scenario_of(text))
    layout = {"cell": {**ONE["cell"], "antenna": {"height_m": 30, "tilt_deg": 4}}}
    stated = scenario_of(text, layout, columns={"name": "Estacao"}, sectors=3)
    assert not warned(stated)
    assert "site names from `Estacao`" in layout_notes(stated)[0]


@pytest.mark.parametrize("ids", ["net,area,cell", "mnc,lac,cellid"])
def test_opencellid_cells_are_one_site_only_where_their_ids_say_so(scenario_of, ids):
    rows = ["LTE,1,1,7,257", "LTE,1,1,7,258", "GSM,1,1,801,5", "GSM,1,1,802,5"]
    text = f"radio,mcc,{ids},lon,lat\n" + "".join(f"{r},11.{n},48\n" for n, r in enumerate(rows))
    names = [cell.name for cell in cells_of(scenario_of(text, sectors=1))]
    assert names == ["1-1-enb1", "1-1-801-5", "1-1-802-5"]


def two_sites(headers, first, second):
    return f"Site,Lat,Lon,Azimuth,{headers}\nA,48.1,11.5,0,{first}\nB,48.11,11.5,90,{second}\n"


@pytest.mark.parametrize(
    ("header", "on", "off"),
    [
        ("Site Status", "On Air", "Dismantled"),
        ("Active", "True", "False"),
        ("State", "Up", "Planned"),
    ],
)
def test_rows_that_are_not_on_the_air_are_pointed_out(scenario_of, header, on, off):
    text = two_sites(header, on, off)
    assert f"`{off}` under `{header}`" in warned(scenario_of(text))
    assert "on the air" not in warned(scenario_of(text, where={header: on}))
    assert "on the air" not in warned(scenario_of(two_sites(header, on, on)))


def test_tilts_in_tenths_are_converted(scenario_of):
    scenario = scenario_of(two_sites("M-Tilt,RET (0.1 deg)", "2,40", "0,15"))
    assert [cell.sector.tilt_deg for cell in cells_of(scenario)] == [6, 1.5]


def test_antennas_do_not_point_upward_in_silence(scenario_of):
    text = two_sites("Tilt", -6, -4)
    with pytest.raises(ProblemsFound, match="upward"):
        cells_of(scenario_of(text))
    assert len(cells_of(scenario_of(text, columns={"tilt_deg": "Tilt"}))) == 2
