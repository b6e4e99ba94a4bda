import io
import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crib_agents import load_player
from crib_agents.players.external.protocol import read_request, serve
from crib_env.errors import InputError
from helpers import DATA, positions

MODEL = DATA / "run-v1" / "model.safetensors"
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
