"""Every kind of player is judged, and a whole game's play is too."""

import shlex
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from crib_agents import InputError, Policy, evaluate, exploitability, load_player
from crib_agents.arena import score_card
from crib_agents.arena.holdings import after_discards, sample_holdings
from crib_env.engine.chance import stream_keys
from crib_env.observations.version_1 import DEALER, RANKS_HELD
from helpers import DATA


class Bot:
    def __init__(self, choose):
        self.play = choose

    def discard(self, view):
        return view.hand[:2]


def test_a_bot_is_judged_alike_as_an_object_and_over_the_protocol(crib):
    Path("high.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(json.dumps({'play': json.loads(line)['legal'][-1]}), flush=True)"
    )
    name = "cmd:" + shlex.join([sys.executable, "high.py"])
    found = crib(
        "exploitability", name, "--ranks", "456T", "--json", "--report", "r.html", "--out", "r"
    ).json
    assert (
        found["exploitability"]
        == exploitability(Bot(lambda view: view.legal[-1]), "456T").exploitability
    )
    assert found["exploitability"] == pytest.approx(3.087670)
    assert (found["sampled"], found["samples"], found["lower_bound"]) == (True, 1, False)
    assert "<td>4 5 6 T</td>" in Path("r.html").read_text(encoding="utf-8")
    played = crib("eval", "r", name, "--ranks", "456T", "--games", 1000, "--json").json
    assert played["mean_margin"] == pytest.approx(3.087670, abs=1.5 * played["plus_minus"])


def test_a_bot_with_random_moves_is_sampled_many_times():
    found = exploitability(Bot(lambda view: view.legal[view.seed % len(view.legal)]), "56T")
    assert (found.samples, found.exact, "sampled, 64 times" in repr(found)) == (64, False, True)
    assert found.exploitability == pytest.approx(
        exploitability("random", "56T").exploitability, abs=0.15
    )


def test_a_player_with_memory_is_first_shown_the_deal_so_far():
    def low_as_dealer(is_dealer, masks):
        return np.where(is_dealer, masks.argmax(1), 27 - masks[:, ::-1].argmax(1))

    def remembering(observations, masks, memory):
        """It looks at whose deal it is only while it holds four cards."""
        is_first = observations[:, RANKS_HELD : RANKS_HELD + 13].sum(1, keepdims=True) == 2
        memory = np.where(is_first, observations[:, [DEALER]], memory)
        return low_as_dealer(memory[:, 0], masks), memory

    players = (
        Policy(remembering, "features", memory=1),
        Policy(lambda seen, masks: low_as_dealer(seen[:, DEALER], masks)),
    )
    assert len({exploitability(player, "456T").exploitability for player in players}) == 1


@pytest.mark.parametrize("forgets", [True, False])
def test_a_bot_that_keeps_notes_by_episode_is_judged_as_it_plays(forgets):
    def play(view):
        if len(view.hand) == 4:
            turns[view.episode_id] = 0
        turns[view.episode_id] += 1
        return view.legal[-(turns[view.episode_id] == 2)]

    turns, bot = {}, Bot(play)
    if forgets:
        bot.forget = lambda ids: None
    found = exploitability(bot, "A9K")
    match = evaluate(found.response, Bot(play), 6000, ranks="A9K")
    assert found.exploitability == pytest.approx(match.mean_margin, abs=1.5 * match.plus_minus)


def test_a_player_that_crashes_is_named(crib):
    Path("boom.py").write_text("class Boom: discard = play = lambda self, view: 1 / 0")
    assert "Boom crashed" in crib("exploitability", "py:boom.py:Boom", "--ranks", "456").refusal


def test_a_slow_bot_is_offered_less_work_before_it_starts():
    def slowly(view):
        asked.append(time.sleep(0.03))
        return view.legal[0]

    asked = []
    with pytest.raises(InputError, match=r"would take about .* fewer --ranks.* --time-limit"):
        exploitability(Bot(slowly), "3456789", time_limit=60)
    assert len(asked) < 200


def test_a_player_that_cannot_play_the_pegging_game_says_so(crib):
    assert (
        "cannot play the pegging game"
        in crib("exploitability", "champion-v2", "--ranks", "45").refusal
    )


def test_a_sample_of_holdings_counts_each_hand_as_often_as_it_is_kept():
    views, _ = after_discards(load_player("heuristic"), 20_000, stream_keys(0, "training"))
    sample, fives = sample_holdings(views, 2000), 15 << 16
    assert len(sample.views) < 4000
    assert sample.weights @ (sample.views["kept"] & fives > 0) == pytest.approx(
        (views["kept"] & fives > 0).sum()
    )


def test_a_score_card_has_its_matches_and_a_response_that_the_engine_confirms(crib, monkeypatch):
    """The one test on the full deck, with a small sample."""
    small = score_card.BenchmarkProtocol("small", {"greedy": 200}, 300, 5)
    monkeypatch.setattr(score_card, "PROTOCOL", small)
    card = crib("benchmark", "heuristic", "--json", "--report", "card.html").json
    match = crib("eval", "heuristic", "greedy", "--games", 200, "--seed", 5, "--json").json
    assert (card["protocol"], card["matches"], "numba" in card["versions"]) == (
        "small",
        {"greedy": match},
        True,
    )
    found = card["exploitability"]
    assert found["lower_bound"] and 0.1 < found["realised"] < 0.55
    assert found["exploitability"] == pytest.approx(found["realised"], abs=0.12)
    assert "is at least" in Path("card.html").read_text(encoding="utf-8")


def test_a_response_in_the_pegging_game_is_saved_with_no_word_of_discards(tmp_path, caplog):
    found = exploitability(Bot(lambda view: view.legal[0]), "45", out=tmp_path / "response")
    assert "discards" not in caplog.text
    found.response.to_model({})
    assert "heuristic makes the discards" in caplog.text


@pytest.mark.parametrize("command", ["exploitability", "benchmark", "exploit"])
@pytest.mark.parametrize("limit", ["nan", "-1"])
def test_a_time_limit_that_is_no_time_is_refused(crib, command, limit):
    assert "time limit must be" in crib(command, "greedy", "--time-limit", limit).refusal


def test_a_model_that_learned_another_game_is_said_to(crib):
    words = "exploitability", DATA / "run-v1", "--ranks", "456"
    assert "learned another game: whole deals, not the pegging game of 456" in crib(*words).out
    assert crib(*words, "--json").json["learned"] == "whole deals"
    crib("solve", "--ranks", "456", "--tolerance", 0.5, "--out", "s.safetensors")
    assert "another game" not in crib("exploitability", "s.safetensors", "--ranks", "456").out
    assert (
        "game of 456, not whole deals" in crib("eval", "s.safetensors", "greedy", "--games", 4).err
    )
