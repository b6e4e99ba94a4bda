import os
import subprocess
import sys

import pytest

import browsers
from helpers import ROOT


@pytest.mark.parametrize(
    ("launches", "downloads", "skipped"),
    [([True], 0, False), ([False, True], 1, False), ([False, False], 1, True)],
)
def test_a_browser_is_downloaded_only_if_none_starts(
    monkeypatch, capsys, launches, downloads, skipped
):
    commands = []
    monkeypatch.setattr(browsers, "can_launch", iter(launches).__next__)
    monkeypatch.setattr(subprocess, "run", commands.append)
    browsers.set_up()
    assert (len(commands), "skipped" in capsys.readouterr().out) == (downloads, skipped)


def test_the_summary_says_when_the_page_was_not_tested(tmp_path):
    kept = {name: text for name, text in os.environ.items() if not name.startswith("CRIB_")}
    bare = kept | {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    words = [sys.executable, "-m", "pytest", "tests/agents/table/test_browser.py", "-k", "phone"]
    ran = subprocess.run(words, cwd=ROOT, env=bare, capture_output=True, text=True, check=True)
    assert "The page was NOT tested" in ran.stdout
    assert "were skipped. They need a Chromium that starts." in ran.stdout
