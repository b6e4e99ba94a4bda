"""Every number and card that the coach says, read back out of its sentences and checked."""

import random
import re
from collections import Counter
from functools import lru_cache
from itertools import combinations, count, islice

import pytest

import plain
from crib_agents import load_player
from crib_agents.coach.analysis import hint, verdict
from crib_agents.coach.commentary import Commentary
from crib_agents.coach.grades import grade_for, is_choice
from crib_agents.coach.to_json import hint_json, verdict_json
from crib_agents.players.shipped import coach
from crib_env import Game, Rules
from crib_env.rules import MATCH_SCORING
from helpers import THOROUGH

POSITIONS = 2_000 if THOROUGH else 250
CARD = "[A2-9TJQK][CDHS]"
CARDS, NUMBER = f"({CARD}(?: {CARD})*)", r"([-+]?\d+\.?\d*)"
MANY = {"a": 1, "two": 2, "three": 3, "four": 4, "six": 6}
SENTENCES = {}


def cards_of(row):
    return row.get("discard") or [row["play"]]


def varied_positions():
    """From games of good and random moves, under every kind of rules. Half are near the end."""
    good = load_player("heuristic")
    for seed in count():
        chance = random.Random(seed)
        rules = Rules(121, seed % 5 == 0, chance.choice([None, None, "acc", "casual"]))
        for least, most in (0, 110), (105, 120), (105, 120):
            scores = [chance.randint(least, most) for _ in range(2)]
            game = Game(chance.getrandbits(32), rules=rules, dealer=0, scores=scores)
            while game.phase != "over" and game.dealer == 0:
                if is_choice(view := game.view(game.turn)):
                    yield game, chance
                slips = chance.random() < 0.3
                game.step(chance.choice(game.legal_actions()) if slips else good.act([view])[0])


@lru_cache(1)
def their_hands(view):
    """By the ranks in them, since a position is asked about many times."""
    chances = Counter()
    for hand in coach().opponent_hands(view):
        chances[frozenset(hand.ranks)] += hand.probability
    return chances


def says(pattern):
    return lambda check: SENTENCES.setdefault(pattern, check)


def ranks_in(text):
    return re.findall(r"[2-9TAJQK]", text.replace("10", "T"))


def points_said(pile, text):
    """Checks the likes of "fifteen for 2 and a pair for 2", and gives their total."""
    total, found = 0, re.findall(r"(?:^| and |, )(.+?) for (\d+)", text)
    for name, points in found:
        if name in ("fifteen", "thirty-one"):
            assert (sum(map(plain.pips, pile)), points) == (15 if name == "fifteen" else 31, "2")
        elif name.startswith("a run"):
            ranks = sorted((card[0] for card in pile[-int(points) :]), key=plain.ORDER.index)
            assert (name, "".join(ranks) in plain.ORDER) == (f"a run of {points}", True)
        else:
            size = {"a pair": 2, "three of a kind": 3, "four of a kind": 4}[name]
            assert {card[0] for card in pile[-size:]} == {pile[-1][0]}
            assert int(points) == size * (size - 1)
        total += int(points)
    assert total == plain.peg(pile)
    assert sum(map(plain.pips, pile)) <= 31
    return total


class Case:
    """A sentence about a cause, which speaks for the move `good` and against `bad`."""

    def __init__(self, game, good, bad):
        self.game, self.view, self.good, self.bad = game, game.view(game.turn), good, bad
        self.need, self.their_need = 121 - self.view.my_score, 121 - self.view.opp_score

    def starters(self, row, points):
        starters = (card for card in plain.DECK if card not in self.view.hand)
        return sum(plain.show(row["keep"], card, False) >= int(points) for card in starters)


@says(rf"[Kk]eeping {CARDS} holds (?:no points yet|(\d+) points \((.+?)\))")
def keeping(case, cards, points, names):
    keep, said = cards.split(), Counter()
    for many, kind, size in re.findall(
        r"(\w+) (fifteen|pair|run|flush)s?(?: of (\d))?", names or ""
    ):
        said[kind] += MANY[many] * int(size or 2)
    groups = [group for size in (2, 3, 4) for group in combinations(keep, size)]
    ranks = ["".join(sorted((card[0] for card in g), key=plain.ORDER.index)) for g in groups]
    runs = [len(each) for each in ranks if len(each) > 2 and each in plain.ORDER]
    assert said == +Counter(
        fifteen=2 * sum(sum(map(plain.pips, group)) == 15 for group in groups),
        pair=2 * sum(a[0] == b[0] for a, b in combinations(keep, 2)),
        run=4 if 4 in runs else sum(runs),
        flush=4 * (len({card[1] for card in keep}) == 1),
    )
    assert (keep, said.total()) == (case.good["keep"], int(points or 0))


