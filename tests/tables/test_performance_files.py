import gzip
import zipfile
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.performance_files import performance_file
from greenctl.scenario.models.counters import Counters
from greenctl.studies.counters.ingest.readings import read_counters
from greenctl.tables import performance_table, performance_xml
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table

END = "2026-03-02T00:15:00+01:00"
COUNTERS = ["RRU.PrbTotDl", "RRC.ConnMean"]
COLUMNS = ["time", "cell", *COUNTERS]


def cells(*names, kind="NRCellDU"):
    return {f"GNBDUFunction=1,{kind}={name}": [10 + n, 1 + n] for n, name in enumerate(names)}


def xml(objects=None, station="Alder", end=END, counters=COUNTERS, **options):
    return performance_file(station, end, counters, objects or cells("A1", "A2"), **options)


@pytest.fixture(params=["at once", "in pieces"])
def read(tmp_path, monkeypatch, request):
    if request.param == "in pieces":
        monkeypatch.setattr(performance_xml, "_PIECE_BYTES", 50)

    def save_and_read(*texts, columns=COLUMNS):
        for number, text in enumerate(texts):
            (tmp_path / f"A{number}.xml").write_text(text)
        return read_table(tmp_path, columns)

    return save_and_read


@pytest.mark.parametrize("dialect", ["32.435", "28.532"])
@pytest.mark.parametrize("listed", [False, True])
def test_both_dialects_and_layouts_give_one_table(read, dialect, listed):
    objects = cells("007", "Süd") | {"NRCellDU=NA": ["NIL", 0]}
    table = read(xml(objects, dialect=dialect, listed=listed), columns=None)
    assert table.header == ["time", "cell", "station", *COUNTERS]
    assert (table.texts("cell"), table.texts("station")) == (["007", "Süd", "NA"], ["Alder"] * 3)
    np.testing.assert_equal(table.numbers("RRU.PrbTotDl", required=False), [10, 11, np.nan])
    times = table.times("time")
    assert set(times.clock_s - times.offset_s) == {datetime(2026, 3, 1, 23, tzinfo=UTC).timestamp()}


