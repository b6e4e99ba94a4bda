import os
from pathlib import Path

import pytest

from crib_agents.support.files import check_writable, whole_file, write_whole
from crib_env.errors import InputError


def test_of_two_writers_at_once_one_whole_file_wins(tmp_path):
    path = tmp_path / "games.csv"
    with whole_file(path) as slow:
        slow.write(b"slow " * 10_000)
        with whole_file(path) as quick:
            quick.write(b"quick")
            assert len(list(tmp_path.glob(".*.draft"))) == 2
        assert path.read_bytes() == b"quick"
        slow.write(b"end")
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"slow " * 10_000 + b"end", [path.name])


def test_a_write_that_is_broken_off_leaves_the_old_file_and_no_draft(tmp_path):
    write_whole(path := tmp_path / ("x" * 250), "old")
    check_writable(path)
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", [path.name])


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="it names a descriptor by a path")
def test_a_file_that_the_shell_opened_is_written_where_it_stands(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        log.write(b"one ")
        write_whole(Path(f"/dev/fd/{log.fileno()}"), "two ")
        log.write(b"three")
    assert (tmp_path / "log").read_text() == "one two three"
    with (tmp_path / "log").open() as log, pytest.raises(InputError, match="Cannot write"):
        check_writable(Path(f"/dev/fd/{log.fileno()}"))
