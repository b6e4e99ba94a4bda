"""The champion's stated chances to win in its own games, against what happened."""

import argparse

import numpy as np

from crib_agents.players.shipped import shipped_player
from crib_agents.players.value.action_values import CHANCE
from crib_env import Rules
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import DISCARD, PEG, PLAY_RANK


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8_000)
    everyone = np.arange(parser.parse_args().games)
    champion, batch, said = shipped_player("champion"), Batch(len(everyone), Rules()), []
    batch.start(everyone, stream_keys(7, "evaluation"), everyone, Opening())
    phases = (DISCARD, champion.discard_values, 0), (PEG, champion.search_plays, PLAY_RANK)
    while (batch.games["winner"] < 0).any():
        for phase, value_function, first_action in phases:
            if len(index := batch.in_phase(phase)):
                estimates = value_function(views := batch.views(index))
                choices = estimates.choose(views)
                chances = estimates.values[np.arange(len(index)), choices, CHANCE].clip(0, 1)
                said.append((index, batch.games["turn"][index], chances))
                batch.move(index, first_action + choices)
    games, seats, chances = map(np.concatenate, zip(*said, strict=True))
    won, tenths = batch.games["winner"][games] == seats, np.minimum(10 * chances, 9).astype(int)
    print("| Tenth | Moves | Stated | Won |\n|---|---|---|---|")
    for tenth in range(10):
        within = tenths == tenth
        print(
            f"| {10 * tenth}–{10 * tenth + 10}% | {within.sum():,} "
            f"| {chances[within].mean():.1%} | {won[within].mean():.1%} |"
        )


if __name__ == "__main__":
    main()
