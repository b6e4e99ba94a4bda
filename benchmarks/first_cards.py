"""The wait from `crib play` to the first cards on the page, with nothing compiled yet.

Give it another checkout, such as an earlier release, to have each as a ratio to that one's.
It needs the browser of the tests.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, sync_playwright

from manual import Row, Table, parse

FIRST_CARDS = Table("results.md", "first-cards", ["Opponent", "Wait", "Processor time"])
OPPONENTS = ["novice", "greedy", "champion"]
_RUNS = 2


def first_cards(browser: Browser, checkout: Path, opponent: str) -> tuple[float, float]:
    """Seconds by the clock and of the server's processor, with Deal pressed at once."""
    with TemporaryDirectory() as folder, browser.new_page() as page:
        path = os.pathsep.join(map(str, (checkout, checkout / "agents")))
        places = {"PYTHONPATH": path, "NUMBA_CACHE_DIR": folder, "CRIB_HOME": folder}
        command = [sys.executable, "-m", "crib_agents", "play", opponent, "--no-browser"]
        page.set_default_timeout(300_000)
        page.add_init_script("localStorage.settings = JSON.stringify({ pace: 0 })")  # No animation.
        began = time.perf_counter()
        with subprocess.Popen(
            [*command, "--port", "0"],
            cwd=folder,
            env=os.environ | places,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            try:
                assert server.stdout
                page.goto(server.stdout.readline().split()[-1])
                page.wait_for_function("() => document.querySelector('#lobby').open")
                page.click("#deal")
                page.wait_for_function("() => document.body.dataset.state === 'discard'")
                return time.perf_counter() - began, sum(psutil.Process(server.pid).cpu_times()[:2])
            finally:
                server.kill()


def rows(browser: Browser, opponents: list[str], peer: Path | None) -> Iterator[Row]:
    checkouts = [Path(__file__).resolve().parents[1], *([peer.resolve()] if peer else [])]
    for opponent in opponents:
        # They take turns, so that a busy machine slows both alike.
        runs = [[first_cards(browser, each, opponent) for each in checkouts] for _ in range(_RUNS)]
        cells = []
        for clock in range(2):
            ours, *theirs = (mean(run[at][clock] for run in runs) for at in range(len(checkouts)))
            ratio = "".join(f", {ours / each:.2f} of the peer's {each:.1f} s" for each in theirs)
            cells.append(f"{ours:.1f} s{ratio}")
        yield [f"`{opponent}`", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", help="the folder of another checkout")
    parser.add_argument("--against", nargs="+", default=OPPONENTS, help="the opponents to time")
    asked = parse(parser)
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        FIRST_CARDS.publish(rows(browser, asked.against, asked.peer), asked.write)


if __name__ == "__main__":
    main()
