import hashlib
import runpy
import sys
from threading import Event

import numpy as np
import pytest
import safetensors.numpy

from crib_agents import Policy, evaluate, load_player
from crib_agents.arena.luck.adjustment import BOARD_FILE, LUCK_KINDS, Luck, luck_board
from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.stats.intervals import Tally
from crib_agents.arena.turns import take_turns
from crib_agents.players.base import Player
from crib_env import Rules
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from helpers import DATA, ROOT, first_legal, play_block


def adjusted_block(a, b, pairs, rules):
    conditions = Conditions(rules=rules, adjust=True)
    return play_block((load_player(a), load_player(b)), conditions, range(pairs))


def saving(result):
    return (result.plus_minus / result.adjusted_plus_minus) ** 2


@pytest.mark.parametrize(
    ("a", "b", "rules", "kinds"),
    [
        ("random", "heuristic", Rules(15, True), "deals choices sampling"),
        ("heuristic", "greedy", Rules(31), "deals choices sampling"),
        ("greedy", "random", Rules(15), "deals choices sampling replays"),
        (f"{DATA}/run-v1:sample", "greedy", Rules(15), "deals choices sampling replays"),
    ],
    ids=range(4),
)
def test_each_kind_of_luck_has_mean_zero_and_goes_with_winning(a, b, rules, kinds):
    block = adjusted_block(a, b, 2500, rules)
    for kind, luck in zip(LUCK_KINDS, block.luck.T, strict=True):
        assert luck.any() == (kind in kinds)
        if luck.any():
            assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5, kind
            assert np.corrcoef(luck, block.wins())[0, 1] > 0.05, kind


@pytest.mark.parametrize("opponent", ["heuristic", "greedy"])
def test_hidden_cards_are_inferred_from_plays_only_by_the_heuristics_known_rule(opponent):
    batch, players = Batch(100, Rules(15)), (load_player("random"), load_player(opponent))
    batch.start(np.arange(100), stream_keys(0, "evaluation"), np.arange(100), Opening())
    luck = Luck(batch, players)
    for seat, index, moves in take_turns(batch, players, Event()):
        if (later := batch.games["plays"][index] > 0).any():
            luck.add(seat, index[later], moves[later])
    choices = luck.by_game(Event())[:, LUCK_KINDS.index("choices")].reshape(-1, 2).mean(axis=1)
    assert choices.any() == (opponent == "heuristic")


def test_the_adjusted_interval_covers_the_true_rate():
    rules, covered = Rules(15), []
    truth = evaluate("heuristic", "greedy", 400_000, seed=1000, rules=rules).win_rate
    block = adjusted_block("heuristic", "greedy", 20_000, rules)
    for rows in np.split(np.arange(20_000), 400):
        tally = Tally(rules)
        tally.add(Block(range(50), block.scores[rows], block.points[:1], block.luck[rows]))
        covered.append(tally.adjusted().low <= truth <= tally.adjusted().high)
    assert 0.93 <= np.mean(covered) <= 0.985


def test_the_adjustment_saves_games_between_models_and_against_the_heuristic():
    new, old = (load_player(f"champion-v{n}").without_search() for n in (2, 1))
    assert saving(evaluate(new, old, 400, rules=Rules(25))) > 3
    assert saving(evaluate(new, "heuristic", 600, rules=Rules(25))) > 3


def test_players_who_have_not_yet_differed_are_not_reported_as_equal():
    assert evaluate("heuristic", "heuristic", 200, adjust=True).adjusted_plus_minus > 0.005


class Watched(Player):
    name = "watched"

    def __init__(self, **traits):
        vars(self).update(traits, seen=[])

    def moves(self, views):
        self.seen += views["seed"].tolist()
        return load_player("greedy").moves(views)


@pytest.mark.parametrize("traits", [{"has_memory": True}, {"slow": True}, {"threadsafe": False}])
def test_a_player_that_may_keep_state_is_asked_only_for_its_games(traits):
    plain, adjusted = Watched(**traits), Watched(**traits)
    evaluate(plain, "greedy", 8, adjust=False, workers=1)
    evaluate(adjusted, "greedy", 8, adjust=True, workers=1)
    assert plain.seen == adjusted.seen != []


@pytest.mark.parametrize("a", ["champion-v1:sample", Policy(first_legal)], ids=["model", "own"])
def test_the_adjustment_changes_no_game(a):
    plain, adjusted = (evaluate(a, "greedy", 8, adjust=adjust) for adjust in (False, True))
    assert (plain.margins, plain.points_per_deal) == (adjusted.margins, adjusted.points_per_deal)


def test_the_board_is_frozen_and_its_command_makes_it(tmp_path, monkeypatch):
    assert hashlib.sha256(BOARD_FILE.read_bytes()).hexdigest().startswith("4ea7944de2fc9768")
    monkeypatch.setattr(sys, "argv", ["luck_board.py", str(tmp_path / "board")])
    runpy.run_path(str(ROOT / "benchmarks" / "luck_board.py"), run_name="__main__")
    made = safetensors.numpy.load_file(tmp_path / "board")["before_deal"]
    assert np.allclose(made, luck_board(), atol=1e-6)
