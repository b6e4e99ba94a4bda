"""Each test makes this machine behave as Windows is documented to, in one respect."""

import io
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from crib_agents import load_player
from crib_agents.cli import main
from crib_agents.cli.common import command
from crib_agents.parallel.executor import Executor
from crib_agents.support import files, shell
from crib_env import Game
from crib_env.errors import InputError
from helpers import EXAMPLES

WINDOWS = SimpleNamespace(platform="win32")


def test_a_file_that_is_open_elsewhere_is_replaced_once_it_is_closed(tmp_path, monkeypatch):
    in_use, replace, refusals = PermissionError(13, "Access is denied"), os.replace, 2
    in_use.winerror = 5

    def replace_unless_open(draft, path):
        nonlocal refusals
        if (refusals := refusals - 1) >= 0:
            raise in_use
        replace(draft, path)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda seconds: None))
    files.write_whole(path := tmp_path / "games.csv", "first")
    refusals = 100
    with pytest.raises(InputError, match="another program has it open"):
        files.write_whole(path, "second")
    assert (path.read_text(), os.listdir(tmp_path)) == ("first", ["games.csv"])


def test_a_command_to_paste_has_double_quotes_and_bare_backslashes(monkeypatch):
    monkeypatch.setattr(shell, "sys", WINDOWS)
    assert command("eval", r"runs\a", r"my runs\b").endswith(r' eval runs\a "my runs\b"')


@pytest.mark.skipif(os.name == "nt", reason="its bot is a shell script")
def test_a_bot_is_started_by_the_path_at_which_it_was_found(tmp_path, monkeypatch):
    """Windows finds `mybot` as mybot.cmd, but cannot start it by that name."""
    (script := tmp_path / "mybot.cmd").write_text(
        f"#!/bin/sh\nexec '{sys.executable}' '{EXAMPLES / 'bot.py'}'\n"
    )
    script.chmod(0o755)
    monkeypatch.setattr(shutil, "which", {"mybot": str(script)}.get)
    with pytest.raises(FileNotFoundError):
        subprocess.run(["mybot"])
    player, view = load_player("cmd:mybot"), Game(seed=0, dealer=1).view(0)
    assert set(player.discard(view)) < set(view.hand)
    player.close()


def test_more_workers_than_the_system_can_wait_for_are_cut_down(monkeypatch):
    """The limit is 61. Here it is 1, so that one process is started."""
    from loky import process_executor

    monkeypatch.setattr(process_executor, "sys", SimpleNamespace(**vars(sys) | vars(WINDOWS)))
    monkeypatch.setattr(process_executor, "_MAX_WINDOWS_WORKERS", 1)
    with pytest.warns(UserWarning, match="On Windows"):
        pids = list(Executor(3).map(lambda _: os.getpid(), range(8), "processes"))
    assert (len(pids), len(set(pids))) == (8, 1)


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
@pytest.mark.parametrize(
    ("words", "status", "shown"),
    [("eval --help", 0, "±"), ("score 5♥ 5♥ 5S JD --starter 5D", 2, "5H"), ("名", 2, r"\u540d")],
)
def test_a_console_with_an_old_code_page_gets_text(monkeypatch, encoding, words, status, shown):
    console = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, console)
    with pytest.raises(SystemExit) as end:
        main(words.split())
    assert end.value.code == status
    assert shown in console.buffer.getvalue().decode(encoding)
