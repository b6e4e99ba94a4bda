"""Records that are pasted in: games played elsewhere, and the table's own that come back."""

import re
from base64 import b64encode
from pathlib import Path

import pytest

from stored_games import ELSEWHERE, store_game
from table_client import Table


def send(table, path, record, **more):
    return table.post(f"/api/{path}", json={"record": record, **more}).json()


def without(record, keys):
    return re.sub(rf"(?m)^({keys}):.*\n", "", record)


def with_other_discard(record):
    """B's first discards are in no later line, so the record stays legal."""
    deal = record.split("\n\n")[1]
    spare = next(card for card in ("2C", "2D", "3C", "3D", "9C", "9D") if card not in deal)
    return re.sub(r"(B discards: )\w\w", rf"\g<1>{spare}", record, count=1)


def test_each_line_is_read_though_one_is_refused(crib):
    found = send(Table(), "records/read", ELSEWHERE.replace("cut: 4", "cut: 44"))
    [refused] = [line["number"] for line in found["lines"] if line["problem"]]
    assert ELSEWHERE.splitlines()[refused - 1] == "cut: 4"
    assert found["refusal"].startswith(f"Line {refused}:")
    assert len(found["lines"]) == len(ELSEWHERE.splitlines())


def test_a_game_from_elsewhere_joins_the_history_and_the_mistakes_once(crib):
    store_game(seed=3, moves=1)
    assert [send(Table(), "records", ELSEWHERE)["id"] for _ in range(2)] == [2, 2]
    table = Table()
    found = table.read("games/2/review")
    assert (found["elsewhere"], found["won"], len(found["findings"])) == (True, None, 1)
    history = table.read("history")
    [game] = (item := history["items"][0])["games"]
    assert (item["opponent"], item["resume"], game["elsewhere"]) == ("<b>Bob", None, True)
    assert history["series"] == table.read("statistics")["opponents"] == []
    assert table.read("table")["game"]["id"] == 1
    assert table.then({"id": 2}, "resume").status_code == 400
    assert table.get("/api/games/2/record").text == ELSEWHERE

    posed = table.read("practice/mistakes")
    assert posed["puzzle"]["elsewhere"]
    assert {len(card) for card in posed["position"]["hand"]} == {1}
    path = f"/api/practice/mistakes/{posed['number']}"
    wrong = table.post(path, json={"move": " ".join(posed["puzzle"]["made"])}).json()
    right = table.post(path, json={"move": " ".join(wrong["best"][0])}).json()
    assert (wrong["right"], right["right"]) == (False, True)

    assert [table.then({"id": number}, "remove").status_code for number in (1, 2)] == [400, 200]
    assert (len(table.read("history")["items"]), table.read("mistakes")["puzzles"]) == (1, [])


def test_the_person_may_have_been_either_side(crib):
    store_game(seed=5, target=31, folder=Path("other"))
    record = Table(home="other").get("/api/games/1/record").text
    table = Table()
    for side, opponent in (("B", "You"), ("A", "greedy")):
        assert send(table, "records", record, side=side) == {"id": 1}
        assert table.read("games/1/review")["side"] == side
        assert {each["opponent"] for each in table.read("mistakes")["puzzles"]} <= {opponent}
        assert table.read("history")["items"][0]["opponent"] == opponent
    assert "six cards of <b>Bob" in send(table, "records", ELSEWHERE, side="B")["error"]


@pytest.mark.parametrize("left_out", ["nothing", "seed", "seed|salt|hash"])
def test_the_table_says_when_its_own_game_has_been_altered(crib, left_out):
    store_game(seed=6, target=31)
    store_game(seed=5, target=61, hints=[0, 2])
    table = Table()
    record = without(table.get("/api/games/2/record").text, left_out)
    found = send(table, "review", record.replace("A: You", "A: Ann"))
    assert (found["game"], found["altered"], found["hints"]) == (2, None, 2)
    assert send(table, "records", record) == {"id": 2}
    changed = with_other_discard(record)
    for path, key in (("review", "altered"), ("records/read", "altered"), ("records", "error")):
        assert re.search("game 2 has been altered.*B's discards", send(table, path, changed)[key])
    assert len(table.read("history")["items"]) == 2


def test_a_record_is_never_compared_with_a_game_in_progress(crib):
    store_game(seed=5, target=31, folder=Path("other"))
    guess = with_other_discard(Table(home="other").get("/api/games/1/record").text)
    seal = store_game(seed=5, target=31, moves=7).for_person()["hash"]
    found = send(Table(), "records/read", re.sub("hash: .*", f"hash: {seal}", guess))
    assert (found["refusal"], found["game"], found["altered"]) == (None, None, None)


def test_a_record_may_have_1_mb_and_no_more(crib):
    table, longest = Table(), ELSEWHERE.ljust(1_000_000, "\n")
    assert send(table, "records/read", longest)["refusal"] is None
    for path, key in (("records/read", "refusal"), ("records", "error"), ("review", "error")):
        assert "1 MB" in send(table, path, longest + "\n")[key]
    assert "1 MB" in send(table, "review", longest * 4)["error"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_is_decoded_as_its_editor_saved_it(crib, encoding):
    record = ELSEWHERE.replace("Ann", "Renée")
    content = b64encode(record.encode(encoding)).decode()
    assert Table().post("/api/records/decode", json={"content": content}).json()["record"] == record


def test_the_review_of_a_match_is_in_match_points_from_either_side(crib):
    store_game(seed=5, target=31, match_to=7)
    ours, theirs = (Table().read(f"games/1/review?side={side}") for side in "AB")
    assert ours["unit"] == theirs["unit"] == "match points"
    assert ours["steps"][-1]["value"] == -theirs["steps"][-1]["value"] != 0
