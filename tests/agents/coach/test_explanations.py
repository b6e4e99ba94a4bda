"""Every number and card that the coach says, read back out of its sentences and checked."""

import os
import random
import re
from collections import Counter
from functools import lru_cache
from itertools import combinations, count, islice

import numpy as np
import pytest

import plain
from crib_agents import load_player
from crib_agents.coach.analysis import hint, verdict
from crib_agents.coach.commentary import Commentary
from crib_agents.coach.to_json import hint_json, verdict_json
from crib_agents.players.shipped import coach
from crib_env import Game, Rules

POSITIONS = 10_000 if os.environ.get("CRIB_THOROUGH") else 1_000
CARDS, NUMBER, LIKELY = r"(\w\w(?: \w\w)*)", r"([-+]?\d+\.?\d*)", r"(under 1|\d+)% likely"
MANY = {"a": 1, "two": 2, "three": 3, "four": 4, "six": 6}
SENTENCES = {}


def cards_of(row):
    return row.get("discard") or [row["play"]]


def varied_positions():
    """From games of good and random moves, under every kind of rules, and often near the end."""
    good = load_player("heuristic")
    for seed in count():
        chance = random.Random(seed)
        rules = Rules(121, seed % 5 == 0, chance.choice([None, None, "acc", "casual"]))
        scores = [chance.randint(*chance.choice([(0, 110), (100, 120)])) for _ in range(2)]
        game = Game(seed, rules=rules, dealer=0, scores=scores)
        while game.phase != "over" and game.dealer == 0:
            yield game, chance
            action = good.act([game.view(game.turn)])[0]
            game.step(action if chance.random() < 0.7 else chance.choice(game.legal_actions()))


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
    """`row` is the move that the sentences are about."""

    def __init__(self, game, rows, row):
        self.game, self.view, self.rows, self.row = game, game.view(game.turn), rows, row
        self.pile = [*self.view.pile, row.get("play")]

    def shows(self, keep):
        starters = (card for card in plain.DECK if card not in self.view.hand)
        return [plain.show(keep, starter, False) for starter in starters]

    def row_of(self, cards):
        return next(row for row in self.rows if cards_of(row) == cards.split())

    def check_figure(self, cards, figure):
        row = self.row_of(cards)
        exact = row["match_points"] if self.view.scoring else 100 * row["win_chance"]
        assert float(figure) == pytest.approx(exact, abs=0.00051 if self.view.scoring else 0.051)

    def check_chance(self, ranks, said):
        hands = their_hands(self.view).items()
        chance = 100 * sum(share for held, share in hands if not held.isdisjoint(ranks))
        assert 0 < chance < 1 if said == "under 1" else abs(chance - int(said)) < 0.501

    def real_replies(self):
        """The ranks that score in the engine, from the cards that the opponent really holds."""
        game, ranks = self.game.copy(), set()
        game.play(self.row["play"])
        view = game.view(game.turn)
        if game.phase == "peg" and game.turn != self.game.turn and view.pile:
            for card in view.legal:
                (twin := game.copy()).play(card)
                ranks |= {card[0]} if twin.events[len(game.events)].points else set()
        return ranks


@says(rf"Keeping {CARDS} holds (?:no points yet|(\d+) points \((.+)\))\. With the starter it "
      rf"averages {NUMBER}, and can reach (\d+)\.")  # fmt: skip
def keeping(case, cards, points, names, mean, most):
    keep, said = cards.split(), Counter()
    assert sorted(keep + case.row["discard"]) == sorted(case.view.hand)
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
    shows = case.shows(keep)
    assert (said.total(), int(most)) == (int(points or 0), max(shows))
    assert float(mean) == pytest.approx(np.mean(shows), abs=0.051)


@says(
    rf"With {CARDS}(?: in it|, which make (a pair|fifteen)), (your|their) crib averages {NUMBER}\."
)
def giving(case, cards, made, whose, mean):
    a, b = cards.split()
    true = "a pair" if a[0] == b[0] else "fifteen" if plain.pips(a) + plain.pips(b) == 15 else None
    assert ([a, b], made, whose == "your") == (case.row["discard"], true, case.view.dealer)
    assert float(mean) == pytest.approx(case.row["crib_real"], abs=0.051)
    assert abs(case.row["crib_real"] - case.row["crib_mean"]) < 2


@says(r"(\w\w) (?:scores (.+), and )?(?:makes the count (\d+)|wins the game)\.")
def playing(case, card, scores, total):
    (game := case.game.copy()).play(card)
    points = points_said(case.pile, scores or "")
    assert (card, points) == (case.row["play"], game.events[len(case.game.events)].points)
    if total:
        assert int(total) == sum(map(plain.pips, case.pile))
    else:
        assert game.winner == case.game.turn


