from dataclasses import replace

import numpy as np
import pytest

from crib_agents import Policy, evaluate, load_player
from crib_env import IllegalMove
from crib_env.errors import InputError
from helpers import DATA, positions

MODEL = DATA / "run-v1" / "model.safetensors"
VIEWS = [game.view(game.turn) for game in positions(0)]


def test_a_policy_must_keep_to_its_mask_and_its_shape():
    with pytest.raises(IllegalMove, match="ignored its mask"):
        evaluate(Policy(lambda _, masks: masks.argmin(1)), "random", 4)
    with pytest.raises(InputError, match="one whole number for each"):
        evaluate(Policy(lambda _, masks: masks), "random", 4)


def test_a_sampling_model_differs_from_its_best_and_repeats():
    best, once, again = (evaluate(f"{MODEL}{s}", "greedy", 200) for s in ("", ":sample", ":sample"))
    assert best.mean_margin != once.mean_margin == again.mean_margin


@pytest.mark.parametrize(
    ("answer", "output", "cause"),
    [
        (lambda masks: (masks.argmax(1), None), "actions", "returned a tuple"),
        (lambda masks: masks[:, :5], "logits", "28 logits"),
        (lambda masks: masks * np.nan, "logits", "NaN"),
        (lambda masks: 1 - masks, "probabilities", "no legal action"),
        (lambda masks: -masks, "probabilities", "negative"),
    ],
)
def test_an_answer_that_cannot_be_played_is_named(answer, output, cause):
    with pytest.raises(InputError, match=cause):
        Policy(lambda _, masks: answer(masks), output=output).act(VIEWS)


def rising(_, masks):
    return np.tile(np.arange(1.0, 29), (len(masks), 1))


@pytest.mark.parametrize(
    "player",
    [
        *(
            "random",
            "greedy",
            "heuristic",
            "champion",
            "champion-v2",
            "champion-v2:sample",
            MODEL,
            f"{MODEL}:sample",
        ),
        *(Policy(rising, output=output) for output in ("values", "logits", "probabilities")),
    ],
    ids=str,
)
def test_probabilities_are_how_often_a_player_takes_each_action(player):
    player, draws = load_player(player), 1000
    seeds = np.random.default_rng(0).integers(2**53, size=draws).tolist()
    for view in VIEWS[:4]:
        [stated] = player.probabilities([view])
        taken = np.bincount(player.act([replace(view, seed=seed) for seed in seeds]), minlength=28)
        assert taken / draws == pytest.approx(stated, abs=0.05)
        assert not taken[stated == 0].any()


def test_probabilities_are_shared_among_the_legal_actions():
    [stated] = Policy(rising, output="probabilities").probabilities(VIEWS[:1])
    assert stated == pytest.approx([*np.arange(1, 16) / 120, *[0] * 13])


def test_a_memory_follows_its_own_game_and_seat_until_it_is_forgotten():
    def counting(_, masks, memory):
        seen.extend(memory[:, 0].tolist())
        return masks.argmax(1), memory + 1

    def recalled(ask, *ids):
        seen.clear()
        ask([replace(VIEWS[0], episode_id=each) for each in ids])
        return list(seen)

    player, seen = Policy(counting, memory=1), []
    assert recalled(player.act, 1, 2) == [0, 0]
    assert recalled(player.probabilities, 2) == [1]
    assert recalled(player.act, 2, 3) == [1, 0]
    player.forget([1])
    assert recalled(player.act, 3, 2, 1) == [0, 2, 1]
