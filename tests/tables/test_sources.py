"""Folders, archives, and reading a block at a time."""

import csv
import gzip
import io
import lzma
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenctl.tables import delimited, unpacking
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.sources import sources_in

TABLE = b"cell,load\na,1\n"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def test_an_archive_of_one_table_is_that_table(tmp_path):
    members = {"out/a.csv.gz": gzip.compress(TABLE), "README.txt": "x", "__MACOSX/._a.csv": "x"}
    table = read_table(zipped(tmp_path / "t.zip", members))
    assert (table.texts("cell"), table.path) == (["a"], tmp_path / "t.zip/out/a.csv.gz")


def test_one_of_an_archives_tables_is_chosen_by_name(tmp_path):
    path = zipped(tmp_path / "t.zip", {"b.csv": b"cell,load\nb,2\n", "a.csv": TABLE})
    assert [read_table(source).texts("cell") for source in sources_in(path)] == [["a"], ["b"]]
    assert read_table(path, sheet="b.csv").texts("cell") == ["b"]
    with pytest.raises(TableError, match=r"several tables: `a\.csv`, `b\.csv`"):
        read_table(path)


def test_a_folder_of_tables_leaves_out_subfolders_clutter_and_other_xml(tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("a.csv", ".DS_Store", "~$a.xlsx", "old/b.csv", "manifest.xml"):
        (tmp_path / name).write_bytes(TABLE)
    assert [source.path.name for source in sources_in(tmp_path)] == ["a.csv"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lzma.compress(TABLE), "pack it with zip or gzip"),
        (gzip.compress(TABLE)[:-9], "cannot read"),
        (b"PK\x05\x06" + bytes(18), "holds no table"),
    ],
)
def test_a_bad_archive_names_the_cause(tmp_path, data, message):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(TableError, match=message):
        read_table(tmp_path / "t")


@pytest.mark.parametrize("kind", ["gz", "zip", "gz in zip"])
def test_an_archive_past_the_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(unpacking, "MAX_FILE_BYTES", 1 << 20)
    monkeypatch.setattr(unpacking, "BLOCK_BYTES", 1 << 12)
    monkeypatch.setattr(delimited, "_parsed", lambda *_: pytest.fail("rows were parsed"))
    data, path = TABLE + b"a,1\n" * (1 << 18), tmp_path / "t"
    path.write_bytes(data := gzip.compress(data) if "gz" in kind else data)
    with pytest.raises(TableError, match="larger than the limit"):
        read_table(zipped(path, {"t.csv": data}) if "zip" in kind else path)


def test_memory_does_not_follow_empty_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr(unpacking, "_SMALL_BYTES", 64)
    (tmp_path / "t").write_bytes(gzip.compress(TABLE + b"\n" * 8_000_000 + b"b,2\n", 1))
    tracemalloc.start()
    table = read_table(tmp_path / "t")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table.texts("cell"), table.row_number(1)) == (["a", "b"], 8_000_003)
    assert peak < 3_000_000


NAMES = st.text('aü,"\n ', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.none() | NAMES, max_size=12),
    st.integers(24, 60),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_size_of_a_block_changes_nothing(tmp_path_factory, names, size, encoding, line_end):
    names, text = [*names, "last"], io.StringIO()
    rows = ([name, 1] if name else [] for name in names)
    csv.writer(text, lineterminator=line_end).writerows([["cell", "load"], *rows])
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "BLOCK_BYTES", size)
        patch.setattr(delimited, "_VALUES_AT_ONCE", 6)
        table = read_table(path, ["cell", "load"])
    found = [(table.row_number(index), name) for index, name in enumerate(table.texts("cell"))]
    assert found == [(row, name) for row, name in enumerate(names, 2) if name]


def test_where_keeps_its_rows_from_every_block_and_suggests_others(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "BLOCK_BYTES", 64)
    (tmp_path / "t").write_text("net,n\n" + "".join(f"net{n % 3},{n}\n" for n in range(30)))
    table = read_table(tmp_path / "t", ["n"], where={"net": "net1"})
    assert table.numbers("n").tolist() == list(range(1, 30, 3))
    with pytest.raises(TableError, match="did you mean `net"):
        read_table(tmp_path / "t", ["n"], where={"net": "net4"})
