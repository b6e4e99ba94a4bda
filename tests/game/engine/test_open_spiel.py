"""OpenSpiel as a third opinion. It errs on four-card crib flushes, and at the end of a game."""

import random

import numpy as np
import pyspiel

from crib_env import Game
from plain import DECK, ORDER

PASS = 2756


def number(card):
    return 13 * "CDHS".index(card[1]) + ORDER.index(card[0])


def test_open_spiel_agrees_on_turns_legal_cards_and_points():
    chance, deals = random.Random(0), 0
    for _ in range(60):
        stack = [chance.sample(DECK, 13) for _ in range(4)]
        ours = Game(dealer=0, stack=stack)
        theirs, surplus = pyspiel.load_game("cribbage").new_initial_state(), np.zeros(2)
        for cards in stack:
            dealer = ours.dealer
            sixes = {1 - dealer: cards[:6], dealer: cards[6:12]}
            thrown = [sorted(chance.sample(sixes[seat], 2), key=DECK.index) for seat in (0, 1)]
            for card in sixes[0] + sixes[1]:
                theirs.apply_action_with_legality_check(number(card))
            for _ in range(2):
                first, second = thrown[theirs.current_player()]
                theirs.apply_action_with_legality_check(52 + 52 * number(first) + number(second))
                ours.discard(thrown[ours.turn])
            theirs.apply_action_with_legality_check(number(cards[12]))
            while ours.phase == "peg":
                legal = ours.view(ours.turn).legal
                assert theirs.current_player() == ours.turn
                assert sorted(theirs.legal_actions()) == sorted(map(number, legal))
                assert (theirs.returns() - surplus).tolist() == list(ours.scores)
                ours.play(card := chance.choice(legal))
                theirs.apply_action(number(card))
                while theirs.legal_actions() == [PASS] and not theirs.is_chance_node():
                    theirs.apply_action(PASS)
            suits = {card[1] for card in thrown[0] + thrown[1]}
            surplus[dealer] += 4 * (len(suits) == 1 and cards[12][1] not in suits)
            assert (theirs.returns() - surplus).tolist() == list(ours.scores)
            deals += 1
    assert deals == 240
