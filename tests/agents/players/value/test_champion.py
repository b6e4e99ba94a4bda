from dataclasses import replace

import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.players.model_file import read_model
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.players.value.beliefs import infer_hands
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.config.schema import ValueConfig
from crib_env import Game, Rules
from crib_env.engine.batch import Batch
from crib_env.view import pack_views, unpack_views
from helpers import pegging_game, play, positions


@pytest.fixture
def champion():
    return shipped_player("champion-v2")


def endgames(count):
    for seed in range(count):
        scores = np.random.default_rng(seed).integers(108, 121, 2).tolist()
        for game in positions(seed, scores=scores, rules=Rules(stinkhole=seed % 2 == 1)):
            if game.phase == "peg":
                yield game


def test_the_config_champion_v2_is_the_recipe_of_that_model():
    recipe = load_config(find_config("champion-v2"))
    assert recipe == load_config(SHIPPED["champion-v2"] / "config.yaml")
    assert recipe.opponents == {"self": 1}


@pytest.mark.parametrize("name", ["champion-v1", "champion-v2"])
def test_the_config_beside_a_champion_is_the_one_that_made_it(name):
    path = SHIPPED[name] / "model.safetensors"
    assert path.stat().st_size < 5e6
    trained_by = ValueConfig(**read_model(path)[0].origin["config"])
    assert trained_by == load_config(SHIPPED[name] / "config.yaml")


def test_it_beats_the_heuristic():
    result = evaluate("champion-v2", "heuristic", 400)
    assert result.adjusted_win_rate - result.adjusted_plus_minus > 0.53


def test_it_never_misses_a_card_that_wins_on_the_spot(champion):
    chances = 0
    for game in endgames(150):
        seat, view = game.turn, game.view(game.turn)
        outcomes = {card: play(game.copy(), card).events[len(game.events)] for card in view.legal}
        wins = {card for card, event in outcomes.items() if view.my_score + event.points >= 121}
        if wins and len(wins) < len(view.legal):
            chances += 1
            assert play(game.copy(), champion.play(view)).winner == seat
    assert chances >= 10
    game = play(pegging_game("KH 2C 3C 4C", "TD 5D JD AD", "9S", scores=(60, 119)), "KH")
    assert load_player("champion-v2:sample").play(game.view(1)) == "5D"


def test_it_plays_to_the_board(champion):
    hand = ("AC", "2D", "4H", "TS", "TC", "5S")
    view = replace(Game(dealer=1).view(0), hand=hand, legal=hand)
    assert set(champion.discard(view)) != set(
        champion.discard(replace(view, my_score=119, opp_score=120))
    )


def test_guessed_hands_fit_the_view(champion):
    views = [game.view(game.turn) for game in endgames(12)]
    views = [view for view in views if any(not mine for mine, _ in view.history)]
    games, owners, weights = infer_hands(
        pack_views(views), champion.keep_rates, champion.play_values, champion.settings
    )
    assert np.bincount(owners, weights) == pytest.approx(np.ones(len(views)))
    seen = unpack_views(Batch.of(games).views(np.arange(len(games)), 0))
    assert seen == [views[owner] for owner in owners]


def test_a_move_does_not_depend_on_the_rest_of_its_batch(champion):
    views = pack_views([game.view(game.turn) for game in endgames(12)])
    alone = [champion.search_plays(views[at : at + 1]).values[0] for at in range(len(views))]
    assert np.array_equal(champion.search_plays(views).values, alone)
    assert not np.array_equal(champion.play_values(views).values, alone)
