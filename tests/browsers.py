"""Finds a browser for the tests. Run as a script, it downloads one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
# The path of a Firefox to use in place of Chromium. Firefox 153 ESR works with Playwright 1.60;
# Playwright 1.66 sends it a command that it lacks.
FIREFOX = os.environ.get("CRIB_FIREFOX")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The shell has no window to build for each page, which saves a third of the browser's time.
_NAMES = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"


def launch(playwright):
    """The machine's own Chromium, or else Playwright's. None if neither starts."""
    if FIREFOX:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
    installed = filter(None, map(shutil.which, _NAMES))
    for program in (*installed, None):
        try:
            return playwright.chromium.launch(executable_path=program, args=_QUIET)
        except Error:
            continue
    return None


def can_launch():
    with sync_playwright() as playwright:
        return launch(playwright) is not None


def set_up():
    """It never fails, since the other tests need no browser."""
    if can_launch():
        return
    print("Downloading Chromium for the browser tests. This takes a minute, once.", flush=True)
    subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"])
    if not can_launch():
        print("No browser could be set up, so the browser tests will be skipped.")


if __name__ == "__main__":
    set_up()
