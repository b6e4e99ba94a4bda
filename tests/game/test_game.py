import copy
import pickle
import random
from collections import Counter

import pytest

import plain
from crib_env import Game, IllegalMove, Rules
from helpers import CASES, DATA, DEALER, PONE, pegging_game, play, positions


@pytest.mark.parametrize("case", CASES["pegging"], ids=lambda case: case["plays"])
def test_plays_that_are_often_miscounted(case):
    game = play(pegging_game(case["pone"], case["dealer"], muggins=(0, 1)), case["plays"])
    assert game.phase == "show"
    assert game.scores == (case["pone_points"], case["dealer_points"])


@pytest.mark.parametrize("seed", range(12))
def test_the_plain_game_agrees_move_by_move(seed):
    chance = random.Random(seed)
    deck = [plain.DECK, plain.DECK[:20], plain.DECK[16:44]][seed % 3]  # Thin decks peg more.
    for _ in range(25):
        target, stinkhole = chance.choice([121, 61, 12]), chance.random() < 0.5
        deals = [chance.sample(deck, 13) for _ in range(30)]
        dealer, scores = chance.randrange(2), [chance.randrange(target) for _ in range(2)]
        game = Game(rules=Rules(target, stinkhole), dealer=dealer, scores=scores, stack=deals)
        twin = plain.PlainGame(deals, dealer, scores, target, stinkhole)
        seat, legal = next(twin.turns)
        while legal:
            assert (game.turn, set(game.view(seat).legal)) == (seat, set(legal))
            cards = chance.sample(legal, 2 if len(legal) == 6 else 1)
            game.discard(cards) if len(legal) == 6 else game.play(cards[0])
            seat, legal = twin.turns.send(cards)
            assert list(game.scores) == twin.scores
        assert (game.phase, game.winner) == ("over", twin.scores.index(target))


def test_a_recorded_game_is_played_the_same_today():
    *_, game = positions(seed=1)
    assert "\n".join(map(str, game.events)) + "\n" == (DATA / "playthrough.txt").read_text()


def test_at_25_a_six_must_be_played_and_a_seven_cannot_be():
    game = play(pegging_game("TC 5C 2D 3D", "TD 6H KS 7S"), "TC TD 5C")
    assert game.view(DEALER).legal == ("6H",)
    with pytest.raises(IllegalMove, match=r"count is 25, and 35 is past 31. You can play 6H"):
        game.play("KS")
    game = play(pegging_game("TC 5C 2D 3D", "TD 7H KS 7S"), "TC TD 5C")
    assert (game.turn, game.events[-1].kind) == (PONE, "go")


def test_heels_can_win_before_a_card_is_played():
    game = pegging_game("AC 2C 3C 4C", "5D 6D 7D 8D", "JH", scores=(120, 119))
    assert (game.winner, game.scores, game.view(PONE).history) == (DEALER, (120, 121), ())


@pytest.mark.parametrize(("loser", "skunks"), [(91, 0), (90, 1), (61, 1), (60, 2)])
def test_skunk_lines(loser, skunks):
    assert pegging_game("AC 2C 3C 4C", "5D 6D 7D 8D", "JH", scores=(loser, 119)).skunks == skunks
    worth = [Rules().match_points(loser, scoring) for scoring in ("games", "acc", "casual")]
    assert worth == [[1, 2, 1], [1, 3, 2], [1, 3, 3]][skunks]


def test_skunk_lines_follow_the_target():
    assert [Rules(61).skunks(loser) for loser in (31, 30, 1, 0)] == [0, 1, 1, 2]


def test_pone_counts_out_before_the_dealer():
    game = pegging_game("KC KD 9C 9D", "QC QD QH QS", "2H", scores=(116, 116))
    play(game, "KC QC 9C QD KD QH 9D QS")
    assert (game.winner, game.scores) == (PONE, (121, 118))


def test_the_score_stops_at_the_target_but_the_event_is_told_in_full():
    game = play(pegging_game("4C 9C TC KC", "4D 9D TD KD", scores=(0, 120)), "4C 4D")
    assert (game.scores[DEALER], game.events[-2].points) == (121, 2)


def test_in_the_stinkhole_heels_and_the_go_are_worthless_but_31_wins():
    options = {"scores": (120, 120), "rules": Rules(stinkhole=True)}
    game = play(pegging_game("KC 9C 8C AC", "QD 7D 6D 4D", "JH", **options), "KC QD 9C")
    assert game.scores == (120, 120)
    assert play(game, "AC").winner is None
    game = play(pegging_game("KC TC 8C AC", "QD 7D 6D 4D", **options), "KC QD TC AC")
    assert game.winner == PONE


def test_the_crib_goes_to_the_dealer_of_the_deal_just_ended():
    game = play(pegging_game("KC KD 9C 9D", "QC QD QH QS", "2H"), "KC QC 9C QD KD QH 9D QS")
    crib = next(event for event in game.events if event.kind == "crib")
    assert (game.dealer, crib.seat, crib.points, game.scores) == (PONE, DEALER, 12, (5, 26))


def test_the_lower_cut_deals_and_equal_ranks_cut_again():
    recuts = 0
    for seed in range(200):
        game = Game(seed=seed)
        cuts = [plain.ORDER.index(e.cards[0][0]) for e in game.events if e.kind == "cut"]
        assert cuts[:-2:2] == cuts[1:-2:2]
        assert cuts[-2 + game.dealer] < cuts[-1 - game.dealer]
        recuts += len(cuts) > 2
    assert recuts


@pytest.mark.parametrize("clone", [Game.copy, copy.copy, copy.deepcopy, "pickle"])
def test_a_copy_goes_on_alone_with_the_same_deals_and_dealers(clone):
    game = Game(seed=3)
    for _ in range(15):
        game.step(game.legal_actions()[0])
    twin = pickle.loads(pickle.dumps(game)) if clone == "pickle" else clone(game)
    for each in (game, twin):
        assert each.phase == "peg"
        while each.winner is None:
            each.step(each.legal_actions()[0])
    dealers = [event.seat for event in twin.events if event.kind == "deal"]
    assert twin.events == game.events
    assert dealers == [(dealers[0] + deal) % 2 for deal in range(len(dealers))]


def test_muggins_takes_what_is_missed_and_corrects_a_high_claim():
    game = pegging_game("KC KD 9C 9D", "QC QD QH QS", "2H", muggins=(PONE, DEALER))
    play(game, "KC QC 9C QD KD QH 9D QS")
    assert (game.showing, game.scores) == (("9C", "9D", "KC", "KD"), (1, 2))
    game.claim(3)
    assert game.scores == (4, 3)
    game.claim(20)
    assert game.scores == (4, 15)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda game: game.play("9H"), "9H is not in your hand"),
        (lambda game: game.discard("AC 2C"), "the play has begun"),
        (lambda game: game.step(3), "Action 3 is illegal"),
        (lambda game: game.step(-1), "no action -1"),
        (lambda game: game.step(15.0), "whole number"),
        (lambda game: game.claim(2), "Cannot claim"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, cause):
    game = pegging_game("AC 2C 3C 4C", "5D 6D 7D 8D")
    before = game.view(PONE), game.events
    with pytest.raises(IllegalMove, match=cause):
        move(game)
    assert (game.view(PONE), game.events) == before


def test_every_card_is_dealt_as_often():
    dealt = Counter(card for n in range(3000) for card in Game(1, n, dealer=0).view(0).hand)
    expected = 3000 * 6 / 52
    assert sum((dealt[card] - expected) ** 2 / expected for card in plain.DECK) < 90  # χ², 51 df
