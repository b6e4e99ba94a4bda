"""Run as a script, it remakes docs/table.png from the page as it is now."""

import os
from contextlib import chdir
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import browsers
from helpers import ROOT
from stored_games import store_game
from visitor import Visitor, served_table

SEED, MOVES = 5, 17  # A card has just scored, and the hint has a reply to warn of.


def take_picture():
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        os.environ["CRIB_HOME"] = folder
        store_game(SEED, MOVES, "champion")
        with served_table() as open_table:
            person = Visitor(browsers.launch(playwright), open_table(), tips=False)
            person.press("#hint")
            person.press("#coach summary")
            person.page.screenshot(path=ROOT / "docs" / "table.png")


if __name__ == "__main__":
    take_picture()
