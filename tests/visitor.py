"""A person at the table's page, with a mouse, a finger or a keyboard."""

import json
import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from browsers import AXE, FIREFOX
from crib_agents.table.launch import Launcher
from crib_agents.table.server import startup
from crib_agents.table.server.startup import StartupApp
from helpers import THOROUGH

LEGAL = '#hand [aria-disabled="false"]'
SCREENSHOTS = os.environ.get("CRIB_SCREENSHOTS")  # A folder for a picture of each screen.
SIZES = [(1280, 800), (360, 640), (667, 375), (390, 664)]
_MISFITS = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const wide = all("html, dialog[open], #notes").filter((e) => e.scrollWidth > e.clientWidth);
    const outside = all("nav *, main .card, main button, #message, #panel").filter((each) => {
        const { left, top, right, bottom } = each.getBoundingClientRect();
        return Math.min(left, top, innerWidth - right, innerHeight - bottom) < -1;
    });
    const tall = all("html:has(#panel)").filter((e) => e.scrollHeight > e.clientHeight);
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const boxes = all("main .card, #actions button").map((each) => each.getBoundingClientRect());
    const covered = all(".dealer, .score, #calls p").filter((each) =>
        boxes.some((box) => meet(box, each.getBoundingClientRect())));
    const edge = document.querySelector("main")?.getBoundingClientRect().right;
    const cut = all(".dealer").filter((each) => each.getBoundingClientRect().right > edge);
    return [...wide, ...tall, ...outside, ...covered, ...cut]
        .map((each) => each.cloneNode().outerHTML);
}"""
# The page tells a double tap by its times, so a visitor has a clock that no machine can upset.
_CLOCK = """
window.now = 0;
window.gap = 1000;
addEventListener("pointerdown", () => (now += gap), true);
Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
"""
_FROM_FOCUS = "each => each.compareDocumentPosition(document.activeElement)"
_FOLLOWING = 4
# Behind a dialog all is inert, and it is checked when it is not.
_VIOLATIONS = """axe
    .run(document.querySelector("dialog[open]") ?? document, { resultTypes: ["violations"] })
    .then((found) => found.violations)"""
_UNCOVERED = """(cards) => cards.every((card) => {
    const { x, y, width, height } = card.getBoundingClientRect();
    const at = (share) => document.elementFromPoint(x + width * share, y + height * share);
    return [0.1, 0.5, 0.9].every((share) => card.contains(at(share)));
})"""


@contextmanager
def served_table():
    """Serves from this process. Yields a function that opens the table, and gives its address."""
    startup_app = StartupApp(None)
    with startup.listen(startup.LOOPBACK, 0) as socket, startup.serving(startup_app, socket):

        def open_table():
            Launcher(None, {}, 30).serve_from(startup_app)
            return f"http://{startup.LOOPBACK}:{socket.getsockname()[1]}/"

        yield open_table


class Visitor:
    def __init__(self, browser, url, size=SIZES[0], by="mouse", **settings):
        if FIREFOX and by == "touch":  # Playwright's taps do nothing there.
            by = "mouse"
        self.size, self.by, self.errors, self.seen = size, by, [], set()
        touch = {"has_touch": True, "is_mobile": True} if by == "touch" else {}
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **touch)
        self.page = page = context.new_page()
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_default_timeout(20_000)
        expect.set_options(timeout=20_000)  # A first use may compile a kernel.
        page.on("request", lambda asked: asked.url.startswith(url) or self.errors.append(asked.url))
        # Firefox runs this in the blank first page too, which has no storage.
        store = f"localStorage.settings ??= '{json.dumps({'pace': 0} | settings)}'"
        page.add_init_script(f"if (location.host) {store}")
        page.add_init_script(_CLOCK)
        page.goto(url)

    def press(self, selector, nth=0):
        target = self.page.locator(selector).nth(nth)
        if self.by != "keyboard":
            return target.tap() if self.by == "touch" else target.click()
        self.tab_to(target)
        self.page.keyboard.press("Space" if target.get_attribute("type") == "checkbox" else "Enter")

    def double_tap(self, selector, nth=0):
        """The second tap is quick, but comes after all that the first one did."""
        (target := self.page.locator(selector).nth(nth)).scroll_into_view_if_needed()
        box = target.bounding_box()
        tap = self.page.touchscreen.tap if self.by == "touch" else self.page.mouse.click
        for gap in (1000, 200):
            self.page.evaluate(f"gap = {gap}")
            tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            self.state()
        self.page.evaluate("gap = 1000")

    def tab_to(self, target):
        expect(target).to_be_visible()
        for _ in range(60):
            if not (found := target.evaluate(_FROM_FOCUS)):
                return
            self.page.keyboard.press("Shift+Tab" if found & _FOLLOWING else "Tab")
        raise AssertionError(f"The keyboard cannot reach {target}.")

    def swipe(self, across):
        box = self.page.locator("#middle").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        if self.by == "touch":
            session = self.page.context.new_cdp_session(self.page)
            for kind, steps in (("Start", [0]), ("Move", [0.5]), ("Move", [1]), ("End", [])):
                points = [{"x": x + across * step, "y": y} for step in steps]
                session.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )
        else:
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            self.page.mouse.move(x + across, y)
            self.page.mouse.up()

    def state(self):
        ready = 'body:not([data-state="busy"], [data-state="waiting"])'
        return self.page.wait_for_selector(ready).get_attribute("data-state")

    def reach(self, state):
        self.page.wait_for_selector(f'[data-state="{state}"]')

    def go(self, address, state=None):
        self.page.evaluate("address => { location.hash = address }", address)
        if state:
            self.reach(state)

    def reads(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def cards(self, selector):
        return self.page.eval_on_selector_all(selector, "all => all.map(e => e.dataset.card)")

    def sees_whole(self, selector):
        return self.page.eval_on_selector_all(selector, _UNCOVERED)

    def table(self):
        self.state()
        return self.cards("main [data-card]"), self.page.locator(".score, #count").all_inner_texts()

    def look(self, screen):
        """The first time that a screen is seen, it must fit and be accessible."""
        if screen in self.seen:
            return
        self.seen.add(screen)
        self.picture(screen)
        assert self.misfits() == [], screen
        # The checker is slow, and each size has the same elements.
        if THOROUGH or self.size == SIZES[1]:
            self._check_accessibility(screen)

    def picture(self, screen):
        if SCREENSHOTS:
            self.page.screenshot(path=Path(SCREENSHOTS, f"{self.size[0]}-{screen}.png"))

    def misfits(self):
        return self.page.evaluate(_MISFITS)

    def _check_accessibility(self, screen):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8") + ";0")
        found = self.page.evaluate(_VIOLATIONS)
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert not serious, (screen, [(v["id"], v["nodes"][0]["html"]) for v in serious])

    def open(self, button, sheet):
        self.press(button)
        expect(self.page.locator(sheet)).to_be_visible()

    def take_turn(self):
        """Its moves are legal and thoughtless."""
        state = self.state()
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
