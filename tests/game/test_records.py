import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crib_env import Game, Rules, encode, load_record
from crib_env.errors import InputError
from crib_env.record import Record, check_deals, sealed
from crib_env.record_text import read_record, write_record
from helpers import DATA
from plain import DECK
from written_games import played_at_random

SAMPLE = (DATA / "record-v1.txt").read_text(encoding="utf-8")
LINES = SAMPLE.splitlines()


@pytest.mark.parametrize("seed", range(40))
def test_a_game_survives_as_text(seed):
    rules = Rules((121, 61, 2, 9)[seed % 4], stinkhole=seed % 3 == 0)
    muggins = ((), (0,), (0, 1))[seed % 3]
    record, game = played_at_random(
        Record(rules=rules, dealer=seed % 2, muggins=muggins, seed=seed)
    )
    loaded = read_record(text := write_record(record))
    assert f"# {'AB'[game.winner]} wins." in text
    assert replace(loaded, stack=()) == record
    assert replace(loaded, seed=None).game().events == game.events
    check_deals(loaded)


def test_the_cut_and_the_seal_survive_as_text_and_are_checked():
    terms = {"rules": Rules(9), "seed": 5, "salt": "pinch", "seal": sealed("pinch", 5), "cut": True}
    record, game = played_at_random(Record(dealer=Game(5).dealer, **terms))
    assert game.events[: len(Game(5).events)] == Game(5).events
    loaded = read_record(write_record(record).replace(record.seal, record.seal.upper()))
    assert replace(loaded, stack=()) == record
    check_deals(loaded)
    for change, cause in [
        ({"dealer": 1 - record.dealer}, "cut for deal"),
        ({"number": 1}, "hash"),
        ({"salt": "dash"}, "hash"),
        ({"seed": None}, "no seed"),
    ]:
        with pytest.raises(InputError, match=cause):
            check_deals(replace(loaded, **change))


@pytest.mark.parametrize("place", [0, 5, 6, 11, 12])
def test_one_changed_card_is_found_out_wherever_it_lies(place):
    """A hand is checked before any move. A jack turned up ends this game on the last one."""
    fair = read_record(write_record(played_at_random(Record(rules=Rules(1), seed=3))[0]))
    cards = fair.stack[0].split()
    cards[place] = next(card for card in DECK if card[0] == "J" and card not in cards)
    stacked, _ = played_at_random(replace(fair, stack=(" ".join(cards),)))
    with pytest.raises(InputError, match="Deal 1 does not follow"):
        check_deals(replace(stacked, moves=stacked.moves[:2]))


MISLEADING_NAMES = ["B", "AK47", "2", "JD", "5 5 5 J", "go", "dealer", "A B", "x, B: y", "Deal 2"]


@given(st.text(max_size=12) | st.sampled_from(MISLEADING_NAMES))
def test_any_name_survives(name):
    record = replace(read_record(SAMPLE), names=(name, "B"))
    assert read_record(write_record(record)) == record


def test_a_version_1_record_replays_to_its_result():
    record = read_record(SAMPLE)
    assert SAMPLE.endswith("A {}, B {}.\n".format(*record.game().scores))
    assert (record.muggins, record.rules) == ((0,), Rules(61, stinkhole=True))
    check_deals(record)


def test_a_version_2_record_keeps_its_scoring():
    text = (DATA / "record-v2.txt").read_text(encoding="utf-8")
    record = read_record(text)
    assert record.rules == Rules(61, scoring="acc")
    assert write_record(record) == text.replace("record: 2", "record: 3")
    check_deals(record)


def test_a_version_3_record_keeps_its_first_scores_and_its_hints():
    text = (DATA / "record-v3.txt").read_text(encoding="utf-8")
    record = read_record(text)
    assert (record.scores, record.hinted, write_record(record)) == ((98, 104), (0, 4, 11), text)
    check_deals(record)


@pytest.mark.parametrize("seed", range(6))
def test_a_game_that_began_at_given_scores_survives_as_text(seed):
    record, game = played_at_random(Record(scores=(112, 118), dealer=seed % 2, seed=seed))
    loaded = read_record(write_record(record))
    assert replace(loaded, stack=()) == record
    assert loaded.game().scores == game.scores
    check_deals(loaded)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(": ", "\t:\t").replace("keeps", "Keeps").encode(),
        lambda text: re.sub(r"\bT([CDHS])\b", r"10\1,", text).encode(),
        lambda text: re.sub(r"\b(\w)H\b", lambda card: f"{card[1].lower()}♥", text).encode(),
    ],
)
def test_a_record_as_people_save_it_reads_the_same(crib, save):
    Path("ma partie é.txt").write_bytes(save(SAMPLE))
    assert load_record("ma partie é.txt") == read_record(SAMPLE)
    clean = crib("review", DATA / "record-v1.txt", "--json").json
    assert crib("review", "ma partie é.txt", "--json").json == clean


