import json
import shutil
from dataclasses import replace

import pytest

from crib_agents import Policy, evaluate, load_player, tournament
from crib_agents.players.base import Player
from crib_env.errors import InputError
from helpers import DATA, first_legal


class Counted(Player):
    """It plays as a baseline does, and notes the games that it is asked about."""

    name, slow = "counted", True

    def __init__(self, rule, fingerprint):
        self.episodes, self._rule, self._fingerprint = set(), load_player(rule), fingerprint

    def moves(self, views):
        self.episodes.update(views["episode_id"].tolist())
        return self._rule.moves(views)

    def fingerprint(self):
        return self._fingerprint


def test_a_tournament_takes_names_paths_and_objects_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entrants = {"<i>": Policy(first_legal), "run": DATA / "run-v1", "greedy": "greedy"}
    result = tournament(entrants, games=100)
    assert [each.name for each in result.standings][:2] == ["heuristic", "greedy"]
    assert (len(result.matches), list(tmp_path.iterdir())) == (6, [])
    assert result == tournament(entrants, games=100)
    assert ("Elo above" in repr(result), "<i>" in result._repr_html_()) == (True, False)


def test_the_function_gives_what_the_command_prints(crib):
    printed = crib("tournament", "random", "greedy", "--games", 200, "--seed", 4, "--json").json
    result = tournament(["random", "greedy"], 200, seed=4)
    assert json.loads(json.dumps(result.to_dict())) == printed
    greedy = result.standings[1]
    assert result.gap("greedy", "heuristic") == (greedy.elo, *greedy.elo_interval)
    assert result.gap("random", "greedy").high == -result.gap("greedy", "random").low < 0
    with pytest.raises(InputError, match="'heuristic', 'greedy' or 'random'"):
        result.gap("greedy", "champion")


def test_a_change_in_the_number_of_games_plays_only_new_ones(tmp_path):
    for games, new in ((30, 30), (50, 20), (22, 0), (50, 0), (150, 100)):
        player = Counted("greedy", "v1")
        result = tournament([player], games, out=tmp_path)
        assert (len(player.episodes), result.reused) == (new, games - new)
        assert result == tournament([player], games)


def test_games_are_reused_only_for_the_same_fingerprint_and_reuse_is_stated(tmp_path, caplog):
    for fingerprint, reused in (("a", 0), ("b", 0), ("a", 20), (None, 0), (None, 0)):
        caplog.clear()
        assert tournament([Counted("greedy", fingerprint)], 20, out=tmp_path).reused == reused
        assert ("Reusing 20 games" in caplog.text) == bool(reused)


def test_a_loaded_model_is_known_by_the_weights_that_it_holds(tmp_path):
    shutil.copy(DATA / "run-v1/model.safetensors", path := tmp_path / "model.safetensors")
    old = load_player(path)
    shutil.copy(DATA / "value-run-v1/model.safetensors", path)
    entrants = old, path, DATA / "run-v1"
    assert [tournament([each], 8, out=tmp_path / "t").reused for each in entrants] == [0, 0, 8]


@pytest.mark.parametrize(
    ("players", "cause"),
    [
        ("greedy", "a list of players"),
        (Policy(first_legal), "a list of players"),
        ([Policy(first_legal)] * 2, "dict from labels"),
        ([7], "A player is"),
    ],
)
def test_a_mistake_in_the_entrants_is_named(players, cause):
    with pytest.raises(InputError, match=cause):
        tournament(players)


def test_the_saved_games_of_a_champion_stay_with_its_version(tmp_path, crown):
    crown("champion-v2")
    first = tournament(["champion"], 4, out=tmp_path)
    crown("champion-v1")
    assert tournament(["champion"], 4, out=tmp_path).reused == 0
    again = tournament({"champion": "champion-v2"}, 4, out=tmp_path)
    assert (again, again.reused) == (first, 4)


def test_no_figure_is_shown_as_minus_zero():
    result = tournament(["greedy"], 4)
    tiny = [replace(each, elo=-0.2, elo_interval=[-8.2, 7.8]) for each in result.standings]
    match = replace(result.matches[0], mean_margin=-0.001)
    assert ("-0 ±" in repr(replace(result, standings=tiny)), "-0.00" in repr(match)) == (
        False,
        False,
    )


def test_taking_the_luck_out_narrows_the_ratings_and_is_saved_apart(tmp_path):
    plain, adjusted, again = (
        tournament(["greedy"], 600, adjust=adjust, out=tmp_path) for adjust in (False, True, True)
    )
    assert (adjusted.reused, again.reused, again) == (0, 600, adjusted)
    wide, narrow = (each.gap("heuristic", "greedy") for each in (plain, adjusted))
    assert narrow.plus_minus < 0.7 * wide.plus_minus
    assert narrow.low < 110.8 < narrow.high  # The heuristic wins 65.44% of 2,000,000 games.
    match = evaluate("greedy", "heuristic", 600, adjust=True)
    assert adjusted.matches[0].adjusted_win_rate == pytest.approx(match.adjusted_win_rate, abs=0.01)
    assert ("luck" in repr(adjusted), "luck" in repr(plain)) == (True, False)
    with pytest.raises(InputError, match="Only whole games take --adjust"):
        tournament(["greedy"], ranks="456", adjust=True)
