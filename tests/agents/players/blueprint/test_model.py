import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.players.blueprint.board import WIN, WORTH, make_payoffs
from crib_agents.players.blueprint.deal_counts import DealCounts
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.pegging_table import TOTALS
from crib_agents.players.loading import model_player
from crib_agents.players.model_file import read_model
from crib_agents.players.shipped import SHIPPED, coach
from crib_agents.solver.hands import orderings
from crib_agents.solver.pruning import solve_blueprint
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.config.schema import BlueprintConfig
from crib_env import Game, Rules
from crib_env.errors import InputError

SMALL = "blueprint.ranks=56T", "blueprint.plays=8", "round_steps=300", "validation_games=4"


def test_the_shipped_model_is_its_recipe():
    folder = SHIPPED["champion-v3"]
    trained_by = BlueprintConfig(**read_model(folder / "model.safetensors")[0].origin["config"])
    assert trained_by == load_config(find_config("champion-v3"))
    assert trained_by == load_config(folder / "config.yaml")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 25e6


def test_it_beats_the_heuristic():
    result = evaluate("champion-v3", "heuristic", 150, adjust=True)
    assert result.adjusted_win_rate - result.adjusted_plus_minus > 0.51


def test_a_run_that_is_resumed_ends_as_one_that_never_stopped(crib):
    words = "train", "champion-v3", *SMALL, "evaluation_games=4"
    crib(*words, "steps=600", "--out", "whole")
    crib(*words, "steps=300", "--out", "parts")
    shutil.copy("parts/model.safetensors", "half.safetensors")
    crib("train", "--resume", "parts", "steps=600")
    whole, parts, half = (
        read_model(Path(name))[0].weights["census.totals"]
        for name in ("whole/model.safetensors", "parts/model.safetensors", "half.safetensors")
    )
    assert np.array_equal(whole, parts)
    assert not np.array_equal(whole, half)
    assert "only itself" in crib(*words, "opponents=greedy").refusal


def test_a_blueprint_is_near_the_equilibrium_for_all_its_slips():
    shares = np.tile(orderings(4), (2, 1))
    strategy, exploitability = solve_blueprint("456T", shares, 100, 0.002, 0, 1)
    assert 0 < exploitability < 0.02
    assert len(solve_blueprint("456T", shares, 5, 0.002, 1e-3, 1)[0].keys) < len(strategy.keys) / 2


def test_somebody_pegs_out_first_whenever_anybody_does():
    outs = coach().contents.pegging_table[:, ::97].astype(int)
    for pone, dealer in ((1, 1), (2, 5), (7, 3)):
        firsts = outs[:, :, 0, pone, :dealer].sum(-1) + outs[:, :, 1, dealer, :pone].sum(-1)
        totals = outs[:, :, TOTALS]
        assert (firsts + totals[..., :pone, :dealer].sum((2, 3)) == totals.sum((2, 3))).all()


@pytest.mark.parametrize(("scoring", "skunk"), [(None, 1), ("acc", 1.5), ("casual", 2)])
def test_the_board_of_a_game_in_which_pone_gets_one_point_and_the_dealer_forty(scoring, skunk):
    deal_counts = DealCounts.empty()
    deal_counts.totals[1, 40] = deal_counts.outs[:, 0, 1, 0] = deal_counts.outs[:, 1, 1:41, 1] = 1
    board = make_payoffs(deal_counts, False, scoring).before_deal
    assert [board[needs][WIN] for needs in ((1, 1), (2, 40), (41, 42), (42, 41))] == [1, 0, 1, 0]
    assert [board[31, 5, WORTH], board[32, 5, WORTH]] == [0, 0.5 - skunk / 2]


def test_it_runs_from_a_skunk_only_if_skunks_count():
    changed = 0
    for seed in range(30):
        view = Game(seed=seed, dealer=1, scores=(82, 116)).view(0)
        plain, casual = (coach().advise(replace(view, scoring=each)) for each in (None, "casual"))
        games = coach().advise(replace(view, scoring="games"))
        assert [each.cards for each in games] == [each.cards for each in plain]
        assert plain[0].match_points is None
        assert -2 < casual[0].match_points < -0.9
        changed += casual[0].cards != plain[0].cards
    assert changed


def test_a_discards_chance_is_that_of_the_board_on_average():
    for scores, rules in (((0, 0), Rules()), ((108, 112), Rules()), ((45, 50), Rules(61, True))):
        for seat in (0, 1):
            games = [Game(seed=seed, dealer=1, scores=scores, rules=rules) for seed in range(300)]
            for game in games if seat else ():
                game.step(0)
            chances = [coach().advise(game.view(seat))[0].win_chance for game in games]
            needs = [rules.target - score for score in scores]
            pone = coach().payoffs(rules.stinkhole).before_deal[needs[0], needs[1], WIN]
            assert np.mean(chances) == pytest.approx(abs(seat - pone), abs=0.035)


def test_it_survives_pickling():
    view = Game(seed=3).view(Game(seed=3).turn)
    assert pickle.loads(pickle.dumps(coach())).advise(view) == coach().advise(view)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("prospects", lambda array: array[:1]),
        ("prospects", lambda array: 0 * array),
        ("census.totals", lambda array: array + np.nan),
        ("census.keeps", lambda array: array - 1),
        ("spans", lambda array: array + 14),
        ("table", lambda array: array[3:]),
    ],
)
def test_a_damaged_model_is_refused(name, damage):
    model = Contents.empty("56T").to_model()
    assert evaluate(model_player(model), "random", 4, adjust=False).games == 4
    model.weights[name] = damage(model.weights[name])
    with pytest.raises(InputError, match="damaged"):
        model_player(model)


def test_it_says_that_it_cannot_play_the_pegging_game():
    with pytest.raises(InputError, match="cannot play the pegging game"):
        evaluate(load_player("champion-v3"), "random", 4, ranks="56T")
