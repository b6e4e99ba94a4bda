"""Speed on one core, as ratios to peers measured in the same run."""

import argparse
import json
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pettingzoo
import pyspiel

import crib_env
from crib_agents import evaluate
from crib_env.engine.chance import below, word_at
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import Array

ENVS, STEPS, REPEATS = 1024, 250, 5
OPEN_SPIEL_PASS = 2756

Work = Callable[[], int]  # Does some work, and returns how many units.


class Row(NamedTuple):
    name: str
    ours: Work
    peer_name: str
    peer: Work
    target: float


def open_spiel(count_moves: bool, games: int = 200) -> int:
    """Random games with no observation. Passes are not counted as moves."""
    game, chance, moves = pyspiel.load_game("cribbage"), random.Random(0), 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            action = chance.choice(state.legal_actions())
            moves += not state.is_chance_node() and action != OPEN_SPIEL_PASS
            state.apply_action(action)
    return moves if count_moves else games


@allocating_kernel
def random_actions(masks: Array, step: int) -> Array:
    actions = np.empty(len(masks), np.int64)
    legal = np.empty(masks.shape[1], np.int64)
    for row in range(len(masks)):
        found = 0
        for action in range(masks.shape[1]):
            legal[found] = action
            found += masks[row, action]
        actions[row] = legal[below(word_at(np.uint64(step), row), found)]
    return actions


def two_seat_moves() -> int:
    env = crib_env.vector_env(ENVS)
    now = env.reset(seed=0)
    for step in range(STEPS):
        now = env.step(random_actions(now.action_mask, step))
    return ENVS * STEPS


def one_seat_moves() -> int:
    """Both seats move as often, but for a move or so at the end of a game."""
    env = gymnasium.make_vec("Cribbage-v0", ENVS, opponent="random")
    _, info = env.reset(seed=0)
    endings = 0
    for step in range(STEPS):
        _, _, done, _, info = env.step(random_actions(info["action_mask"], step))
        endings += int(done.sum())  # The step after an ending is no move.
    return 2 * (ENVS * STEPS - endings)


def match_games(player: str, games: int) -> int:
    return evaluate(player, player, games, workers=1).games


def aec_steps(env: Any, steps: int = 3000) -> int:
    chance, taken = random.Random(0), 0
    while taken < steps:
        env.reset(seed=taken)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else chance.choice(seen["action_mask"].nonzero()[0]))
            taken += not over
    return taken


def rows() -> list[Row]:
    moves = "OpenSpiel moves/s", partial(open_spiel, True)
    games = "OpenSpiel games/s", partial(open_spiel, False)
    noughts = "tic-tac-toe steps/s", partial(aec_steps, pettingzoo.make("aec", "classic/tictactoe"))
    return [
        Row("two-seat vector env, moves/s", two_seat_moves, *moves, 5),
        Row("one-seat vector env, moves/s", one_seat_moves, *moves, 5),
        Row("eval random random, games/s", partial(match_games, "random", 16384), *games, 30),
        Row(
            "eval heuristic heuristic, games/s", partial(match_games, "heuristic", 8192), *games, 10
        ),
        Row("crib_env.env(), steps/s", partial(aec_steps, crib_env.env()), *noughts, 2),
    ]


def speed(work: Work) -> float:
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def measure(row: Row) -> dict[str, Any]:
    """Ours and the peer take turns, and each keeps its best, so that noise hits both alike."""
    row.ours()  # Compiles.
    ours, peer = np.max([(speed(row.ours), speed(row.peer)) for _ in range(REPEATS)], axis=0)
    return {
        "name": row.name,
        "ratio": round(ours / peer, 2),
        "target": row.target,
        "speed": round(ours),
        "peer": row.peer_name,
        "peer_speed": round(peer),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    if parser.parse_args().json:
        print(json.dumps([measure(row) for row in rows()]))
        return
    for result in map(measure, rows()):
        print(
            "{name:36}{speed:>11,}  {peer:20}{peer_speed:>8,}{ratio:>8.1f}×  "
            "target {target}×".format(**result)
            + ("" if result["ratio"] >= result["target"] else "  SHORT")
        )


if __name__ == "__main__":
    main()
