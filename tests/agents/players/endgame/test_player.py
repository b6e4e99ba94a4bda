from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from crib_agents import load_player, win_chance
from crib_agents.arena.play import Conditions, start_games
from crib_agents.arena.scores import Start
from crib_agents.arena.turns import play_out
from crib_agents.coach.position import read_position
from crib_agents.players.blueprint.needs import ENDGAME
from crib_agents.players.endgame.keeps import needs_when_dealt
from crib_agents.players.endgame.pegging import PEGGING_SHAPE, pegging_places
from crib_agents.players.loading import model_player
from crib_agents.players.model_file import Model
from crib_agents.players.shipped import coach
from crib_agents.solver.hands import hands_of
from crib_env import Game, Rules
from crib_env.errors import InputError
from crib_env.view import pack_views
from helpers import positions


def discards(scores, rules, games):
    """Pone's views and the dealer's, VIEW[games] each."""
    dealt = [Game(seed, dealer=1, scores=scores, rules=rules) for seed in range(games)]
    pones = pack_views([game.view(0) for game in dealt])
    for game in dealt:
        game.step(0)
    return pones, pack_views([game.view(1) for game in dealt])


@pytest.mark.parametrize(
    ("scores", "rules"),
    [
        ((112, 118), Rules()),
        ((115, 119), Rules()),
        ((115, 117), Rules()),
        ((119, 120), Rules(stinkhole=True)),
    ],
    ids=str,
)
def test_each_seats_stated_chance_is_the_share_that_it_wins(scores, rules):
    index, stated = np.arange(1_200), []
    batch = start_games(Conditions(3, rules, start=Start(*scores)), index, (1,))
    for _ in range(2):
        views = batch.views(index)
        stated.append(coach().discard_chances(views).max(axis=1).mean())
        batch.move(index, coach().moves(views))
    play_out(batch, (coach(), coach()), Event())
    won = np.mean(batch.games["winner"] == 0)
    pones = [stated[0], 1 - stated[1], win_chance(*scores, dealer=False, rules=rules)]
    assert pones == pytest.approx([won] * 3, abs=0.04)  # Three standard errors, at even chances.


def test_the_chances_at_a_target_of_61_are_those_of_the_same_needs_at_121():
    short, full = ((55, 57), Rules(61)), ((115, 117), Rules())
    for views in zip(discards(*short, 20), discards(*full, 20), strict=True):
        assert np.array_equal(*map(coach().discard_chances, views))
    assert win_chance(55, 57, dealer=False, rules=Rules(61)) == win_chance(115, 117, dealer=False)


def test_with_the_dealer_three_from_home_it_keeps_the_columnists_hand():
    view = read_position("4C 5D 6H 7S 8C 9D", scores="112-118*").view
    chances = {"".join(c[0] for c in each.cards): each.win_chance for each in coach().advise(view)}
    assert [card[0] for card in coach().discard(view)] == ["7", "8"]
    assert chances["45"] + 0.02 < chances["78"] < 0.25


def test_a_hands_place_in_the_table_of_pegging_is_by_role_ranks_and_needs():
    views = [
        read_position("4C 5D 6H 7S 8C 9D", scores=each).view for each in ("112-118*", "104-118*")
    ]
    last_holes, before = pegging_places(pack_views(views), *np.array([[[0], [0]], [[1], [1]]]))
    role, hand, *points = np.unravel_index(last_holes[0], PEGGING_SHAPE)
    assert (role, hands_of(4, 13)[hand].tolist(), points) == (0, [5, 6, 7, 8], [2, 7, 1])
    assert before[0] == -1


def test_sampling_loosens_a_lead_in_the_endgame():
    games = [Game(seed, dealer=1, scores=(110, 112)) for seed in range(20)]
    for game in games:
        game.step(0), game.step(0)
    views = [game.view(0) for game in games]
    best, sampled = (
        load_player(name).probabilities(views).max(axis=1).mean()
        for name in ("champion", "champion:sample")
    )
    assert sampled < best - 0.04


def test_it_expects_a_dealer_who_must_peg_to_keep_low_cards():
    def low_cards(scores):
        game = Game(1, dealer=1, scores=scores)
        game.step(0), game.step(0)
        hands = coach().opponent_hands(game.view(0))
        return sum(h.probability * sum(rank in "A234" for rank in h.ranks) for h in hands)

    assert low_cards((112, 118)) > low_cards((0, 0)) + 0.1


def test_a_deal_stays_on_the_side_of_the_line_where_it_began():
    for seed in range(40):
        start, rules = 121 - ENDGAME - seed % 2, Rules(stinkhole=seed % 3 == 0)
        for game in positions(seed, scores=(start, start + 5), dealer=1, rules=rules):
            if game.dealer != 1 or game.phase == "over":
                break
            views = pack_views([game.view(game.turn)])
            assert needs_when_dealt(views).tolist() == [[121 - start, 116 - start]]
            assert coach().in_endgame(views).tolist() == [seed % 2 == 0]


def test_it_leaves_a_deal_with_a_skunk_at_stake_to_the_tables():
    view = Game(0, dealer=1, scores=(88, 116)).view(0)
    views = pack_views([view, replace(view, scoring="acc"), replace(view, scoring="games")])
    assert coach().in_endgame(views).tolist() == [True, False, True]


def test_a_level_keeps_its_version():
    views = [game.view(game.turn) for game in positions(2, scores=(112, 116))][:2]
    rates = [
        load_player(name).probabilities(views) for name in ("novice", "novice-v4", "novice-v3")
    ]
    assert np.array_equal(rates[0], rates[1])
    assert not np.allclose(rates[0], rates[2])


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("discard.0.weight", lambda array: array[:, 1:]),
        ("pegging", lambda array: array[1:]),
        ("play.1.weight", lambda array: array[1:]),
        ("their_keeps.2.bias", lambda array: array[1:]),
    ],
)
def test_a_damaged_model_is_refused(name, damage):
    model = coach().model
    with pytest.raises(InputError, match="does not fit"):
        model_player(Model(model.architecture, model.weights | {name: damage(model.weights[name])}))
