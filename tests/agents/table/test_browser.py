"""Whole games in Chromium, against a real server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import CRIB, DATA, ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LEGAL = '#hand [aria-disabled="false"]'
SCREENSHOTS = os.environ.get("CRIB_SCREENSHOTS")  # A folder for a picture of each screen.


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not (program and AXE.exists()):
        missing = "The browser tests need chromium on the PATH, and `npm ci` for axe-core."
        (pytest.fail if os.environ.get("CRIB_NEED_BROWSER") else pytest.skip)(missing)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-quic"])


class Server:
    def __init__(self, port=0):
        words = [*CRIB, "play", "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def servers(crib, browser):
    shutil.copytree(DATA / "run-v1", "runs/<b>my run")
    started = [Server()]
    yield started
    for context in browser.contexts:
        context.close()
    started[-1].kill()


class Person:
    def __init__(self, browser, url, size, touch=False, pace=0):
        self.size, self.touch, self.errors, self.seen = size, touch, [], set()
        viewport = {"width": size[0], "height": size[1]}
        self.page = page = browser.new_context(
            viewport=viewport, has_touch=touch, is_mobile=touch
        ).new_page()
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", self.errors.append)
        page.on("request", lambda asked: asked.url.startswith(url) or self.errors.append(asked.url))
        page.add_init_script(f"localStorage.settings = '{json.dumps({'pace': pace})}'")
        page.goto(url)

    def press(self, selector, nth=0):
        target = self.page.locator(selector).nth(nth)
        target.tap() if self.touch else target.click()

    def state(self):
        self.page.wait_for_selector('body:not([data-state="busy"])')
        return self.page.get_attribute("body", "data-state")

    def look(self, screen):
        """The first time that a screen is seen, it must fit and be accessible."""
        if screen in self.seen:
            return
        self.seen.add(screen)
        if SCREENSHOTS:
            self.page.screenshot(path=Path(SCREENSHOTS, f"{self.size[0]}-{screen}.png"))
        too_wide = "all => all.some(each => each.scrollWidth > each.clientWidth)"
        assert not self.page.eval_on_selector_all("html, dialog[open]", too_wide), screen
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run()")["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], screen

    def visit(self, button, sheet):
        self.press(button)
        expect(self.page.locator(sheet)).to_be_visible()
        self.look(sheet.strip("#"))

    def take_turn(self):
        state = self.state()
        if state != "peg" or self.page.locator("#pile .card").count() > 3:
            self.look(state)
        if state == "discard":
            self.press(LEGAL, 0)
            self.press(LEGAL, 4)
            self.press("#discard")
        elif state == "peg":
            self.press(LEGAL)
        elif state == "show":
            self.page.fill("#claim input", "1")  # Almost never right.
            self.press("#claim button")
        elif state == "continue":
            self.press("#continue")
        return state

    def table(self):
        self.state()
        cards = self.page.eval_on_selector_all(
            "main [data-card]", "all => all.map(e => e.dataset.card)"
        )
        return cards, self.page.locator(".score, #count").all_inner_texts()


@pytest.mark.parametrize(
    ("size", "touch", "muggins"),
    [((1280, 800), False, False), ((360, 740), True, True), ((768, 1024), True, False)],
)
def test_a_whole_game_by_mouse_or_touch(browser, servers, size, touch, muggins):
    person = Person(browser, servers[0].url, size, touch)
    page = person.page
    expect(page.locator("#opponents")).to_contain_text("<b>my run")
    person.look("lobby")
    page.set_checked("[name=muggins]", muggins)
    page.select_option("[name=target]", target := "61" if touch else "121")
    person.press("#deal")
    page.wait_for_selector('[data-state="discard"]')
    for button, sheet in (
        ("#open-seal", "#seal"),
        ("#open-settings", "#settings"),
        ("#hint", "#hint-sheet"),
    ):
        person.visit(button, sheet)
        person.press(f"{sheet} [data-close]")
    assert page.locator("#hint-sheet tbody tr").count() == 15
    for _ in range(3):
        person.take_turn()
    before = person.table()
    page.reload()
    assert person.table() == before
    said = set()
    while person.take_turn() != "over":
        said.update(page.locator("#spoken p").all_inner_texts())
    assert any(" hand: " in line for line in said)
    assert any("muggins for" in line for line in said) == muggins
    assert target in page.locator(".score").all_inner_texts()

    person.visit("#review", "#review-sheet")
    expect(page.locator("#review-sheet")).to_contain_text("Every deal follows from the seed")
    with page.expect_download() as saved:
        person.press("#save-record")
    title = page.inner_text("#review-title")
    person.press("#again")
    page.wait_for_selector('[data-state="discard"]')
    person.visit("#open-statistics", "#statistics")
    expect(page.locator("#statistics tbody")).to_contain_text("champion")
    page.set_input_files("#upload", saved.value.path())
    expect(page.locator("#review-sheet[open] h2")).to_have_text(title)
    page.goto(servers[0].url + "rules.html")
    person.look("rules")
    assert person.errors == []


def test_a_whole_game_by_keyboard_with_animation(browser, servers):
    person = Person(browser, servers[0].url, (1280, 800), pace=0.02)
    page, keys = person.page, person.page.keyboard
    expect(page.locator("#opponents :checked")).to_be_focused()
    for key in ("ArrowUp", "Tab", "ArrowDown", "Tab", "Tab", "Space", "Enter"):
        keys.press(key)
    page.wait_for_selector('[data-state="discard"]')
    expect(page.locator("#seat-1 .name")).to_have_text("heuristic")
    moves = {"discard": ["Space", "ArrowLeft", "Space", "Enter"], "show": ["4", "Enter"]}
    while (state := person.state()) != "over":
        for key in moves.get(state, ["Enter"]):
            keys.press(key)
    assert "61" in page.locator(".score").all_inner_texts()
    keys.press("Enter")
    expect(page.locator("#review-sheet .plot")).to_be_visible()
    assert person.errors == []


def test_the_form_gives_a_scoring_to_a_match_alone(browser, servers):
    person = Person(browser, servers[0].url, (1280, 800))
    for match_to, scoring in (("5", "acc"), ("0", None)):
        person.page.select_option("[name=match_to]", match_to)
        if scoring:
            person.page.select_option("[name=scoring]", scoring)
        with person.page.expect_response("**/api/games") as dealt:
            person.press("#deal")
        assert dealt.value.json()["setup"]["scoring"] == scoring
        person.page.wait_for_selector('[data-state="discard"]')
        person.press("#open-lobby")


def test_a_double_click_plays_one_card(browser, servers):
    person = Person(browser, servers[0].url, (1280, 800))
    person.press("#deal")
    person.page.wait_for_selector('[data-state="discard"]')
    person.take_turn()
    assert person.state() == "peg"
    person.page.locator(LEGAL).nth(1).dblclick(delay=200)
    person.state()
    assert person.page.locator("#hand .card").count() == 3


def test_a_killed_server_resumes_at_the_same_card(browser, servers):
    person = Person(browser, servers[0].url, (1280, 800))
    person.press("#deal")
    person.page.wait_for_selector('[data-state="discard"]')
    for _ in range(3):
        person.take_turn()
    before = person.table()
    servers[0].kill()
    person.take_turn()
    assert person.state() == "trouble"
    servers.append(Server(servers[0].url.split(":")[-1].strip("/")))
    person.press("#retry")
    person.page.wait_for_selector('[data-state="peg"]')
    assert person.table() == before == Person(browser, servers[1].url, (360, 740)).table()
