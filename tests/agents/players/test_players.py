import io
import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from crib_agents import Policy, evaluate, load_player
from crib_agents.players.external.protocol import read_request, serve
from crib_agents.players.formats.model_file import read_model
from crib_env import IllegalMove
from crib_env.errors import InputError
from helpers import DATA, first_legal, positions

MODEL = DATA / "run-v1" / "model.safetensors"
BOT = """
class First:
    def __init__(self, place="0"):
        print("chatter")
        self.place = int(place)

    def discard(self, view):
        return view.hand[:2]

    def play(self, view):
        return view.legal[self.place]

class Cheat(First):
    def play(self, view):
        return view.discards[0]

ready = First()
"""
DISCARD = {
    "phase": "discard",
    "hand": ["5H", "5C", "JD", "2S", "9C", "KH"],
    "dealer": True,
    "my_score": 0,
    "opp_score": 0,
}


def replies(player, text):
    out = io.StringIO()
    serve(load_player(player), io.BytesIO(text.encode()), out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.mark.parametrize(
    ("a", "b", "margin"), [("heuristic", "greedy", 14955), ("greedy", "random", 76880)]
)
def test_the_baselines_are_frozen(a, b, margin):
    assert round(2000 * evaluate(a, b, 2000).mean_margin) == margin


@pytest.mark.parametrize(
    "name", ["py:my bot.py:First", "py:my bot.py:ready", "py:my bot.py:First:0"]
)
def test_an_object_plays_as_the_same_policy_does(crib, tmp_path, name):
    (tmp_path / "my bot.py").write_text(BOT)
    result = crib("eval", name, "heuristic", "--games", 20, "--json").json
    assert result["mean_margin"] == evaluate(Policy(first_legal), "heuristic", 20).mean_margin


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("py:bot.py:Cheat", "py:bot.py:Cheat made an illegal move"),
        ("py:bot.py:Frist", 'no "Frist"'),
        ("py:bot.py:ready:3", "cannot be passed"),
        ("py:none.py:First", "no file none.py"),
        ("py:no_such_module:First", "Cannot import"),
        ("py:json:dumps", "Cannot call"),
        ("py:bot", "py:module:name"),
        (".", "no model.safetensors"),
    ],
)
def test_a_bad_player_is_named(crib, tmp_path, name, cause):
    (tmp_path / "bot.py").write_text(BOT)
    assert cause in crib("eval", name, "random", "--games", 4).refusal


def test_a_policy_must_keep_to_its_mask_and_its_shape():
    with pytest.raises(IllegalMove, match="ignored its mask"):
        evaluate(Policy(lambda _, masks: masks.argmin(1)), "random", 4)
    with pytest.raises(InputError, match="one whole number for each"):
        evaluate(Policy(lambda _, masks: masks), "random", 4)


def test_a_sampling_model_differs_from_its_best_and_repeats():
    best, once, again = (evaluate(f"{MODEL}{s}", "greedy", 200) for s in ("", ":sample", ":sample"))
    assert best.mean_margin != once.mean_margin == again.mean_margin


def edited(**parts):
    return lambda model: replace(
        model, **{k: getattr(model, k) | v for k, v in parts.items()}
    ).to_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda model: b"", "damaged or is not a model"),
        (lambda model: model.to_bytes()[:-9], "damaged"),
        (lambda model: b"PK\x03\x04" + bytes(40), "zip archive"),
        (lambda model: safetensors.numpy.save(model.weights), "not a crib-env model"),
        (
            lambda model: model.to_bytes().replace(b'{\\"version\\": 2', b'{\\"version\\": 9'),
            "version 9",
        ),
        (edited(weights={"policy.0.bias": np.zeros(3, np.float32)}), "policy.0 does not fit"),
        (edited(weights={"policy.0.bias": np.full(3, np.nan, np.float32)}), "finite"),
        (edited(architecture={"kind": "tree"}), "tree"),
        (edited(architecture={"observation": []}), "observation"),
        (edited(architecture={"observation_version": 2}), "version 2"),
    ],
)
def test_a_damaged_or_foreign_model_is_named(tmp_path, content, cause):
    path = tmp_path / "m.safetensors"
    path.write_bytes(content(read_model(MODEL)[0]))
    with pytest.raises(InputError, match=cause) as refusal:
        load_player(path)
    assert str(path) in str(refusal.value)


@pytest.mark.parametrize("name", ["random", "heuristic", MODEL])
def test_a_served_player_makes_its_own_moves_in_order(name):
    player, views = load_player(name), [game.view(game.turn) for game in positions(0)]
    requests = [asdict(view) | {"history": [p._asdict() for p in view.history]} for view in views]
    assert replies(name, "\n".join(map(json.dumps, requests))) == [
        {"play": player.play(view)}
        if view.phase == "peg"
        else {"discard": list(player.discard(view))}
        for view in views
    ]


def test_a_bot_passes_over_unknown_keys_and_blank_lines():
    line = json.dumps(DISCARD | {"weather": "fine"})
    assert replies("heuristic", f"\ufeff{line}\r\n\r\n{line}") == [{"discard": ["2S", "9C"]}] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hello", "Invalid JSON"),
        ("[" * 10_000, "Invalid JSON"),
        ("x" * 100_000, "at most"),
        (json.dumps(DISCARD | {"hand": ["5H"] * 6}), "two places"),
        (json.dumps(DISCARD | {"hand": ["5Z"]}), "hand: .*not a card"),
        (json.dumps(DISCARD | {"dealer": "yes"}), "dealer"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_refused_by_its_line(line, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        replies("random", f"{json.dumps(DISCARD)}\n{line}\n")


PEG = DISCARD | {
    "phase": "peg",
    "hand": ["5H", "5C", "JD", "KH"],
    "kept": ["5H", "5C", "JD", "KH"],
    "discards": ["2S", "9C"],
    "starter": "4D",
    "pile": ["TS"],
    "count": 10,
    "history": [{"mine": False, "card": "TS"}],
}
cards = st.sampled_from(["5H", "5C", "JD", "KH", "TS", "AC", "5", ""])
plays = st.fixed_dictionaries({"mine": st.booleans(), "card": cards})
junk = st.none() | st.integers() | st.booleans() | cards | st.lists(cards) | st.lists(plays)


@given(st.sampled_from([DISCARD, PEG]), st.sampled_from([*PEG, "legal", "target", "seed"]), junk)
def test_any_request_gets_a_legal_move_or_a_message(request, key, value):
    try:
        view = read_request(json.dumps(request | {key: value}).encode())
    except InputError:
        return
    player = load_player("heuristic")
    assert set(player.discard(view) if view.phase == "discard" else [player.play(view)]) <= set(
        view.legal
    )


def test_score_counts_and_says_what_needs_suits(crib):
    assert crib("score", "5H 5C", "5S", "JD", "--starter", "5D", "--json").json["total"] == 29
    ran = crib("score", "555J", "--starter", "5")
    assert ran.out.startswith("28: fifteen two")
    assert "nobs need suits" in ran.err
