"""What the champions' discards give up when both players are on 108 or more, with no model at all.

Each discard is played out on the same other cards, with the champion in both seats. The best is
chosen on one sample and measured on another, or noise would pass for a gain.
"""

import argparse
from collections.abc import Iterator
from threading import Event

import numpy as np

from crib_agents.arena.play import Conditions, start_games
from crib_agents.arena.scores import Start
from crib_agents.arena.turns import advance_all, play_out
from crib_agents.players.base import Player
from crib_agents.players.shipped import coach, shipped_player
from crib_env.engine.batch import Batch
from crib_env.engine.rows import Array
from manual import Row, Table, parse

LOSSES = Table("champion.md", "last-discards", ["Player", "Its discard gives up"])
PLAYERS = "champion-v4", "champion-v3"
_CHOOSING = (15, 100), (5, 900)  # So many of the best discards yet are played so many times more.


def dealt(six: Array, role: int, start: Start, games: int, rng: np.random.Generator) -> Batch:
    """Return games in which a role is to discard from these six cards. Seat 0 is pone."""
    batch = start_games(Conditions(int(rng.integers(2**32)), start=start), np.arange(games), (1,))
    others = rng.permuted(np.tile(np.setdiff1d(np.arange(52), six), (games, 1)), axis=1)
    batch.games["hand"][:, role] = (1 << six).sum()
    batch.games["hand"][:, 1 - role] = (1 << others[:, :6]).sum(axis=1)
    batch.games["deck_top"] = others[:, 6]
    if role:
        batch.move(np.arange(games), coach().moves(batch.views(np.arange(games))))
    return batch


def wins(batch: Batch, actions: Array, player: Player) -> Array:
    """Return how many of the games the seat to move wins after each discard, int[actions]."""
    size, seat = len(batch.games), batch.games["turn"][0]
    copies = batch.take(np.tile(np.arange(size), len(actions)))
    advance_all(copies.games, np.arange(len(copies.games)), actions.repeat(size))
    play_out(copies, (player, player), Event())
    return np.asarray((copies.games["winner"] == seat).reshape(-1, size).sum(axis=1))


def losses(games: int, rng: np.random.Generator) -> Array:
    """Draw one position, and return what the discard of each of `PLAYERS` gives up there."""
    six, role = rng.choice(52, 6, replace=False), int(rng.integers(2))
    start = Start(*rng.integers(108, 121, 2).tolist())
    actions, won = np.arange(15), np.zeros(15)
    for best, times in _CHOOSING:  # Without the search, which would take most of the time.
        actions = actions[np.argsort(-won[actions], kind="stable")[:best]]
        won[actions] += wins(dealt(six, role, start, times, rng), actions, coach().without_search())
    batch = dealt(six, role, start, games, rng)
    chosen = [shipped_player(name).moves(batch.views(np.zeros(1, int)))[0] for name in PLAYERS]
    actions, places = np.unique([actions[won[actions].argmax()], *chosen], return_inverse=True)
    if len(actions) == 1:
        return np.zeros(len(PLAYERS))
    best, *own = wins(batch, actions, coach())[places] / games
    return np.asarray(best - np.array(own))


def rows(positions: int, games: int, seed: int) -> Iterator[Row]:
    found = 100 * np.array(
        [losses(games, np.random.default_rng([seed, at])) for at in range(positions)]
    )
    for name, each in zip(PLAYERS, found.T, strict=True):
        yield [f"`{name}`", f"{each.mean():z.2f} ± {1.96 * each.std() / positions**0.5:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--games", type=int, default=300, help="to measure a discard on")
    parser.add_argument("--seed", type=int, default=2)
    asked = parse(parser)
    LOSSES.publish(rows(asked.positions, asked.games, asked.seed), asked.write)


if __name__ == "__main__":
    main()
