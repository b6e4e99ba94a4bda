"""The page in a browser, against a real server."""

import re
import shutil
import subprocess
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

import browsers
from crib_agents import evaluate, tournament, write_report
from crib_agents.coach.analysis import hint
from crib_agents.coach.to_json import hint_json
from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.records import Records
from crib_env import score_hand
from helpers import CRIB, DATA, THOROUGH
from stored_games import store_game
from visitor import SIZES, Visitor

HANDS = ["mouse", "touch", "keyboard"]
MOUSE, FINGER, KEYBOARD = zip(SIZES, HANDS, strict=False)


def ways(*usual):
    """Each test takes a few sizes and ways to press, since all of them would take minutes."""
    chosen = list(product(SIZES, HANDS)) if THOROUGH else usual
    return pytest.mark.parametrize(("size", "by"), chosen, ids=str)


def check_hint(person):
    view = History(home()).load(1).view
    best = hint_json(hint(view))["best"]
    person.press("#hint")
    person.reads("#coach h2", "Throw" if view.phase == "discard" else "Play")
    marked = best[0] if view.phase == "discard" else [card for [card] in best]
    assert set(person.cards("[data-mark]")) == set(marked)
    assert person.sees_whole("#hand .card")
    person.look(f"hint-{view.phase}")
    person.press("#coach summary")
    expect(person.page.locator("#coach tbody tr").last).to_be_visible()
    assert person.page.locator("#coach tbody tr").count() == (
        15 if best[0][1:] else len(view.legal)
    )
    person.page.locator("#coach th").first.evaluate("e => e.scrollIntoView()")
    person.look(f"details-{view.phase}")


def check_count(person):
    """Says whether the count had anything to light."""
    cards, [starter] = person.cards("#pile .card"), person.cards("#deck [data-card]")
    whose = person.page.inner_text("#count")
    items = score_hand(cards, starter, crib=whose.endswith("crib")).items
    person.reads("#coach h2", whose)
    points = person.page.locator(".items strong").all_inner_texts()
    assert points == [str(item.points) for item in items]
    if items:
        person.press(".items button", len(items) - 1)
        assert set(person.cards(".lit")) == set(items[-1].cards)
    return len(items) > 1


@ways(MOUSE, FINGER)
def test_a_game_explains_its_points_its_hints_and_its_result(visit, size, by):
    store_game(seed=3, moves=0, opponent="novice", target=45, muggins=True, match_to=7)
    person, hinted = visit(size, by), set()
    page = person.page
    person.reach("discard")
    person.reads("#tip", "The first to 45 wins")
    person.look("discard")
    figure = "e => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a"
    assert page.locator("#board text").first.evaluate(figure) > 11.9
    person.press("#dismiss")
    expect(page.locator("#tip")).to_be_hidden()
    person.open("#open-settings", "#settings")
    person.press("[name=grades]")
    person.look("options")
    person.press("#settings [data-close]")
    while (state := person.state()) != "over":
        if state == "peg" and hinted == {"discard"}:
            person.reads("#coach h2", "Throwing")
            person.look("grade")
        if state in {"discard", "peg"} - hinted:
            hinted.add(state)
            check_hint(person)
        if state == "peg" and page.locator("#calls .scores").count() and person.cards("#pile .lit"):
            assert page.locator("#calls span").last.inner_text() in page.inner_text("#log")
            person.look("call")
        if state == "continue" and "Muggins" in page.inner_text("#calls"):
            person.reads("#coach h2", "but the claim was 1")
            person.reads("#message", "Nell calls muggins, and takes the")
            person.look("muggins")
        elif state == "continue" and "count" not in person.seen and check_count(person):
            person.look("count")
        elif state == "show":
            person.look("claim")
        person.take_turn()
    assert {"call", "muggins", "count", "grade"} <= person.seen
    table_game = History(home()).load(1)
    logged = page.locator("#log").text_content()
    last = max(at for at, event in enumerate(table_game.events) if event["kind"] == "deal")
    assert all(event["reason"] in logged for event in table_game.events[last:])
    person.reads("#result", f"45 to {min(table_game.game.scores)}")
    person.reads(
        "#result", "The match is to 7: you {}, Nell {}.".format(*table_game.match_points())
    )
    person.look("result")
    person.press("#next")
    person.reach("discard")
    person.reads("#match", "Match to 7: you {}, Nell {}".format(*table_game.match_points()))
    expect(page.locator("#tip")).to_be_hidden()


