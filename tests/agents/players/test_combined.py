import shutil
from pathlib import Path

import numpy as np
import pytest

import crib_env
from crib_agents import InputError, evaluate, exploitability, load_player, tournament
from crib_agents.players.loading import versioned
from crib_agents.training.sweep.grid import axes_of
from crib_env import Rules
from helpers import DATA, REMEMBERING, edit, write


def test_a_mix_is_one_player_for_a_whole_game_as_often_as_its_weight_says():
    mix, parts = (
        load_player("mix:heuristic@3, random"),
        [*map(load_player, ["heuristic", "random"])],
    )
    env, alike = crib_env.vector_env(2000), []
    now = env.reset(seed=0)
    for _ in range(24):
        views = env.views()
        actions = mix.act(views)
        alike.append([(actions == part.act(views)) | (now.seat == 1) for part in parts])
        now = env.step(actions)
    always = np.all(alike, axis=0)
    assert always.any(axis=0).all()
    assert always[0].mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    "name", ["discard:random,play:heuristic", "play:heuristic, discard:random"]
)
def test_a_player_discards_as_one_and_plays_as_another(name):
    env, player = crib_env.vector_env(50), load_player(name)
    env.reset(seed=0)
    for part in ("random", "random", "heuristic", "heuristic"):
        views = env.views()
        np.testing.assert_equal(player.probabilities(views), load_player(part).probabilities(views))
        env.step(player.act(views))


def test_parts_may_be_nested_labelled_and_have_commas_in_their_paths(crib):
    shutil.copytree(DATA / "run-v1", "a=1,seed=0")
    player = load_player("M=mix:a=1,seed=0:sample@0.5,discard:zero,play:greedy@2,novice")
    names = [part.name for part in player.parts]
    assert (player.name, names) == (
        "M",
        ["a=1,seed=0:sample", "discard:zero,play:greedy", "novice"],
    )
    assert versioned("M=mix:zero@2,discard:champion,play:greedy", "champion-v2") == (
        "M=mix:zero-v1@2,discard:champion-v2,play:greedy@1"
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mix:", "not a player"),
        ("mix:heuristic,gredy", '"gredy" is not a player. Did you mean "greedy"'),
        ("mix:greedy@0,random", "above 0"),
        ("mix:greedy@1e999", "above 0"),
        ("mix:greedy@many", "not a player"),
        ("discard:greedy", "both parts"),
        ("discard:greedy,play:nobody", 'Unknown player "nobody"'),
    ],
)
def test_a_mistake_in_the_name_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_player(name)


def test_the_pegging_game_needs_only_the_part_that_plays():
    assert evaluate("discard:champion,play:heuristic", "heuristic", 4, ranks="456").mean_margin == 0
    with pytest.raises(InputError, match="cannot play the pegging game"):
        evaluate("mix:champion,heuristic", "heuristic", 4, ranks="456")


def test_a_bot_among_the_parts_gets_copies_and_a_fresh_seed_and_its_edits_are_seen(crib):
    write("bot.py", REMEMBERING)
    name = "discard:py:bot.py:Bot,play:greedy"
    assert evaluate(name, "greedy", 8, adjust=False, workers=1).seed != 0
    assert not Path("met twice").exists()

    def reused():
        return tournament([name], 4, rules=Rules(15), out="t", workers=1).reused

    assert [reused(), reused()] == [0, 4]
    edit("bot.py", "view.hand[:2]", "view.hand[4:]")
    assert reused() == 0


def test_a_mix_within_a_mix_has_a_draw_of_its_own():
    outer, env = (
        load_player("mix:random,discard:mix:greedy,heuristic,play:greedy"),
        crib_env.vector_env(999),
    )
    env.reset(seed=0)
    rows = env.views().rows
    inner = outer.parts[1].parts[0].movers(rows[outer.movers(rows) == 1])
    assert inner.mean() == pytest.approx(0.5, abs=0.08)


def test_a_mix_is_exploited_as_one_that_keeps_its_part_for_the_game():
    # A mix that drew anew for each card would give 1.53.
    found = exploitability("mix:random,heuristic", "A456T")
    assert found.exploitability == pytest.approx(1.616, abs=0.001)
    pure = [
        exploitability(name, "56T").exploitability for name in ("greedy", "mix:greedy,greedy@3")
    ]
    assert pure[0] == pytest.approx(pure[1])


def test_a_sweep_does_not_split_a_name_at_its_comma(crib):
    assert "in brackets" in crib("sweep", "smoke", "opponents=mix:greedy,heuristic").refusal
    assert axes_of(["opponents='mix:a,b',c"]) == {
        "opponents": ["opponents='mix:a,b'", "opponents=c"]
    }