@says(rf"averages {NUMBER} with the starter, against {NUMBER}")
def averaging(case, *means):
    for row, mean in zip((case.good, case.bad), means, strict=True):
        exact = sum(case.starters(row, points) for points in range(1, 30)) / 46
        assert float(mean) == pytest.approx(exact, abs=0.051)


@says(r"counts (\d+) or more with (?:all 46 starters|(\d+) of the 46 starters), against (\d+|none)")
def reaching(case, points, first, second):
    said = int(first or 46), int(second.replace("none", "0"))
    assert said == (case.starters(case.good, points), case.starters(case.bad, points))
    assert said[0] > said[1]


@says(r"can count out: it counts (\d+)")
def counting_out(case, points):
    assert int(points) == case.need


@says(rf"(your|their) crib: it averages {NUMBER}, against {NUMBER}")
def giving(case, whose, *means):
    assert (whose == "your") == case.view.dealer == (float(means[0]) > float(means[1]))
    cribs = [case.good["crib_real"], case.bad["crib_real"]]
    assert list(map(float, means)) == pytest.approx(cribs, abs=0.051)


@says(rf"^(?:Against that, |Also, )?({CARD}) scores (.+?)(?: now|(, and wins the game))")
def playing(case, card, scores, wins):
    (game := case.game.copy()).play(card)
    assert card == case.good["play"]
    assert points_said([*case.view.pile, card], scores) > 0
    assert not wins or game.winner == case.game.turn


@says(rf"after ({CARD}), an? (.+?) scores (.+?)( and wins the game)?, and they hold one (\d+)%")
def replying(case, card, ranks, scores, wins, said):
    assert card == case.bad["play"]
    for rank in ranks_in(ranks):
        points = points_said([*case.view.pile, card, rank], scores)
        assert bool(wins) == (points >= case.their_need)
    hands = their_hands(case.view).items()
    chance = sum(share for held, share in hands if not held.isdisjoint(ranks_in(ranks)))
    assert abs(100 * chance - int(said)) < 0.501


@says(rf"if they play an? (.+), your ({CARD}) scores (.+) \(")
def answering(case, ranks, card, scores):
    assert card in set(case.view.hand) - {case.good["play"]}
    pile = [*case.view.pile, case.good["play"]]
    assert all(points_said([*pile, rank, card], scores) for rank in ranks_in(ranks))


@says(r"(you|they) (?:get|score) .*?(\d+)% of the time, against (\d+)%")
def how_often(case, who, first, second):
    assert (who == "you") == (int(first) > int(second))


@says(r"You need (\d+) and they need (\d+), and (you|they) count first")
def needing(case, mine, theirs, first):
    assert (int(mine), int(theirs)) == (case.need, case.their_need)
    assert (first == "they") == case.view.dealer


@says(r"You count (\d+) and need (\d+), so (one|\d+|you win)")
def counting(case, points, need, short):
    view = case.view
    assert (int(points), int(need)) == (plain.show(view.kept, view.starter, False), case.need)
    assert int({"one": 1, "you win": 0}.get(short, short)) == max(int(need) - int(points), 0)
    assert not view.dealer


def check_reasons(game, found, seen):
    view, comparison, rows = game.view(game.turn), found["comparison"], found["options"]
    better, worse = (
        next(row for row in rows if cards_of(row) == comparison[side])
        for side in ("better", "worse")
    )
    unit = 2 * MATCH_SCORING[view.scoring][0] if view.scoring else 1
    figure = "match_points" if view.scoring else "win_chance"
    causes, gap = comparison["causes"], (better[figure] - worse[figure]) / unit
    assert sum(causes.values()) == pytest.approx(gap, abs=1e-6) == comparison["gap"]
    if gap < 0.001:
        assert found["reasons"][0].startswith("There is no real difference between")
        return
    told = [each for each in found["reasons"] if each.endswith(").")]
    sizes = [float(re.search(rf"\({NUMBER}(% to win| match points)\)\.$", s)[1]) for s in told]
    largest = max(causes.values()) * (unit if view.scoring else 100)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == pytest.approx(largest, abs=0.00051 if view.scoring else 0.051)
    for sentence, size in zip(told, sizes, strict=True):
        case = Case(game, *((worse, better) if size < 0 else (better, worse)))
        # Any other card that is named is what is kept, or an answer from the hand.
        moves = re.findall(rf"(?:laying|hrowing|after|with) {CARDS}", sentence)
        assert {*moves} <= {" ".join(cards_of(row)) for row in (better, worse)}
        assert "averag" not in sentence or min(case.need, case.their_need) > 16
        for pattern, check in SENTENCES.items():
            if said := re.search(pattern, sentence):
                check(case, *said.groups())
                seen[check] += 1