@ways(FINGER, KEYBOARD)
def test_a_review_steps_through_the_game_as_it_was(visit, size, by):
    record = store_game(seed=5, opponent="expert", hints=[1, 2]).record()
    turns = [turn for turn in record.turns() if turn.seat == 0]
    theirs = next(turn.view.hand for turn in record.turns() if turn.seat == 1)
    person = visit(size, by)
    page = person.page
    person.press("#review")
    person.reach("review")
    person.reads("#summary", "the cards that were dealt follow from the seed")
    start = int(re.search(r"from (\d+)% to 0%", page.inner_text("#summary"))[1])
    parts = [int(text.replace("−", "-")) for text in page.locator(".split dd").all_inner_texts()]
    assert start + sum(parts) == 0
    person.look("review-summary")
    person.press("#step-on")
    assert person.cards("#hand .card") == list(turns[0].view.hand)
    assert set(person.cards('[data-mark^="Yours"]')) == set(turns[0].move.split())
    assert person.cards("#their-hand [data-card]") == []
    person.press("#reveal")
    assert set(person.cards("#their-hand [data-card]")) <= set(theirs)
    assert len(person.cards("#their-hand [data-card]")) in (4, 6)
    for place, step in ((1, 1), (2, 1), (1, -1)):
        if by == "keyboard":
            page.keyboard.press("ArrowRight" if step > 0 else "ArrowLeft")
        else:
            person.swipe(-80 * step)
        person.reads("#step-name", f"{place + 1} of")
        assert person.cards("#hand .card") == list(turns[place].view.hand)
    person.press("#next-error")
    person.reads("#coach h2", re.compile("an inaccuracy|a mistake|a blunder"))
    assert person.cards('[data-mark="Best"]')
    person.look("review-error")
    steps = int(page.get_attribute("#graph", "aria-valuemax"))
    if by == "keyboard":
        page.keyboard.press("End")
        person.reads("#coach h2", "The end of deal")
    else:
        person.press("#graph")
    assert int(page.get_attribute("#graph", "aria-valuenow")) > steps / 3
    person.look("review-step")
    person.press("#leave")
    person.reach("over")


@ways(FINGER)
def test_practice_brings_back_mistakes_and_takes_any_position(visit, size, by):
    store_game(seed=5, target=61)
    person = visit(size, by)
    page = person.page
    person.reach("over")
    person.open("#open-practice", "#practice")
    person.reads("#puzzle-count", "to solve, and 0 solved")
    person.look("practice")
    person.press("[data-go='puzzle/mistakes']")
    person.reads("#coach", "from your game against Pip, on")
    person.look("puzzle")
    [(move,)] = History(home()).run("SELECT move FROM puzzles ORDER BY cost DESC LIMIT 1")
    best = hint(History(home()).load(1).record().game(move).view(0)).moves[0].cards
    for card in best:
        person.press(f"#hand [data-card='{card}']")
    if len(best) == 2:
        person.press("#discard")
    person.reads("#message", "Right!")
    person.reads("#coach", "and 1 solved")
    for kind in ("discard", "play", "endgame"):
        person.press("#open-practice")
        person.press(f"[data-go='puzzle/{kind}']")
        person.reads("#coach h2", "Which")
        person.take_turn()
        person.reach("answered")
        assert person.cards('[data-mark^="Yours"]')
        if kind == "play":
            person.look("drill")
    person.press("#next-puzzle")
    person.reads("#coach h2", "Which")
    person.press("#open-practice")
    person.open("#open-analysis", "#analysis")
    page.fill("[name=hand]", "5 5")
    person.press("#analyse")
    person.reads("#position-error", "six cards")
    page.select_option("#position [name=phase]", "peg")
    typed = {"hand": "A 4 4 5", "starter": "8", "discards": "7 9", "played": "6 A 7 4 6"}
    for name, text in (typed | {"mine": 114, "theirs": 105}).items():
        page.fill(f"#position [name={name}]", str(text))
    page.select_option("#position [name=scoring]", "acc")
    person.look("position")
    person.press("#analyse")
    person.reads("#coach", "no flush")
    person.reads("#coach", "score 2, 3 and 3")
    assert [card[0] for card in person.cards("[data-mark]")] == ["4"]
    person.look("analysis")
    person.press("#leave")
    person.reach("over")


@ways(FINGER)
def test_a_game_that_is_left_is_asked_about_and_can_be_found_again(visit, size, by):
    shutil.copytree(DATA / "run-v1", "runs/<b>my run")
    shutil.copytree(DATA / "home-v1", home())
    store_game(seed=6, opponent="regular", target=61, hints=[2])
    store_game(seed=7, opponent="heuristic", moves=3)
    person = visit(size, by)
    page, before = person.page, person.table()
    person.open("#open-lobby", "#lobby")
    person.reads("#unfinished", "Leave your game against Hugh?")
    person.reads("#opponents", "<b>my run")
    person.look("lobby")
    person.press("#deal")
    person.reach("discard")
    person.press("#dismiss")  # On a phone, the footer gives way to a tip.
    person.open("#open-seal", "#seal")
    person.look("seal")
    person.press("#seal [data-close]")
    person.open("#open-history", "#history")
    expect(page.locator("#games small", has_text="accuracy")).to_have_count(2)
    person.reads("#games", "1 hint")
    person.look("history")
    with page.expect_download() as saved:
        person.press("#games a", -1)
    record = Records(History(home())).text(1)
    assert browsers.FIREFOX or saved.value.path().read_text() == record  # Firefox gives no file.
    person.press("#show-progress")
    expect(page.locator("#progress circle")).to_have_count(2 * 2 * 2)
    person.look("progress")
    person.press("#show-games")
    person.press("#games .resume", 1)
    person.reach("peg")
    assert person.table() == before
    person.press("#open-history")
    person.press("#games .open")
    person.reads("#message", "Reg, ")
    person.press("nav a")
    person.reads("main", "one short of the target")
    person.look("rules")


