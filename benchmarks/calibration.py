"""The champion's stated chances to win in its own games, against what happened."""

import argparse

import numpy as np

from crib_agents.players.blueprint.payoffs import WIN
from crib_agents.players.shipped import coach
from crib_env import Rules
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import DISCARD, PEG, PLAY_RANK


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8_000)
    everyone = np.arange(parser.parse_args().games)
    champion, batch, said = coach(), Batch(len(everyone), Rules()), []
    batch.start(everyone, stream_keys(7, "evaluation"), everyone, Opening())
    while (batch.games["winner"] < 0).any():
        for phase in (DISCARD, PEG):
            if len(index := batch.in_phase(phase)):
                moves = champion.moves(views := batch.views(index))
                if phase == DISCARD:
                    values = champion.discard_values(views, np.full(len(views), np.inf))
                else:
                    values = champion.play_values(views)
                chances = values[np.arange(len(index)), moves - PLAY_RANK * (phase == PEG), WIN]
                said.append((index, batch.games["turn"][index], chances))
                batch.move(index, moves)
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
