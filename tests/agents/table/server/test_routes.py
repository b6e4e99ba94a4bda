"""The table's server, through its routes."""

import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from crib_agents.players.base import Player
from crib_agents.players.shipped import shipped_player
from crib_agents.table.opponents import Opponents
from crib_agents.table.server.guards import MAX_BODY, lasting_token
from crib_env import score_hand
from crib_env.errors import InputError
from crib_env.record import check_deals, sealed
from crib_env.record_text import read_record
from helpers import DATA, SCORING_SPY, first_move
from stored_games import store_game
from table_client import Table


@pytest.fixture
def table(crib):
    return Table()


@pytest.mark.parametrize("muggins", [False, True])
def test_no_response_holds_a_card_or_the_seed_before_its_time(crib, muggins):
    store_game(seed=2**100 + 5, moves=0, opponent="champion", target=61, muggins=muggins)
    table, told, checked = Table(), [], 0
    game = table.read("table")["game"]
    while game["phase"] != "over":
        truth = table.session.current()
        view, theirs = truth.game.view(0), truth.game.view(1)
        known = {*view.hand, *view.kept, *view.discards, view.starter, *truth.game.showing}
        known |= {card for _, card in view.history}
        paths = [
            "table",
            "statistics",
            "history",
            "mistakes",
            "practice/mistakes",
            *(f"games/{game['id']}/{p}" for p in ("hint", "record", "review")),
        ]
        answers = [table.get(f"/api/{path}").json() for path in paths]
        if truth.last_choice and game["phase"] == "peg" and len(view.hand) == 4:
            answers.append(table.read(f"games/{game['id']}/grade"))
            assert view.starter not in json.dumps(answers[-1])
        answers.append(table.post("/api/history/grade", json={}).json())
        assert answers[0]["game"] == game
        assert game["events"][: len(told)] == told
        told, begun = (
            game["events"],
            max(n for n, e in enumerate(game["events"]) if e["kind"] == "deal"),
        )
        answers[0]["game"]["events"] = told[begun:]
        text = json.dumps([*answers, table.move(game, "A 2 3").json()])
        assert set(re.findall(r"\b[A2-9TJQK][CDHS]\b", text)) <= known
        assert str(truth.saved.seed) not in text + json.dumps(told)
        assert truth.saved.salt not in text
        checked += bool(set(theirs.hand) - known)
        game = table.move(game).json()
    assert checked > 8
    assert sealed(game["revealed"]["salt"], int(game["revealed"]["seed"])) == game["hash"]
    check_deals(read_record(table.get(f"/api/games/{game['id']}/record").text))


def test_a_failing_bot_does_not_show_its_cards(crib):
    Path("bot.py").write_text("class Bot:\n    discard = play = lambda self, view: 'AC AC'\n")
    table = Table("py:bot.py:Bot")
    answer = table.start(table.session.opponents.first)
    answer = table.move(answer.json()) if answer.is_success else answer
    assert (answer.status_code, "failed to move" in answer.text) == (502, True)
    # The refusal names the bot's move and its whole position.
    told = answer.text + table.get("/api/table").text
    assert "repeated" not in told
    hidden = table.session.current().game.view(1).hand
    cuts = [event["cards"] for event in table.read("table")["game"]["events"][:2]]
    assert hidden and not [card for card in hidden if card in told and [card] not in cuts]


def test_a_repeated_or_stale_request_changes_nothing(table):
    game = table.start().json()
    moved = table.move(game).json()
    assert table.move(game, first_move(moved)).status_code == 409
    assert Table().move(moved).status_code == 200  # Another process.
    assert table.move(moved).status_code == 409
    again = {"after": 0, "setup": {"opponent": "greedy"}}
    assert table.post("/api/games", json=again).status_code == 409
    over = table.finish(table.get("/api/table").json()["game"])
    assert [table.then(over, "next").status_code for _ in range(2)] == [200, 409]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.com"},
        {"host": "127.0.0.1.example.com:8121"},
        {"host": "192.168.1.5:8121"},
        {"origin": "http://example.com"},
        {"origin": "http://127.0.0.1:9999"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_foreign_request_is_refused(table, headers):
    assert table.get("/api/table", headers=headers).status_code == 403
    assert table.get("/api/table", headers={"origin": "http://127.0.0.1:8121"}).status_code == 200


def test_an_open_table_needs_its_token(crib):
    token = lasting_token(Path("home"))
    table = Table(token=token)
    assert lasting_token(Path("home")) == token
    for path in ("/", "/main.js", "/api/table", "/?token=é"):
        refusal = table.get(path)
        assert (refusal.status_code, "set-cookie" in refusal.headers) == (403, False)
    assert table.get(f"/?token={token}", headers={"host": "example.com"}).status_code == 403
    assert table.get(f"/?token={token}", headers={"host": "192.168.1.5:8121"}).status_code == 200
    assert table.get(f"/?token={token}").status_code == table.start().status_code == 200


def test_the_page_picks_only_from_the_servers_list(table):
    shutil.copytree(DATA / "run-v1", "runs/<b>mine")
    for name in ("runs/<b>mine", "cmd:echo", "py:os:getcwd", "x=greedy", "champion:sample"):
        assert "not at this table" in table.start(name).json()["error"]
    listed = table.get("/api/table").json()["opponents"][-1]
    assert table.start(listed["key"]).json()["opponent"] == listed["name"] == "<b>mine"
    assert Table("./runs/<b>mine/").session.opponents.first == listed["key"]


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 99_999,
        b'{"record": 5}',
        b'{"record": "\\ud800:"}',
        b" " * (MAX_BODY + 1),
        iter([b"{}"]),
    ],
    ids=range(8),
)
def test_a_malformed_or_oversized_request_gets_a_4xx(table, content):
    for path in (
        "review",
        "records",
        "records/decode",
        "analysis",
        "practice/play/1",
        "games",
        "games/1/move",
        f"games/{10**30}/next",
    ):
        answer = table.post(
            f"/api/{path}", content=content, headers={"content-type": "application/json"}
        )
        assert 400 <= answer.status_code < 500
    assert table.post("/api/games", data={"after": "0"}).status_code == 415