def test_a_first_game_by_shortcut_keys_with_animation(visit):
    person = visit(SIZES[0], "keyboard", pace=0.02)
    page, keys = person.page, person.page.keyboard
    expect(page.locator("#opponents :checked")).to_be_focused()
    for key in ("ArrowUp", "Tab", "ArrowDown", "Tab", "Tab", "Space", "Enter"):
        keys.press(key)
    person.reach("discard")
    person.reads("#seat-1 .name", "Pip")
    keys.press("h")
    person.reads("#coach h2", "Throw")
    moves = {"discard": ["Space", "6", "Enter"], "show": ["4", "Enter"]}
    while (state := person.state()) != "over":
        for key in moves.get(state, ["Enter"]):
            keys.press(key)
    assert "61" in page.locator(".score").all_inner_texts()
    keys.press("Enter")
    person.reach("review")
    keys.press("Escape")
    person.reach("over")


def test_counts_go_on_by_themselves_and_can_be_read_at_instant_speed(visit):
    store_game(seed=3, moves=7)
    person = visit(advance=True)
    while person.state() != "continue":
        person.take_turn()
    begun, whose = time.monotonic(), person.page.inner_text("#count")
    expect(person.page.locator("#count")).not_to_have_text(whose)
    assert time.monotonic() - begun > 1


def test_the_form_gives_a_scoring_to_a_match_alone(visit):
    person = visit()
    for match_to, scoring in (("5", "acc"), ("0", None)):
        person.page.select_option("[name=match_to]", match_to)
        if scoring:
            person.page.select_option("#setup [name=scoring]", scoring)
        person.press("#deal")
        person.reach("discard")
        history = History(home())
        assert history.load(history.latest()).setup.scoring == scoring
        person.open("#open-lobby", "#lobby")


def test_the_page_says_what_it_waits_for_and_outlives_its_server(crib, browser):
    store_game(seed=3, moves=2)
    Path("slow.py").write_text(
        "import sys, os, time\n"
        "def hold(event, about):\n"
        "    slow = event == 'import' and about[0] in ('numba', 'fastapi')\n"
        "    while slow and not os.path.exists('go'):\n"
        "        time.sleep(0.02)\n"
        "sys.addaudithook(hold)\n"
        "from crib_agents.cli import main\n"
        "main()\n"
    )
    with ExitStack() as stack:

        def start(port):
            words = [CRIB[0], "slow.py", "play", "--no-browser", "--port", port]
            server = stack.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
            stack.callback(server.kill)
            return server, server.stdout.readline().split()[-1]

        server, url = start("0")
        person = Visitor(browser, url, SIZES[1])
        stack.callback(person.page.context.close)
        person.reads("#message", "Setting the table")
        person.look("waiting")
        Path("go").touch()
        person.page.set_default_timeout(200_000)  # The kernels may have to be compiled.
        before = person.table()
        server.kill()
        server.wait()
        person.take_turn()
        person.reach("trouble")
        server, _ = start(url.split(":")[-1].strip("/"))
        person.press("#retry")
        person.reach("peg")
        assert person.table() == before
        server.terminate()
        assert server.wait() == 0


def test_a_report_fits_a_phone(crib, browser):
    names = [f"{'a_long_sweep_' * 4}{n}=greedy" for n in range(6)]
    write_report(tournament([*names, "random"], 4, workers=1), "tournament.html")
    write_report(evaluate(names[0], "random", 20, workers=1), "match.html")
    for name in ("tournament.html", "match.html"):
        page = Visitor(browser, Path(name).absolute().as_uri(), (390, 664)).page
        beyond = "all => all.map(each => each.scrollWidth - each.clientWidth)"
        assert set(page.eval_on_selector_all("html, div", beyond)) == {0}
        scales = page.eval_on_selector_all("img", "all => all.map(e => e.width / e.naturalWidth)")
        # The plots' text, in pixels. Only the cross-table shrinks further, as players are added.
        assert 9 * 4 / 3 * sorted(scales)[1] > 8.9
        page.context.close()