@says(r"They have no card that makes a combination in reply\.")
def safety(case):
    assert not case.real_replies()


@says(r"In reply, (.+)\.")
def replying(case, text):
    named = set()
    for threat in text.split("; "):
        ranks, scores, chance = re.fullmatch(rf"an? (.+) scores (.+) \({LIKELY}\)", threat).groups()
        case.check_chance(ranks_in(ranks), chance)
        assert all(points_said([*case.pile, rank], scores) for rank in ranks_in(ranks))
        named |= set(ranks_in(ranks))
    assert case.real_replies() <= named
    case.named = named


@says(rf"It is {LIKELY} that they hold one of these\.")
def any_reply(case, chance):
    case.check_chance(case.named, chance)


@says(r"After an? (.+), your (\w\w) scores (.+)\.")
def coming_back(case, ranks, card, scores):
    assert card in set(case.view.hand) - {case.row["play"]}
    assert set(ranks_in(ranks)) <= case.named
    assert all(points_said([*case.pile, rank, card], scores) for rank in ranks_in(ranks))


@says(r"You need (\d+) and they need (\d+), and (you|they) count first in the show\.")
def needing(case, mine, theirs, first):
    scores, turn = case.game.scores, case.game.turn
    assert (121 - int(mine), 121 - int(theirs)) == (scores[turn], scores[1 - turn])
    assert (first == "they") == (case.game.dealer == turn)


@says(r"This hand alone counts (\d+) or more with (\d+) of the 46 starters\.")
def going_out(case, need, starters):
    assert int(need) == 121 - case.view.my_score
    assert int(starters) == sum(points >= int(need) for points in case.shows(case.row["keep"])) > 0


@says(rf"At (\d+)–(\d+) the board matters more than points: {CARDS} would net {NUMBER} more, "
      rf"but with {NUMBER}(?:% to win| match points)\.")  # fmt: skip
def minding_the_board(case, mine, theirs, cards, extra, figure):
    assert (int(mine), int(theirs)) == (case.view.my_score, case.view.opp_score)
    assert float(extra) == pytest.approx(
        case.row_of(cards)["points"] - case.row["points"], abs=0.101
    )
    case.check_figure(cards, figure)


@says(rf"(?:Playing|Throwing) {CARDS} in place of {CARDS} (.+): {NUMBER}(?:% to win| match points)"
      rf", against {NUMBER}%?\.")  # fmt: skip
def comparing(case, cards, best, changes, figure, best_figure):
    case.check_figure(cards, figure)
    case.check_figure(best, best_figure)
    assert best.split() == cards_of(case.rows[0])
    parts = {"in the hand": "hand", "on the crib": "crib", "in the play": "pegging"}
    parts |= {"now": "now", "later in the play": "later"}
    found = re.findall(rf"(gains|loses) {NUMBER} ({'|'.join(parts)})", changes)
    said = {parts[place]: float(gap) * (1 if way == "gains" else -1) for way, gap, place in found}
    own = case.row_of(cards)["parts"]
    gaps = {
        name: round(own[name] - case.rows[0]["parts"][name], 1) for name in own.keys() - {"net"}
    }
    assert said == {name: gap for name, gap in gaps.items() if gap}


def check_sentences(case, sentences, seen):
    for sentence in sentences:
        [(found, check)] = [
            (found, check)
            for pattern, check in SENTENCES.items()
            if (found := re.fullmatch(pattern, sentence))
        ]
        check(case, *found.groups())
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
        assert option["grade"] == "best" or not option["frequency"]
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
            check_sentences(Case(game, found["options"], row), found["critique"], seen)
        check_sentences(Case(game, found["options"], found["options"][0]), found["reasons"], seen)
        check_details(view, found)
    assert min(seen[check] for check in SENTENCES.values()) > 2


def test_a_hint_is_the_same_whatever_cards_are_hidden():
    changed = 0
    for game, chance in islice(varied_positions(), 150):
        view = game.view(game.turn)
        twin = Game.from_view(view, chance.getrandbits(32))
        changed += twin.view(1).hand != game.view(1 - game.turn).hand
        assert hint_json(hint(twin.view(0)), whole=True) == hint_json(hint(view), whole=True)
    assert changed > 100


def test_every_point_of_a_game_has_its_reason_and_its_cards():
    kinds = Counter()
    for seed in range(POSITIONS // 50):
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
