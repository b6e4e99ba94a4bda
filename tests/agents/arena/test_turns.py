import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.players.base import Player
from crib_env import Rules
from crib_env.engine.rows import PEG


class Remembering(Player):
    name, has_memory, threadsafe = "remembering", True, False

    def __init__(self, most_calls=np.inf):
        self.calls, self.held, self.forgotten, self._most_calls = [], set(), [], most_calls

    def moves(self, views):
        if len(self.calls) == self._most_calls:
            raise RuntimeError
        self.calls.append(views)
        self.held.update(views["episode_id"].tolist())
        assert self.held.isdisjoint(self.forgotten)
        return load_player("heuristic").moves(views)

    def forget(self, episode_ids=None):
        self.held.difference_update(episode_ids)
        self.forgotten += episode_ids


def test_a_player_forgets_each_episode_once_it_is_over():
    player = Remembering()
    evaluate(player, player, 2100, rules=Rules(15), adjust=False)
    assert (player.held, len(set(player.forgotten)), len(player.forgotten)) == (set(), 4200, 4200)


def test_a_player_forgets_games_that_were_broken_off():
    player = Remembering(most_calls=5)
    with pytest.raises(RuntimeError):
        evaluate("greedy", player, 20)
    assert (player.held, len(player.forgotten)) == (set(), 20)


def test_neither_ids_nor_the_order_of_rows_show_which_games_share_their_cards():
    """It plays both seats, so that the test can match the games by their first deals."""
    player, cards = Remembering(), {}
    evaluate(player, player, 2000, rules=Rules(15), adjust=False)
    for views in player.calls:
        for view in views[views["phase"] == PEG]:
            cards.setdefault(int(view["episode_id"]), (int(view["kept"]), int(view["starter"])))
        assert (np.diff(views["episode_id"].astype(np.int64)) > 0).all()
    twins = {}
    for episode in player.forgotten[:2000]:  # Of seat 0, in the order in which they were given.
        if episode in cards and episode + 1 in cards:
            twins.setdefault(frozenset((cards[episode], cards[episode + 1])), []).append(episode)
    first, second = np.array([pair for pair in twins.values() if len(pair) == 2]).T
    places = np.searchsorted(player.forgotten[:2000], [first, second])
    assert player.forgotten[:2000] == sorted(player.forgotten[:2000])
    assert len(first) > 900
    assert np.mean(places[1] - places[0]) == pytest.approx(2000 / 3, rel=0.1)
    assert np.bitwise_count(first ^ second).mean() == pytest.approx(26, abs=1)