def test_a_match_counts_skunks_and_the_loser_deals(table):
    game, points = table.start("heuristic", match_to=4, scoring="acc").json(), [0, 0]
    while max(points) < 4:
        game = table.finish(game)
        end = game["events"][-1]
        points[end["seat"]] += 3 if min(end["scores"]) < 91 else 2
        assert game["match_points"] == points
        game = table.then(game, "next").json()
        if max(points) < 4:
            assert (game["events"][0]["kind"], game["events"][0]["seat"]) == (
                "deal",
                1 - end["seat"],
            )
    assert game["match_points"] == [0, 0]


def test_the_other_seat_gets_the_same_cards_and_counts_for_nothing(table):
    game = table.finish(table.start(target=61, match_to=9).json())
    first = read_record(table.get("/api/games/1/record").text)
    swapped = table.finish(table.then(game, "again").json())
    second = read_record(table.get("/api/games/2/record").text)
    assert second.dealer == 1 - first.dealer
    assert set(second.stack[0].split()[:6]) == set(first.stack[0].split()[:6])
    check_deals(second)
    assert table.then(swapped, "next").json()["match_points"] == game["match_points"]
    [row] = table.get("/api/statistics").json()["opponents"]
    starter, hands = None, []
    for event in game["events"]:
        starter = event["cards"][0] if event["kind"] == "starter" else starter
        if (event["kind"], event["seat"]) == ("hand", 0):
            hands.append(score_hand(event["cards"], starter).total)
    assert (row["games"], row["wins"]) == (1, 1 - game["events"][-1]["seat"])
    assert row["hand"] == pytest.approx(sum(hands) / len(hands))


def test_a_game_against_another_opponent_is_not_resumed_unasked(table):
    table.start()
    assert not Table("greedy", insist=True).get("/api/table").json()["insist"]
    assert Table("random", insist=True).get("/api/table").json()["insist"]


def test_a_version_1_history_opens_and_a_newer_one_is_refused(crib):
    shutil.copytree(DATA / "home-v1", "home")
    table = Table()
    [row] = table.get("/api/statistics").json()["opponents"]
    assert (row["opponent"], row["games"]) == ("greedy", 1)
    record = (DATA / "record-v1.txt").read_text().replace("record: 1", "record: 3")
    assert table.get("/api/games/1/record").text == record
    assert table.finish(table.get("/api/table").json()["game"])["id"] == 2
    sqlite3.connect("home/table.sqlite").execute("PRAGMA user_version = 6").connection.close()
    with pytest.raises(InputError, match="version 6"):
        Table()


@pytest.mark.parametrize(
    ("setup", "told"),
    [
        ({}, None),
        ({"scoring": "acc"}, "acc"),
        ({"match_to": 5}, "casual"),
        ({"match_to": 5, "scoring": "games"}, "games"),
    ],
)
def test_the_opponent_and_the_record_are_told_the_scoring(crib, setup, told):
    Path("spy.py").write_text(SCORING_SPY)
    table = Table("py:spy.py:Spy")
    game = table.start(table.session.opponents.first, target=31, **setup).json()
    (table := Table("py:spy.py:Spy")).finish(game)
    assert set(Path("told").read_text().split()) == {str(told)}
    assert read_record(table.get("/api/games/1/record").text).rules.scoring == told


