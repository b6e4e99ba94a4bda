"""The page on small screens, under quick taps, and through Back and Reload."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.records import Records
from helpers import THOROUGH
from stored_games import ELSEWHERE, store_game
from visitor import LEGAL, SIZES

_HIDDEN_WORDS = """() => document.querySelector("#coach").getBoundingClientRect().bottom
    - document.querySelector("#notes").getBoundingClientRect().bottom"""

on_a_phone = pytest.mark.parametrize("size", SIZES if THOROUGH else [SIZES[1]], ids=str)


@pytest.mark.parametrize("size", SIZES[1:], ids=str)
def test_a_whole_deal_is_played_on_a_phone_with_no_scrolling(visit, size):
    store_game(seed=3, moves=0, opponent="novice", muggins=True, match_to=7)
    person, places, states = visit(size, "touch"), set(), []
    while (state := person.state()) != "discard" or not states:
        places.add(person.page.locator("#hand").bounding_box()["y"])
        assert person.misfits() == []
        if state in {"discard", "peg"} - set(states):
            person.press("#hint")
            person.reads("#coach", "Details")
            assert person.misfits() == []
        assert person.page.evaluate(_HIDDEN_WORDS) <= 1
        person.picture(f"deal-{len(states):02}-{state}")
        states.append(person.take_turn())
    assert (set(states), len(places)) == ({"discard", "peg", "show", "continue"}, 1)


def test_a_reason_that_does_not_fit_waits_under_details(visit):
    store_game(seed=3, moves=0)
    person, words = visit(SIZES[1], "touch"), ["A reason that takes up some room. " * 5] * 4

    def lengthen(route):
        route.fulfill(json=route.fetch().json() | {"reasons": words})

    person.page.route("**/hint?*", lengthen)
    person.press("#hint")
    expect(person.page.locator("#coach li:visible")).to_have_count(1)
    assert person.page.evaluate(_HIDDEN_WORDS) <= 1
    person.press("#coach summary")
    expect(person.page.locator("#coach li:visible")).to_have_count(len(words))


def test_a_double_tap_is_one_step(visit):
    store_game(seed=5, target=15)
    store_game(seed=3, moves=0)
    person, counts = visit(SIZES[1], "touch"), []
    page = person.page
    person.reach("discard")
    for nth in (0, 4):
        person.double_tap(LEGAL, nth)
    person.double_tap("#discard")
    for held in (4, 3, 2, 1):
        assert len(person.cards("#hand .card")) == held
        person.double_tap(LEGAL)
    while person.state() == "continue":
        counts.append(page.inner_text("#count"))
        person.double_tap("#continue")
    assert counts == ["Your hand", "Pip\u2019s hand", "Pip\u2019s crib"]
    person.go("puzzle/play/1", "peg")
    person.double_tap(LEGAL)
    assert person.state() == "answered"
    person.go("review/1", "review")
    person.double_tap("#step-on")  # Two taps, since it is a control for tapping quickly.
    person.reads("#step-name", "2 of")
    person.double_tap("#open-settings")
    expect(page.locator("#settings")).to_be_visible()


def test_back_and_reload_keep_the_place(visit):
    store_game(seed=5, target=45)
    person = visit(SIZES[1], "touch")
    page = person.page

    def place():
        sheet = page.locator("dialog[open]").all_inner_texts()
        return person.table(), page.inner_text("#coach"), sheet

    def survives_a_reload():
        before = place()
        page.reload()
        person.state()
        expect(page.locator("dialog[open]")).to_have_count(len(before[2]))
        return place() == before

    person.press("#review")
    person.press("#summary .items button")
    person.press("#reveal")
    person.press("#step-on")
    step = place()
    assert survives_a_reload()
    person.open("#open-history", "#history")
    person.press("#show-progress")
    person.reads("#progress", "leaves out the moves that you made after a hint")
    assert survives_a_reload()
    page.go_back()
    expect(page.locator("#games")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#history")).to_be_hidden()
    assert place() == step
    person.press("#to-summary")
    person.press("#other-side")
    person.reads("#message", "Pip beat you")
    person.look("other-side")
    assert survives_a_reload()
    page.go_back()
    person.reads("#message", "You lost to Pip")

    person.go("puzzle/discard", "discard")
    assert survives_a_reload()
    person.take_turn()
    person.reach("answered")
    answered = place()
    assert survives_a_reload()
    person.press("#next-puzzle")
    person.reach("discard")
    page.go_back()
    person.reach("answered")
    assert place() == answered

    person.go("review/99", "trouble")
    person.reads("#message", "no game 99")
    person.press("#retry")
    person.reach("over")


def test_the_last_counts_are_asked_about_and_are_shown_on_resuming(visit):
    store_game(seed=3, moves=4)
    store_game(seed=3, moves=4, target=9)
    person = visit()
    person.take_turn()
    person.reach("continue")
    assert History(home()).load(2).over
    person.open("#open-lobby", "#lobby")
    person.reads("#unfinished", "Leave your game against Pip? Its last points")
    person.press("#resume")
    for game in ("", "a new one, and then the first again"):
        person.open("#open-history", "#history")
        person.press("#games .resume", -1)
        person.page.wait_for_selector("#history", state="hidden")
        if not game:
            person.take_turn()
            person.press("#continue")
            person.reads("#count", "Pip\u2019s hand")
            person.open("#open-lobby", "#lobby")
            person.press("#deal")
            person.reach("discard")
    person.reach("continue")
    person.reads("#count", "Pip\u2019s hand")


def test_a_match_goes_on_from_a_game_with_the_seats_swapped(visit):
    points = store_game(seed=3, target=15, match_to=7).match_points()
    person = visit(SIZES[2], "touch")
    person.press("#again")
    person.reach("discard")
    person.look("swapped")
    person.press("#to-match")
    person.reads("#match", "Match to 7: you {}, Pip {}".format(*points))


@on_a_phone
def test_a_position_without_suits_is_shown_without_them(visit, size):
    person = visit(size, "touch")
    person.reads("#opponents label:has(:checked)", "Nell")  # At a first visit.
    person.look("first-visit")
    person.go("position")
    person.page.fill("[name=hand]", "5 5 5 6 K K")
    person.press("#analyse")
    person.reach("analysed")
    person.page.reload()
    person.reach("analysed")
    names = person.page.eval_on_selector_all("#hand .card", "all => all.map(e => e.ariaLabel)")
    assert [name.removesuffix(": Throw") for name in names] == ["5", "5", "5", "6", "king", "king"]
    assert len(person.cards("[data-mark]")) == 2
    assert not set("♣♦♥♠") & set(person.page.text_content("#coach"))
    person.look("no-suits")
    person.press("#edit-position")
    expect(person.page.locator("[name=hand]")).to_have_value("5 5 5 6 K K")
    person.go("analysis?hand=K54A&starter=7&played=K+Q+5+go")
    person.reads("#calls", "Go: no card fits on 25")


@on_a_phone
def test_mistakes_are_listed_and_filtered_and_a_miscount_comes_back(visit, size):
    store_game(seed=5, target=31, opponent="heuristic")
    store_game(seed=3, target=31, muggins=True)
    person = visit(size, "touch")
    page = person.page
    person.open("#open-practice", "#practice")
    person.reads("#puzzle-count", "to solve")
    person.open("#open-mistakes", "#mistakes")
    person.reads("#puzzles", "Against Hugh · ")
    person.look("mistakes")
    page.select_option("#filter [name=phase]", "show")
    expect(page.locator("#puzzles")).not_to_contain_text("Hugh")
    person.press("#solve")
    person.reads("#coach h2", "What does your")
    person.look("count-puzzle")
    person.take_turn()
    person.reads("#message", "It will come back")
    person.reads("#coach h2", "and you said 1")
    person.look("count-answer")


@on_a_phone
def test_a_record_is_read_as_it_is_typed_and_joins_the_history(visit, size):
    person = visit(size, "touch")
    page = person.page
    person.go("record")
    person.reads("#record-title", "Review any game")
    person.look("record-empty")
    page.fill("#record-text", "x" * 1_000_001)
    person.reads("#record-error", "at most 1 MB")
    page.fill("#record-text", ELSEWHERE.partition("play:")[0] + "play: 5 K 2")
    person.reads("#readings .faulty", "could play")
    expect(page.locator("#readings .faulty")).to_be_in_viewport()
    expect(page.locator("#keep-record")).to_be_disabled()
    person.look("record-refused")
    page.fill("#record-text", ELSEWHERE)
    page.reload()
    person.reads("#readings", "Side B is <b>Bob")
    person.reads("#readings .faulty", "counts 16")
    person.look("record")
    person.press("#keep-record")
    person.reads("#summary", "Played elsewhere: 3 May")
    person.reads("#message", "stops after deal 7, with Ann on 115 and <b>Bob")
    person.look("elsewhere-summary")
    person.press("#step-on")
    assert [card[0] for card in person.cards("#hand .card")] == list("25569K")
    person.press("#reveal")
    person.press("#step-on")
    person.press("#step-on")
    assert [card[0] for card in person.cards("#hand .card")] == list("56K")
    assert [card[0] for card in person.cards("#their-hand .card")] == list("378")
    person.look("elsewhere-step")
    person.go("puzzle/mistakes", "peg")
    person.reads("#coach", "against <b>Bob, played elsewhere")
    person.take_turn()
    person.reach("answered")
    person.go("mistakes")
    person.reads("#puzzles", "played elsewhere · 3 May")
    person.go("")
    person.open("#open-history", "#history")
    person.reads("#games", "Played elsewhere")
    person.look("elsewhere-history")
    page.on("dialog", lambda question: question.accept())
    person.press("#games .remove")
    person.reads("#games", "No games yet")


@on_a_phone
def test_a_changed_record_of_a_match_is_called_altered_and_has_one_unit(visit, size):
    store_game(seed=5, target=45, match_to=7, hints=[1])
    record = re.sub("seed: .*", "", Records(History(home())).text(1))
    Path("changed.txt").write_text(record.replace("scoring: casual", "scoring: acc"), "utf-16")
    person = visit(size, "touch")
    person.open("#open-history", "#history")
    person.open("#open-record", "#record")
    person.page.set_input_files("#upload", "changed.txt")
    person.reads("#record-error", "game 1 has been altered")
    person.look("record-altered")
    person.press("#keep-record")
    person.reach("review")
    person.page.reload()
    person.reads("#unfair", "altered")
    person.reads("#summary", "1 hint used")
    person.look("altered")
    assert "%" not in person.page.text_content("#summary") + person.page.text_content("#graph")
    person.press("#next-error")
    person.reads("#coach li:first-child", re.compile(r"\(\+[\d.]+ match points\)"))
    person.reads("#coach li:last-child", re.compile(r"gives you [-+][\d.]+ match points"))
    assert "gives up" not in person.page.inner_text("#coach")  # It would say the cost again.
    person.reads("#message", "match points")
    person.look("match-step")


def test_long_names_stay_off_the_controls_and_a_writer_is_called_you(visit):
    record = ELSEWHERE.replace("Ann", "Me").replace("Bob", "Bob " * 60)
    Records(History(home())).keep(record, 0)
    person = visit(SIZES[1], "touch")
    person.go("review/1", "review")
    person.reads("#summary", "Your play")
    assert person.misfits() == []


def test_a_damaged_history_is_told_of(visit):
    store_game(seed=3, moves=2)
    with (home() / "table.sqlite").open("r+b") as file:
        file.write(bytes(4096))
    person = visit(SIZES[1], "touch")
    person.reach("peg")
    person.reads("#news", "set aside whole")
    person.look("damaged")
