"""A saved verification opens whole, and gives its page and workbook without its data."""

import json
from pathlib import Path

import greenctl

FOLDER = Path(__file__).parent / "verification"


def test_a_saved_verification_opens_and_is_drawn(tmp_path):
    report = greenctl.open_run(FOLDER).report
    assert report.to_dict() == json.loads((FOLDER / "report.json").read_text("utf-8"))
    page = greenctl.report([FOLDER], out=tmp_path, xlsx=tmp_path / "proof.xlsx")
    assert "Undo the change in S01-1-L2600" in page.read_text("utf-8")
    assert (tmp_path / "proof.xlsx").is_file()