def check_details(view, found):
    headers, rows = found["details"]["headers"], found["details"]["rows"]
    figures = [[float(cell.rstrip("%")) for cell in row[1:]] for row in rows]
    assert [row[0] for row in figures] == sorted((row[0] for row in figures), reverse=True)
    assert len(rows) == (15 if view.phase == "discard" else len(view.legal))
    net = headers.index("net") - 1
    for row, option in zip(figures, found["options"], strict=True):
        assert sum(row[1:net]) == pytest.approx(row[net])
        assert row[net] == pytest.approx(option["points"], abs=0.051)
        assert option["grade"] == grade_for(option["cost"])
    named = re.findall(r"\b[A2-9TJQK][CDHS](?: [A2-9TJQK][CDHS])?\b", found["headline"])
    others = int(re.findall(r"(\d+) others|$", found["headline"])[0] or 0)
    assert [each.split() for each in named] == found["best"][: len(found["best"]) - others]


def test_every_number_and_card_in_a_hint_or_a_grade_is_true():
    seen = Counter()
    for game, chance in islice(varied_positions(), POSITIONS):
        view = game.view(game.turn)
        if chance.random() < 0.5:
            found = hint_json(hint(view), whole=True)
        else:
            move = " ".join(chance.sample(view.legal, 1 + (view.phase == "discard")))
            found = verdict_json(verdict(view, move), whole=True)
            [row] = (row for row in found["options"] if set(cards_of(row)) == set(move.split()))
            assert (found["grade"], found["cost"]) == (row["grade"], row["cost"])
            assert (
                cards_of(row) == found["comparison"]["worse" if row["cost"] >= 0.001 else "better"]
            )
        check_reasons(game, found, seen)
        check_details(view, found)
    assert min(seen[check] for check in SENTENCES.values()) > 1


def test_a_hint_is_the_same_whatever_cards_are_hidden():
    changed = 0
    for game, chance in islice(varied_positions(), 60):
        view = game.view(game.turn)
        twin = Game.from_view(view, chance.getrandbits(32))
        changed += twin.view(1).hand != game.view(1 - game.turn).hand
        assert hint_json(hint(twin.view(0)), whole=True) == hint_json(hint(view), whole=True)
    assert changed > 45


def test_every_point_of_a_game_has_its_reason_and_its_cards():
    kinds = Counter()
    for seed in range(20):
        game, chance = Game(seed, rules=Rules(stinkhole=seed % 2 == 0)), random.Random(seed)
        commentary, pile = Commentary(game, 1), []
        while game.phase != "over":
            game.step(chance.choice(game.legal_actions()))
            commentary.catch_up("")
        assert commentary.events[-1]["scores"] == list(game.scores[::-1])
        for event in commentary.events:
            kind, reason, points, lit = (event[key] for key in ("kind", "reason", "points", "lit"))
            kinds[kind] += 1
            if kind == "starter":
                [starter] = event["cards"]
            elif kind == "play":
                pile += event["cards"]
                assert points_said(pile, reason.lower()) == points
                assert (lit == pile[len(pile) - len(lit) :], bool(lit)) == (True, bool(points))
                assert len(lit) == max([0, *(len(item["cards"]) for item in event["items"])])
            elif kind == "go":
                assert reason == f"Go: no card fits on {sum(map(plain.pips, pile))}"
            elif kind in ("last", "heels") and points:
                assert f": {points} for" in reason
                assert lit == (pile[-1:] if kind == "last" else [starter])
            elif kind in ("hand", "crib"):
                assert points == plain.show(event["cards"], starter, kind == "crib")
                assert points == sum(item["points"] for item in event["items"])
                assert reason.split()[0] == str(points or "No")
            if kind == "last" or sum(map(plain.pips, pile)) == 31:
                pile = []
    assert min(kinds[kind] for kind in ("go", "last", "heels", "crib")) > 5