@pytest.mark.parametrize("dialect", ["32.435", "28.532"])
@pytest.mark.parametrize("listed", [False, True])
def test_an_export_as_xml_gives_the_readings_of_its_csv(tmp_path, dialect, listed):
    (tmp_path / "pm").mkdir()
    rng, lines = np.random.default_rng(0), ["time,cell,RRU.PrbTotDl"]
    for hour in range(72):
        start = datetime(2026, 3, 6) + timedelta(hours=hour)
        loads = {name: round(rng.uniform(1, 90), 1) for name in ("Süd-1", "007", "NA")}
        loads |= {"NA": "NIL"} if hour == 30 else {}
        lines += [f"{start},{name},{load}" for name, load in loads.items()]
        objects = {f"NRCellDU={name}": [load] for name, load in loads.items()}
        end = (start + timedelta(hours=1)).isoformat()
        text = performance_file("S", end, COUNTERS[:1], objects, dialect, listed, 3600)
        (tmp_path / f"pm/{hour}.xml.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "clean.csv").write_text("\n".join(lines), encoding="utf-8")
    columns = {"time": "time", "cell": "cell", "load": COUNTERS[0]}
    clean, found = (
        read_counters(Counters(file=tmp_path / name, columns=columns, load_unit="percent"))
        for name in ("clean.csv", "pm")
    )
    assert (found.names, found.clock.start_s) == (clean.names, clean.clock.start_s)
    np.testing.assert_array_equal(found.load, clean.load)


def test_subfolders_gzip_and_zip_are_one_table(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/A20260302.0000+0100-0015+0100_Alder").write_text(xml())
    (tmp_path / "day/b.xml.gz").write_bytes(gzip.compress(xml(cells("B1"), "Birch").encode()))
    with zipfile.ZipFile(tmp_path / "day/more.zip", "w") as archive:
        archive.writestr("c.xml.gz", gzip.compress(xml(cells("C1"), "Cedar").encode()))
    assert read_table(tmp_path, COLUMNS).texts("cell") == ["A1", "A2", "B1", "C1"]


def test_results_are_paired_by_their_number_and_suspect_ones_are_missing(read):
    text = xml(cells("A1", "A2", "A3"))
    text = text.replace('<r p="1">10</r><r p="2">1</r>', '<r p="2">1</r><r p="1">10</r>')
    text = text.replace('<r p="1">11</r>', "").replace(">3</r>", ">3</r><suspect>true</suspect>")
    table = read(text)
    np.testing.assert_equal(table.numbers("RRU.PrbTotDl", required=False), [10, np.nan, np.nan])
    np.testing.assert_equal(table.numbers("RRC.ConnMean", required=False), [1, 2, np.nan])


def test_a_cells_units_and_jobs_are_joined_and_a_repeated_file_counts_once(read):
    load = xml({"GNBDUFunction=1,NRCellDU=1": [40]}, counters=COUNTERS[:1])
    users = xml({"GNBCUCPFunction=1,NRCellCU=1": [7]}, counters=COUNTERS[1:])
    other = xml({"GNBDUFunction=1": [5]}, counters=["VS.Temperature"])
    table = read(load, users, load, other)
    assert [table.texts(name) for name in COLUMNS[1:]] == [["1"], ["40"], ["7"]]


def test_of_two_jobs_the_one_with_shorter_periods_counts(read):
    hourly = xml({"NRCellDU=A1": [99, 9]}, end="2026-03-02T01:00:00+01:00", duration_s=3600)
    assert read(hourly, xml({"NRCellDU=A1": [10, 1]})).texts("RRU.PrbTotDl") == ["10"]


@pytest.mark.parametrize(
    ("objects", "names"),
    [
        (["NRCellDU=1", "NRCellDU=1"], ["Alder/1", "Birch/1"]),
        (["Alder/Cell:Local Cell ID=1, Cell Name=A_1, eNodeB ID=9", "B-2"], ["A_1", "B-2"]),
    ],
)
def test_cells_get_the_shortest_names_that_tell_them_apart(read, objects, names):
    files = [xml({name: [1, 2]}, at) for name, at in zip(objects, ["Alder", "Birch"], strict=True)]
    assert read(*files).texts("cell") == names


def test_stations_may_differ_only_in_the_prefix_of_their_names(read):
    text = xml({"ManagedElement=1,ENodeBFunction=1,EUtranCellFDD=1": [1, 2]}, "1")
    files = (text.replace("<fileHeader", f'<fileHeader dnPrefix="MeContext={n}"') for n in "AB")
    assert read(*files).texts("cell") == ["A/1", "B/1"]


def test_the_standards_own_names_serve_as_columns(read):
    table = read(xml(cells("A1")), columns=["endTime", "measObjLdn", COUNTERS[0]])
    assert table.texts("endTime") == [END]
    assert table.texts("measObjLdn") == ["GNBDUFunction=1,NRCellDU=A1"]


def test_only_a_read_of_all_columns_stops_at_a_sample(read, monkeypatch):
    monkeypatch.setattr(performance_table, "SAMPLE_VALUES", 3)
    files = xml(), xml(cells("B1"), "Birch")
    assert (len(read(*files, columns=None)), len(read(*files))) == (2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (xml()[:-40], r"A1\.xml is damaged XML"),
        ("", r"A1\.xml is damaged XML"),
        ('<?xml version="1.0"?><OMeS/>', "of the kind `OMeS`, not a 3GPP performance file"),
        (xml(listed=True).replace("10 1", "10"), "has 1 results for 2 counters"),
        (xml().replace("PT900S", "soon"), "is not a period"),
        (xml().replace(">10<", ">12<"), "`RRU.PrbTotDl` of `A1` at .* as both `10` and `12`"),
        (xml({"NRCellDU=B": ["12,5", 1]}), "`12, 5` is not a number"),
        (xml({"NRCellDU=B": ["high", 1]}), r"A1\.xml, column `RRU.PrbTotDl`: `high` is not a"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(read, text, message):
    with pytest.raises(TableError, match=message):
        read(xml(), text).numbers(COUNTERS[0])


@pytest.mark.parametrize("definition", ['"42"', 'SYSTEM "{file}"'])
def test_no_entity_is_loaded(read, tmp_path, definition):
    (tmp_path / "secret").write_text("42")
    entity = definition.format(file=(tmp_path / "secret").as_uri())
    text = xml().replace("?>", f"?><!DOCTYPE measCollecFile [<!ENTITY e {entity}>]>")
    with pytest.raises(TableError, match="declares XML entities"):
        read(text.replace(">10<", ">&e;<"))


def test_an_outside_definition_of_the_document_is_not_opened(read, tmp_path):
    (tmp_path / "broken.dtd").write_text("<!not a definition")
    doctype = f'<!DOCTYPE measCollecFile SYSTEM "{(tmp_path / "broken.dtd").as_uri()}">'
    assert len(read(xml().replace("?>", f"?>{doctype}"))) == 2


@pytest.mark.parametrize("dialect", ["32435", "28532"])
def test_onaps_samples(shared, dialect):
    table = read_table(shared / f"data/pm/{dialect}_typeA.xml")
    assert table.texts("cell") == ["Gbg-997", "Gbg-998", "Gbg-999"]
    assert table.texts("attTCHSeizures5") == ["238", "898", ""]
    table = read_table(shared / f"data/pm/{dialect}_typeC.xml")
    assert table.texts("cell") == [f"Dublin{n}/objLdn" for n in (1, 2, 3)]
    assert table.texts("zz2") == ["", "222", ""]
