import json
from pathlib import Path

import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.arena.play import Conditions
from crib_env import Game, Rules
from helpers import play_block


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
    asked = play_block(players, Conditions(rules=rules, keep_moves=True), range(300))
    monkeypatch.setattr(type(players[0]), "moves", None)  # So it cannot be asked.
    whole = play_block(players, Conditions(rules=rules), range(300))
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


def test_evaluate_stops_and_keeps_games_as_the_command_does(crib):
    told = []
    options = {"sprt": (50, 52), "csv": "a.csv", "progress": lambda *counts: told.append(counts)}
    result = evaluate("heuristic", "greedy", **options)
    printed = crib("eval", "heuristic", "greedy", "--sprt", 50, 52, "--csv", "b.csv", "--json").json
    assert json.loads(json.dumps(result.to_dict())) == printed
    assert (result.sprt["stronger"], told) == ("a", [(result.games, None)])
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


class Tiring:
    def __init__(self):
        self.left = 300

    def discard(self, view):
        self.left -= 1
        return view.hand[: 2 * self.left // self.left]

    def play(self, view):
        return view.legal[0]


def test_a_players_own_error_is_raised_unless_the_finished_games_are_wanted():
    with pytest.raises(ZeroDivisionError):
        evaluate(Tiring(), "random", 1000)
    result = evaluate(Tiring(), "random", 1000, keep_finished=True)
    assert (result.cut_short, 4 <= result.games < 50) == (True, True)
    assert "ZeroDivisionError" in result.errors[0]


def test_a_result_prints_as_a_line_and_shows_its_tables():
    result = evaluate("<b>=greedy", "random", 100)
    assert str(result).startswith(f"<b> won {result.win_rate:.2%} of 100 games")
    assert ("\n" in str(result), "B as dealer" in repr(result)) == (False, True)
    page = result._repr_html_()
    assert ("<b>" in page, "&lt;b&gt; won" in page, page.count("<table>")) == (False, True, 2)
