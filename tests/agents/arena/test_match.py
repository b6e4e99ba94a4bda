from threading import Event

import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.arena.block import Block, Conditions, play_block
from crib_agents.arena.statistics import Tally
from crib_env import Game, Rules


def tally_of(scores):
    tally = Tally(Rules())
    tally.add(Block(range(len(scores)), np.array(scores), np.zeros((2, 2, 3, 2), np.int64)))
    return tally


def test_statistics_are_taken_over_pairs():
    tally = tally_of([[[121, 60], [121, 91]], [[121, 90], [100, 121]], [[60, 121], [120, 121]]])
    names = ("win_rate", "skunk_rate", "double_skunk_rate", "skunked_rate", "double_skunked_rate")
    assert [6 * tally.rate(name).value for name in names] == pytest.approx([3, 2, 1, 1, 1])
    assert tally.plus_minus() == pytest.approx(1.96 * 0.5 / 3**0.5)
    assert [tally.rate("win_rate", seat).value for seat in (0, 1)] == pytest.approx([2 / 3, 1 / 3])
    assert tally.margin().value == pytest.approx((61 + 30 + 31 - 21 - 61 - 1) / 6)


def test_a_rate_never_seen_is_not_reported_as_certain():
    never = tally_of([[[121, 100], [100, 121]]] * 500).rate("skunk_rate")
    assert never.value == never.low == 0
    assert 0.003 < never.high < 0.01


def test_intervals_cover_the_true_rate_95_times_in_100():
    intervals = [evaluate("random", "random", 300, seed).intervals for seed in range(400)]
    covered = np.mean([low <= 0.5 <= high for low, high in (i["win_rate"] for i in intervals)])
    assert 0.92 <= covered <= 0.98


def test_the_heuristic_plays_to_its_known_figures():
    result = evaluate("heuristic", "heuristic", 60_000)
    assert result.win_rate == 0.5
    assert result.first_dealer["a"]["win_rate"] == pytest.approx(0.56, abs=0.008)
    assert result.skunk_rate == pytest.approx(0.063, abs=0.003)
    assert result.points_per_deal["a"] == {
        "pone": pytest.approx({"pegging": 2.03, "hand": 8.15}, abs=0.05),
        "dealer": pytest.approx({"pegging": 3.41, "hand": 8.02, "crib": 4.77}, abs=0.05),
    }
    assert evaluate("heuristic", "greedy").win_rate == pytest.approx(0.66, abs=0.01)


@pytest.mark.parametrize("games", [4, 5, 2048, 2050, 9000])
def test_every_game_is_counted_once_whatever_the_workers(games):
    one, three = (evaluate("greedy", "random", games, seed=3, workers=n) for n in (1, 3))
    assert one == three
    assert one.games == games + games % 2
    assert one.win_rate + one.loss_rate == pytest.approx(1)


@pytest.mark.parametrize("names", [("random", "greedy"), ("heuristic", "random")])
@pytest.mark.parametrize("rules", [Rules(), Rules(31, stinkhole=True)])
def test_baselines_play_the_same_games_when_asked_in_batches(names, rules, monkeypatch):
    players = tuple(map(load_player, names))
    asked = play_block(players, Conditions(rules=rules, keep_moves=True), range(300), Event())
    monkeypatch.setattr(type(players[0]), "moves", None)  # So it cannot be asked.
    whole = play_block(players, Conditions(rules=rules), range(300), Event())
    assert whole.scores.tolist() == asked.scores.tolist()
    assert whole.points.tolist() == asked.points.tolist()


def test_a_match_can_be_played_again_game_by_game():
    players, margins = (load_player("heuristic"), load_player("heuristic")), []
    for number in range(3):
        game = Game(seed=9, number=number, rules=Rules(61), dealer=0)
        while game.winner is None:
            player, view = players[game.turn], game.view(game.turn)
            if game.phase == "discard":
                game.discard(player.discard(view))
            else:
                game.play(player.play(view))
        margins.append(game.scores[0] - game.scores[1])
    result = evaluate(*players, games=6, seed=9, rules=Rules(61)).first_dealer["a"]
    assert result["win_rate"] == np.mean(np.array(margins) > 0)
    assert result["skunked_rate"] == np.mean(np.array(margins) < -30)


def test_eval_prints_json_and_tables(crib):
    result = crib("eval", "Greedy", "random", "--games", 100, "--target", 61, "--json").json
    assert result.keys() >= {"games", "win_rate", "plus_minus", "skunk_rate", "skunked_rate"}
    assert result.keys() >= {"mean_margin", "seed", "versions", "model_hashes"}
    assert result["rules"] == {"target": 61, "stinkhole": False}
    text = crib("eval", "greedy", "random", "--games", 100, "--target", 61).out
    assert f"greedy won {result['win_rate']:.2%} of 100 games" in text
    assert "B as dealer" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("heuristc random", 'Did you mean "heuristic"'),
        ("random random --games 2", "at least 4"),
        ("random random --seed -1", "seed"),
        ("random random --target 200", "from 1 to 121"),
    ],
)
def test_eval_names_a_mistake(crib, words, cause):
    assert cause in crib("eval", *words.split()).refusal
