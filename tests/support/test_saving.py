import subprocess
import sys
from pathlib import Path

import pytest

from greenctl.support.saving import write_file, write_folder

FILES = {"a": b"1", "b": b"2"}


def test_a_link_is_written_through(write, tmp_path):
    target = write("elsewhere/junit.xml", "old")
    (tmp_path / "link").symlink_to(target)
    write_file(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert target.read_text() == "new"


def test_a_kill_while_filling_an_empty_folder_does_not_block_the_retry(tmp_path):
    script = (
        "import os; from pathlib import Path; from greenctl.support.saving import *; "
        "os.fsync = lambda descriptor: os._exit(9); write_folder(Path('.'), {'a': b'1'})"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    write_folder(tmp_path, FILES)
    assert {name: (tmp_path / name).read_bytes() for name in FILES} == FILES


def test_an_interruption_between_two_files_leaves_the_folder_empty(tmp_path, monkeypatch):
    rename = Path.rename

    def interrupted(path, target):
        if target == tmp_path / "b":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, FILES)
    assert list(tmp_path.iterdir()) == []
