import json
import os
import random
import sys
import textwrap
import time
from pathlib import Path
from threading import Event

import numpy as np

from crib_agents.arena.play import Block, play_games
from crib_agents.players.model_file import read_model
from crib_env import Game
from plain import DECK

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
CASES = json.loads((DATA / "cases.json").read_text())
PONE, DEALER = 0, 1
CRIB = [sys.executable, "-m", "crib_agents"]
THOROUGH = os.environ.get("CRIB_THOROUGH")
BRIEF = ("validations=1", "validation_games=20", "evaluation_games=20", "round_steps=512")
TINY_RUN = {key: int(value) for key, value in (word.split("=") for word in BRIEF)} | {"steps": 1024}
TINY_PPO = TINY_RUN | {"ppo.envs": 32}
EXAMPLES = ROOT / "docs" / "examples"
SCORING_SPY = """
class Spy:
    def discard(self, view):
        with open("told", "a") as told:
            print(view.scoring, file=told)
        return view.hand[:2]

    def play(self, view):
        return view.legal[0]
"""
OWN_PARTS = """
import os
import numpy as np, torch
from crib_env import Observation, encode

os.makedirs("ran", exist_ok=True)
small = Observation("small", 43, lambda views: encode(views, "features")[0][:, 329:372])

def lead(before, after):
    return [(b.my_score - b.opp_score) - (a.my_score - a.opp_score) for a, b in zip(before, after)]

def cards_laid(before, after):
    laid = lambda view: sum(play.mine for play in view.history)
    return [laid(b) - laid(a) for a, b in zip(before, after)]

class Net(torch.nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.layer, self.norm = torch.nn.Linear(inputs, 12), torch.nn.LayerNorm(12)

    def forward(self, observations):
        return torch.nn.functional.gelu(self.norm(self.layer(observations)))
"""


def pegging_game(pone, dealer, starter=None, **options):
    """A game in which seat 0 is pone, and each seat has kept these four cards."""
    used = f"{pone} {dealer} {starter}".split()
    spare = [card for card in DECK if card not in used and card[0] != "J"]
    stack = f"{pone} {spare[0]} {spare[1]} {dealer} {spare[2]} {spare[3]} {starter or spare[4]}"
    game = Game(seed=0, dealer=DEALER, stack=[stack], **options)
    game.discard(spare[:2])
    game.discard(spare[2:4])
    return game


def play(game, cards):
    for card in cards.split():
        game.play(card)
    return game


def positions(seed, **options):
    """One game, as it stands before each of its random moves."""
    game, chance = Game(seed=seed, **options), random.Random(seed)
    while game.phase != "over":
        yield game
        game.step(chance.choice(game.legal_actions()))


def random_actions(masks, rng):
    return (rng.random(np.shape(masks)) * masks).argmax(-1)


def first_legal(observations, masks):
    return masks.argmax(1)


def first_move(game):
    """A legal move, in a game as the table sends it."""
    return " ".join(game["legal"][: 1 + (game["phase"] == "discard")]) or "2"


def wait_until(holds, seconds=200):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Trap:
    """Unpickling it makes the folder `sprung`."""

    def __reduce__(self):
        return os.mkdir, ("sprung",)


def play_block(players, conditions, numbers):
    return Block.of(numbers, [play_games(players, conditions, numbers, (0, 1), Event())])


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


# It keeps its hands where even a fresh module would find them, and tells when it knows the cards
# of a deal. One such deal may be chance, so it takes three.
REMEMBERING = """
import json, sys, types

SEEN = vars(sys).setdefault("seen_by_bot", {"hands": [], "kept": {}, "known": set()})

def know(deal):
    SEEN["known"].add(deal)
    if len(SEEN["known"]) > 2:
        open("met twice", "w").close()

class Bot:
    def discard(self, view):
        if view.hand in SEEN["hands"]:
            know(tuple(view.hand))
        SEEN["hands"].append(view.hand)
        return view.hand[:2]

    def play(self, view):
        theirs = {card for mine, card in view.history if not mine}
        hands = SEEN["kept"].setdefault(view.starter, set())
        if len(theirs) > 2 and any(theirs <= set(hand) for hand in hands):
            know(tuple(view.kept))
        hands.add((*view.discards, *view.kept))
        return view.legal[0]

if __name__ == "__main__":
    for line in sys.stdin:
        view = types.SimpleNamespace(**json.loads(line))
        view.history = [(each["mine"], each["card"]) for each in view.history]
        move = "discard" if view.phase == "discard" else "play"
        print(json.dumps({move: getattr(Bot(), move)(view)}), flush=True)
"""


def weights(run):
    return {
        name: array.tobytes()
        for name, array in read_model(Path(run, "model.safetensors"))[0].weights.items()
    }


def stop_at(steps):
    def progress(now):
        if now.steps == steps:
            raise KeyboardInterrupt

    return progress