def test_a_record_gives_each_move_with_the_view_that_it_was_chosen_in():
    record = load_record(DATA / "record-v1.txt")
    turns = list(record.turns())
    assert tuple(turn.move for turn in turns) == record.moves
    for made, (seat, view, move, action) in enumerate(turns):
        game = record.game(made)
        assert (seat, view) == (game.turn, game.view(seat))
        if view.phase == "show":
            assert (action, move.isdecimal()) == (None, True)
        else:
            assert encode([view])[1][0, action]
            assert [card[0] for card in view.cards(action)] == [card[0] for card in move.split()]
    with pytest.raises(InputError, match=f"from 0 to {len(turns)}"):
        record.game(len(turns) + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\x8d", "not text"),
        (b"#" * 1_000_001, "too large"),
        (b"x", "Line 1"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_record_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "game.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause) as refusal:
        load_record(tmp_path / "game.txt")
    assert "game.txt" in str(refusal.value)
    with pytest.raises(InputError, match="use load_record"):
        read_record(tmp_path / "game.txt")


def first(key):
    return next(at for at, line in enumerate(LINES) if line.startswith(key))


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("cribbage", lambda line: "cribbage record: 9", "version 9"),
        ("target", lambda line: "target: 500", "from 1 to 121"),
        ("target", lambda line: "targt: 61", 'Did you mean "target"'),
        ("starter", lambda line: "starter: " + LINES[first("A keeps")][-2:], "repeated"),
        ("starter", lambda line: "starter: 1X", "not a card"),
        ("A keeps", lambda line: line[:-3], "needs 4"),
        ("play", lambda line: line[:-3], "stops too soon"),
        (
            "play",
            lambda line: "play: " + LINES[first("starter")][-2:],
            "could play 2H, 4D, 4H or 5H",
        ),
        ("claims", lambda line: line + " 4", "one too many"),
        ("claims", lambda line: "claims: x", "number of points"),
        ("deal", lambda line: "deal: 7", "deal 1"),
        ("first dealer", lambda line: "target: 61", '"target" is repeated'),
    ],
)
def test_an_impossible_line_is_refused_by_its_number(key, change, cause):
    at = first(key)
    with pytest.raises(InputError, match=f"Line {at + 1}: .*{cause}"):
        read_record("\n".join([*LINES[:at], change(LINES[at]), *LINES[at + 1 :]]))


def test_a_record_that_is_cut_short_replays_as_far_as_it_goes():
    whole, record = read_record(SAMPLE), read_record(SAMPLE.partition("deal: 2")[0])
    assert record.moves == whole.moves[:12]
    assert record.game().scores == whole.game(12).scores


def test_a_record_that_goes_on_after_the_game_is_refused():
    with pytest.raises(InputError, match="over before this deal"):
        read_record(SAMPLE + "deal:\n" + "\n".join(LINES[first("deal") + 1 : first("play")]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (re.sub("B discards.*", "B discards: ? ?", SAMPLE), "without all its cards"),
        (
            SAMPLE.replace("deal: 2", "scores: 1-2\ndeal: 2").partition("deal: 3")[0],
            "do not follow",
        ),
    ],
    ids=["unknown cards", "moved pegs"],
)
def test_no_card_or_score_is_made_up_to_replay_a_game(text, cause):
    with pytest.raises(InputError, match=f"{cause}.*read_game"):
        read_record(text)


@given(st.integers(0, len(SAMPLE)), st.integers(0, 30), st.text('AB5H:#" \n²-9', max_size=6))
def test_a_damaged_record_is_read_or_refused(at, lost, added):
    try:
        record = read_record(SAMPLE[:at] + added + SAMPLE[at + lost :])
    except InputError as refusal:
        assert str(refusal).startswith("Line ")
    else:
        assert read_record(write_record(record)).game().events == record.game().events


def test_a_stacked_deck_is_found_out(crib):
    record = read_record(SAMPLE)
    with pytest.raises(InputError, match="hash"):
        check_deals(replace(record, seed=record.seed + 1))
    stacked, _ = played_at_random(replace(record, stack=(record.stack[0], record.stack[0])))
    Path("stacked.txt").write_text(write_record(stacked))
    ran = crib("review", "stacked.txt")
    assert (ran.status, "Deal 2 does not follow" in ran.out) == (1, True)


def test_a_match_writes_records_that_replay_to_its_results(crib):
    words = "eval", "champion", "Champion=random", "--games", 4, "--records", "games"
    assert crib(*words, "--csv", "games.csv").status == 0
    rows = csv.DictReader(Path("games.csv").read_text().splitlines())
    for path, row in zip(sorted(Path("games").iterdir()), rows, strict=True):
        record = read_record(path.read_text())
        check_deals(record)
        assert record.names == ("champion-v4", "Champion")
        assert record.game().scores == (int(row["a_score"]), int(row["b_score"]))
    assert "holds records already" in crib(*words).refusal
    good, poor = (crib("review", path, "--side", side, "--json").json for side in "AB")
    assert good["split"]["own_play"] > -0.05 > -0.1 > poor["split"]["own_play"]
    assert sum(poor["split"].values()) == pytest.approx(int(poor["won"]))
    assert poor["costliest"][0]["made"] != poor["costliest"][0]["better"]
