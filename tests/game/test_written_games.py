"""Games as people write them down."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crib_env import Record, Rules, load_game, read_game
from crib_env.errors import InputError
from crib_env.written.compare import first_difference, same_game
from crib_env.written.reading import read_lines
from crib_env.written.words import assumption_sentences, finding_sentence
from helpers import DATA
from written_games import played_at_random, write_down

PLAY = "play: 5H 6C 4H TC 4D 2H QD QH"
# Pone pegs 7 and holds 12. The dealer pegs 3, holds 2 and has 8 in the crib.
DEAL = f"""cribbage record: 2
A: You
B: greedy
first dealer: A

deal: 1
B keeps: 2H 4D 4H 5H
B discards: AS 7H
A keeps: 6C TC QD QH
A discards: 3H 4C
starter: 4S
{PLAY}
"""
SAVED = (DATA / "record-v1.txt").read_text(encoding="utf-8")


def changed(old, new, text=DEAL):
    assert old in text
    return text.replace(old, new)


def without_suits(text):
    return re.sub(r"\b([A2-9TJQK])[CDHS]\b", r"\1", text)


def facts(text):
    game = read_game(text)
    return game.terms.dealer, game.moves, game.scores, game.findings


def found(text):
    game = read_game(text)
    return [finding_sentence(finding, game) for finding in game.findings]


def each_change(changes):
    pairs = [(old, new) for old, news in changes.items() for new in news]
    return pytest.mark.parametrize(("old", "new"), pairs, ids=range(len(pairs)))


@each_change(
    {
        "cribbage record: 2": [
            "",
            "Club night",
            "date: 3 May 2024",
            "12 March 2024",
            "Cribbage record: club",
            "```",
        ],
        "A: You\nB: greedy": ["", "Ann vs Bob", "A: Ann, B: Bob", "Player 1 - Ann\nPlayer 2 - Bob"],
        "first dealer: A": ["", "You deal first", "dealer: You", "my crib", "pone: greedy"],
        "deal: 1": [
            "",
            "Deal 1",
            "Hand #1 (you deal, 0-0)",
            "--- First deal ---",
            "1.",
            "Deal 1 of 9",
            "Deal I",
        ],
        "starter: 4S": [
            "cut: 4S",
            "The cut was the four of spades.",
            "greedy cuts 4♠",
            "| cut | 4S |",
        ],
        "A keeps: 6C TC QD QH": [
            "You keeps: 6C TC QD QH",
            "I kept 6c, 10c, Qd and Qh.",
            "Dealer keeps 6C/TC/QD/QH",
            "You (dealer): 6C TC QD QH",
            "A dealt: 3H 4C 6C TC QD QH",
        ],
        "B keeps: 2H 4D 4H 5H\nB discards: AS 7H": [
            "greedy keeps 2H 4D 4H 5H and throws AS 7H",
            "greedy\n  keeps: 2H 4D 4H 5H\n  discards: AS 7H",
            "crib: AS 3H 4C 7H",
            "greedy: 2H 4D 4H 5H (threw AS 7H)",
            "greedy keeps 2H 4D 4H 5H (to the crib: AS 7H)",
            "greedy keeps 2H 4D 4H 5H\nto crib: AS 7H",
        ],
        "starter: 4S\nplay": ["cut 4S; play"],
        PLAY: [
            "play: 5 6 4H 10 4 2 QD Q",
            "pegging: 5H 6C 4H TC 4D 2H\nQD QH\nWe stopped here.",
            "play:\n1. 5H 6C\n2. 4H TC\n3. 4D 2H\n4. QD QH",
            "B 5H\nA 6C\nB 4H\nA TC\nB 4D\nA go\nB 2H\nA QD\nA QH",
        ],
    }
)
def test_a_loosely_written_line_reads_the_same(old, new):
    assert facts(changed(old, new)) == facts(DEAL)


def test_a_date_is_kept_as_it_was_written():
    assert read_game(f"Date: 3/5/24\n{DEAL}").date == "3/5/24"


@pytest.mark.parametrize(
    ("play", "checked"),
    [
        ("5H 6C 4H TC 4D go 2H QD QH", 0),
        ("5H 6C 4H (15-2, run 3) TC 4D (go) 2H (31-2) QD QH (pair, last)", 3),
        ("5H(5) 6C(11) 4H(15) TC(25) 4D(29) 2H(31) QD(10) QH(20)", 8),
        ("5H 6C 4H=15 TC=25 4D 2H QD QH", 2),
        ("5H, 6C, 4H 15 for 2 and a run for 5, TC, 4D, go, 2H 31 for 2, QD, QH +3", 3),
        ("5H 6C 4H (B 5) TC 4D (A: go) 2H (2 for greedy) QD QH (You peg 3)", 3),
        ("5H 6C 4H TC 4D 2H QD QH\npegging: A 3, B 7", 2),
        ("5H 6C 4H TC 4D 2H QD QH\nB counts 12. A counts 2, crib 8.\nscores: 13-19", 4),
        ("5H 6C 4H TC 4D 2H QD QH\nafter the play: 3-7\nYou 2, greedy 12, crib 8", 4),
    ],
)
def test_gos_and_right_scores_are_read_and_checked(play, checked):
    text = changed(PLAY, f"play: {play}")
    assert (facts(text), read_game(text).scores_checked) == (facts(DEAL), checked)


@pytest.mark.parametrize(
    ("old", "new", "line", "fault"),
    [
        ("4H TC", "4H (15-2) TC", 12, "greedy's 4H scores 5 (fifteen 2, run 3)"),
        ("6C 4H", "6C (15-2) 4H", 12, "your 6C makes the count 11"),
        ("TC 4D", "TC (pair) 4D", 12, "your TC scores 0"),
        ("starter: 4S", "starter: 4S (2 for heels)", 11, "the starter 4S scores 0 for heels"),
        (PLAY, f"{PLAY}\ngreedy pegged 6", 13, "greedy's cards peg 7"),
        (PLAY, f"{PLAY}\nmy hand: 4", 13, "your hand, 6C TC QD QH with 4S, counts 2"),
        (PLAY, f"{PLAY}\ncrib: 6\nscores: 11-19", 13, "your crib, AS 3H 4C 7H with 4S, counts 8"),
        (PLAY, f"{PLAY}\nscores: 13-20", 13, "the cards make the scores You 13, greedy 19"),
        ("first dealer: A", "result: 121-98", 4, "reach only You 13, greedy 19"),
    ],
)
def test_a_miscount_is_pointed_out_once_with_its_line(old, new, line, fault):
    [sentence] = found(changed(old, new))
    assert sentence.startswith(f"Line {line}, deal 1:")
    assert fault in sentence


def test_scores_in_the_other_order_are_no_miscount():
    game = read_game(f"{DEAL}scores: 19-13")
    assert (game.scores, game.findings) == ((13, 19), ())
    assert "greedy's score is taken to be written first" in assumption_sentences(game)[0]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (changed("TC 4D", "TC go 4D"), 12, "greedy could play 2H or 4D"),
        (changed("4H TC", "4H (5 for You) TC"), 12, "it was greedy's turn"),
        (changed("4 T 4", "4 T 25 4", without_suits(DEAL)), 12, "a count or two cards"),
        (changed("A keeps", "Cy keeps"), 9, '"Cy" is not one of the sides'),
        (changed("A keeps", "A keps"), 9, "not understood"),
        (changed("AS 7H", "x x"), 8, "x for any ten"),
        (changed("deal: 1", "scores: 98-104*"), 6, "by line 4 the dealer of deal 1 is you"),
        (changed("deal: 1", "Deal 5"), 6, "give the scores"),
        (changed("starter: 4S\n", ""), 11, "needs the starter"),
        ("Ann keeps: 5 5 J K\nAnn discards: 2 9", 1, "either side may have dealt"),
        ("scores: 98-104\nAnn deals\nBob keeps: 5 5 J K", 1, "whose score is first"),
        ("A deals\nA keeps: 5 T A A\ncut: 2\nplay: 9 T 9 A A", 4, "either side may have played"),
        (DEAL + DEAL, 13, "another record begins here"),
    ],
    ids=range(13),
)
def test_what_is_ambiguous_or_impossible_is_refused_by_its_line(text, line, cause):
    with pytest.raises(InputError, match=f"^Line {line}: .*{cause}"):
        read_game(text)


def test_without_suits_no_flush_or_nobs_is_made_up():
    game = read_game(without_suits(DEAL))
    assert (game.scores, game.known_seats) == ((13, 19), (0, 1))
    assert "Suits are left out in deal 1" in assumption_sentences(game)[0]


@pytest.mark.parametrize(
    ("counted", "score", "said"),
    [
        ("A hand: 3", 3, "1 of A's written points is taken to be nobs"),
        ("A hand: 6", 6, "4 of A's written points are taken to come from a flush"),
        ("scores: 6-4", 6, "4 of A's written points are taken to come from a flush"),
    ],
)
def test_without_suits_a_flush_or_nobs_comes_from_the_scores(counted, score, said):
    deal = "B deals\nA keeps: 2 4 8 J\nA discards: 7 9\nB keeps: 6 8 Q K\nB discards: T K\ncut: 4\n"
    game = read_game(f"{deal}pegging: A 0, B 4\n{counted}")
    assert (game.scores[0], game.findings) == (score, ())
    assert said in " ".join(assumption_sentences(game))


def test_a_count_that_no_suits_could_make_is_a_miscount():
    assert "counts 2" in found(f"{without_suits(DEAL)}A hand: 3")[0]


@pytest.mark.parametrize("unknown", ["B discards: ? ?", "B discards: unknown", "B threw AS ?", ""])
def test_unknown_discards_leave_the_other_side_to_review(unknown):
    text = changed("B discards: AS 7H", unknown)
    game = read_game(text)
    assert (game.known_seats, game.scores) == ((0,), (7, 19))
    assert "may be too low" in assumption_sentences(game)[-1]
    assert facts(f"{text}crib: 8")[2:] == facts(f"{text}scores: 13-19")[2:] == ((13, 19), ())


def test_a_game_may_stop_part_way():
    game = read_game(changed(PLAY, "play: 5H 6C 4H"))
    assert (game.scores, game.winner, game.stops_in_deal) == ((0, 5), None, True)


@pytest.mark.parametrize("start", ["scores: 98-104", "Deal 8 (greedy 104, You 98)", "98*-104"])
def test_a_game_may_begin_part_way(start):
    game = read_game(changed("deal: 1", start))
    assert (game.terms.scores, game.scores, game.winner) == ((98, 104), (101, 121), 1)
    assert assumption_sentences(game) == ["The record begins with you on 98 and greedy on 104."]


@pytest.mark.parametrize("line", ["Game to 61", "game: to 61", "Once around", "A 61-point game"])
def test_the_target_may_be_given_in_words(line):
    assert read_game(f"{line}\n{DEAL}").terms.rules.target == 61


@pytest.mark.parametrize(
    "title", ["Sam v Alex  12/03/2025", "2025-03-12 Sam vs Alex", "Sam vs Alex on 3.12.25"]
)
def test_a_date_beside_the_names_is_no_part_of_them(title):
    assert read_game(changed("A: You\nB: greedy", title)).names == ("Sam", "Alex")


def test_a_heading_over_the_play_is_read_as_its_start():
    lines = read_lines(changed("play: ", "play:\n")).lines
    assert lines[-2].meaning == "The play begins."


def test_a_record_that_is_quoted_in_a_mail_keeps_its_names():
    assert read_game(re.sub("(?m)^", "> ", DEAL)).names == ("You", "greedy")


def test_totals_may_stand_for_the_play():
    game = read_game(changed(PLAY, "You pegged 3, greedy pegged 7"))
    assert (game.scores, len(game.moves), game.stops_in_deal) == ((13, 19), 2, False)


@pytest.mark.parametrize("name", ["René", "Zoë", "Åsa Ørn", "Íñigo", "Jürgen", "O\u2019Neil"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_name_is_right_however_the_file_was_saved(tmp_path, name, encoding, end):
    for text in (DEAL, f"{DEAL} "):  # An even number of bytes could pass for UTF-16.
        text = changed("You", name, text).replace("\n", end)
        (tmp_path / "game.txt").write_bytes(text.encode(encoding))
        game = load_game(tmp_path / "game.txt")
        assert (game.names, game.moves) == ((name, "greedy"), read_game(DEAL).moves)


def test_past_a_megabyte_a_record_is_refused_unread():
    assert read_game(f"{DEAL}#".ljust(1_000_000)).scores == (13, 19)
    for text in (f"{DEAL}#".ljust(1_000_001), b"\xff" * 1_000_001, "é" * 500_001):
        assert read_lines(text).refusal == "A record may be at most 1 MB."


def test_each_line_is_accounted_for_even_in_a_record_that_is_refused():
    reading = read_lines("Club night\n\n# Hi\nAnn keeps 5 5 j 10\ncut: 1X\nplay: 5 T (15-2)")
    assert [line[:3] for line in reading.lines] == [
        (1, "note", "A note, which is no part of the game."),
        (4, "keeps", "Kept by Ann: 5 5 J T."),
        (5, "unread", ""),
        (6, "play", "The play: 5, T (15-2)."),
    ]
    assert [line.number for line in reading.lines if line.problem] == [5]
    assert (reading.game, reading.refusal[:27]) == (None, 'Line 5: "1X" is not a card.')


@pytest.mark.parametrize("keeps_seed", [True, False])
def test_a_changed_move_is_found_beside_the_original(keeps_seed):
    text = SAVED if keeps_seed else re.sub(r"(?m)^(seed|salt|hash):.*", "", SAVED)
    original, renamed = read_game(SAVED), read_game(changed("B: greedy", "B: Bob", text))
    altered = read_game(changed("5H 6C 4H TC 4D", "5H 6C 4D TC 4H", text))
    assert same_game(original, altered)
    assert not same_game(original, load_game(DATA / "record-v2.txt"))
    assert first_difference(original, renamed) is None
    assert str(first_difference(original, altered)) == (
        "In deal 1, the record has 4D for card 3 of the play, where the game had 4H."
    )


def written_down(seed, miscount=False):
    chance = random.Random(seed)
    scores = chance.choice([(0, 0), (12, 27)])
    record, game = played_at_random(
        Record(rules=Rules(chance.choice([31, 61])), dealer=seed % 2, seed=seed, scores=scores)
    )
    return game, write_down(record, chance, miscount)


def told(events, has_suits):
    return [
        (event.seat, event.cards[0][: 1 + has_suits], event.points)
        for event in events
        if event.kind == "play"
    ]


@pytest.mark.parametrize("seed", range(100))
def test_no_game_is_misread_in_anyones_habits(seed):
    game, page = written_down(seed, miscount=seed % 3 == 0)
    read = read_game(page.text)
    events = [each.event for each in read.happenings]
    assert told(events, page.has_suits) == told(game.events, page.has_suits)
    assert (read.names, read.scores, read.winner) == (page.names, game.scores, game.winner)
    assert [each.line for each in read.findings] == [page.wrong_line] * bool(page.wrong_line)


def assert_read_or_refused(text):
    reading = read_lines(text)
    if game := reading.game:
        assert all(finding_sentence(each, game).startswith("Line ") for each in game.findings)
        assert all(sentence.endswith(".") for sentence in assumption_sentences(game))
    else:
        assert re.match(r"Line \d+: .|The record is empty|This is not text", reading.refusal)


@given(st.text() | st.binary())
def test_any_text_is_read_or_refused(text):
    assert_read_or_refused(text)


@pytest.mark.parametrize("seed", range(10))
def test_any_slip_in_a_record_is_read_or_refused(seed):
    chance, words = random.Random(seed), re.findall(r"\w+|\W", written_down(seed)[1].text)[:400]
    strays = [*words, *"?()*²\x00\ud800", "9" * 30, "go", "\nmuggins: yes\n", "\nscores: 60-60\n"]
    for _ in range(30):
        at = chance.randrange(len(words))
        slip = chance.choices(strays, k=chance.randrange(3))
        assert_read_or_refused("".join([*words[:at], *slip, *words[at + chance.randrange(9) :]]))
