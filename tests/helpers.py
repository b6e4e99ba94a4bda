import json
import os
import random
import sys
import time
from pathlib import Path

import numpy as np

from crib_env import Game
from plain import DECK

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
CASES = json.loads((DATA / "cases.json").read_text())
PONE, DEALER = 0, 1
CRIB = [sys.executable, "-m", "crib_agents"]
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