def test_a_version_1_match_is_told_its_scoring_from_its_next_game(crib):
    shutil.copytree(DATA / "home-v1", "home")
    table = Table()
    game = table.finish(table.get("/api/table").json()["game"])
    assert table.session.current().game.view(1).scoring is None
    assert table.then(game, "next").json()["setup"] == game["setup"]
    assert table.session.current().game.view(1).scoring == "casual"


@pytest.mark.parametrize("sample", ["home-v2", "home-v4"])
def test_a_later_history_keeps_the_scoring_of_each_game(crib, sample):
    shutil.copytree(DATA / sample, "home")
    history = Table().session.history
    games = [history.load(entry.number) for entry in history.entries()]
    assert [each.game.rules.scoring for each in games] == [each.setup.scoring for each in games]
    assert any(each.setup.scoring for each in games)


def test_a_game_begun_elsewhere_does_not_take_over_the_page(table):
    game = table.start().json()
    Table().start("random")
    assert table.move(game).status_code == 200
    assert table.get(f"/api/games/1/hint?step={game['step']}").status_code == 409


def test_a_label_does_not_make_a_player_a_built_in_one(crib, crown):
    crown("champion-v2")
    assert Opponents("champion=random", Path("runs")).first == "random"
    assert Opponents("champion-v2", Path("runs")).first == "champion"
    assert Opponents("champion-v1", Path("runs")).first == "champion-v1"


def test_a_bot_with_memory_has_seen_the_whole_game_though_the_table_restarts(crib):
    Path("counter.py").write_text(
        "from crib_agents import Policy\n"
        "def count(observations, masks, memory):\n"
        "    print(int(memory[0, 0]), file=open('seen', 'a'), flush=True)\n"
        "    return masks.argmax(1), memory + 1\n"
        "bot = Policy(count, memory=1)\n"
    )

    def seen():
        counts = [*map(int, Path("seen").read_text().split())]
        Path("seen").unlink()
        return counts

    table = Table("py:counter.py:bot")
    game = table.start(table.session.opponents.first).json()
    for _ in range(7):
        game = table.move(game).json()
    before = seen()
    Table("py:counter.py:bot").finish(game)
    after = seen()
    assert 3 < len(before) < len(after)
    assert (before, after) == ([*range(len(before))], [*range(len(after))])


@pytest.fixture
def movers(monkeypatch):
    """Gives the champions that have discarded since it was last called."""
    hashes, discard = set(), Player.discard

    def noting(player, view):
        hashes.add(player.sha256)
        return discard(player, view)

    def since():
        names = {shipped_player(name).sha256: name for name in ("champion-v1", "champion-v2")}
        return {names[hashes.pop()] for _ in range(len(hashes))}

    monkeypatch.setattr(Player, "discard", noting)
    return since


def test_a_saved_match_goes_on_against_the_champion_that_began_it(crib, crown, movers):
    crown("champion-v2")
    assert Table().start("champion", target=45, match_to=2, scoring="games").is_success
    crown("champion-v1")
    table = Table("champion")
    game = table.finish(table.get("/api/table").json()["game"])
    game = table.finish(table.then(game, "again").json())
    while max(game["match_points"]) < 2:
        game = table.finish(table.then(game, "next").json())
    assert (game["opponent"], movers()) == ("champion-v2", {"champion-v2"})
    game = table.finish(table.then(game, "next").json())
    assert (game["opponent"], movers()) == ("champion", {"champion-v1"})
    rows = table.get("/api/statistics").json()["opponents"]
    assert [row["opponent"] for row in rows] == ["champion-v2", "champion"]
    records = (read_record(table.get(f"/api/games/{n}/record").text) for n in (1, game["id"]))
    assert [record.names[1] for record in records] == ["champion-v2", "champion-v1"]


@pytest.mark.parametrize("name", ["champion:sample", "champion-v2", "Bob=champion"])
def test_a_game_keeps_its_champion_however_it_was_named(crib, crown, movers, name):
    crown("champion-v2")
    table = Table(name)
    table.start(table.session.opponents.first, target=45)
    crown("champion-v1")
    table = Table(name)
    game = table.finish(table.get("/api/table").json()["game"])
    assert movers() == {"champion-v2"}
    if name == "champion-v2":
        table.finish(table.then(game, "next").json())
        assert movers() == {"champion-v2"}


@pytest.mark.parametrize("sample", ["home-v1-champion", "home-v2"])
def test_a_stored_match_against_the_champion_goes_on_against_v2(crib, crown, movers, sample):
    shutil.copytree(DATA / sample, "home")
    crown("champion-v1")
    table = Table("champion")
    [row] = table.get("/api/statistics").json()["opponents"]
    assert (row["opponent"], row["games"]) == ("champion-v2", 1)
    game = table.finish(table.get("/api/table").json()["game"])
    table.finish(table.then(game, "next").json())
    assert (table.session.current().game.rules.scoring, movers()) == ("acc", {"champion-v2"})
