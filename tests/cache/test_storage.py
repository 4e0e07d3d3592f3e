from pathlib import Path

import pytest

from socialbench import InputError
from socialbench.cache.storage import atomic_write, new_folder
from support.corpora import small_tables
from support.files import save_folder


def test_a_folder_filled_during_the_work_stays():
    with pytest.raises(InputError, match="exists already"), new_folder(Path("out")):
        save_folder("out", small_tables())
    assert len(list(Path("out").iterdir())) == 2


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    def write_half():
        with atomic_write(tmp_path / "file") as scratch:
            scratch.write_text("half")
            raise OSError("disk full")

    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
