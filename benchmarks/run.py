"""Speed, as ratios to peers measured in the same run. Rows use one core, unless they say two."""

import argparse
import json
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pettingzoo

import crib_env
import workloads as load
from workloads import Work

Figures = dict[str, Any]


class Race(NamedTuple):
    name: str
    ours: Work
    peer_name: str
    peer: Work
    target: float | None
    repeats: int = 2


def races() -> Iterator[Race]:
    moves = "OpenSpiel moves/s", partial(load.open_spiel, count_moves=True)
    games = "OpenSpiel games/s", partial(load.open_spiel, count_moves=False)
    noughts = partial(load.aec_steps, pettingzoo.make("aec", "classic/tictactoe"))
    heuristics = partial(load.match_games, "heuristic", "heuristic", 16384)
    yield Race("two-seat vector env, moves/s", load.two_seat_moves, *moves, 15)
    yield Race("one-seat vector env, moves/s", load.one_seat_moves, *moves, 15)
    act, own_loop = load.act_and_own_loop()
    yield Race("player.act(env.views()), moves/s", act, "the env's own loop", own_loop, 0.8)
    yield Race("the limit: filling arrays, rows/s", load.fill_rows, *moves, None)
    reusing = load.replay(partial(crib_env.vector_env, load.ENVS, copy=False), load.STEPS)
    yield Race("two-seat env alone, moves/s", reusing, "filling arrays", load.fill_rows, 0.5)
    one_seat = partial(gymnasium.make_vec, "Cribbage-v0")
    for name, make in (("two-seat", crib_env.vector_env), ("one-seat", one_seat)):
        one, two = (load.replay(partial(make, 32_768, threads=n, copy=False), 50) for n in (1, 2))
        yield Race(f"{name} env on two threads, steps/s", two, "one thread", one, 1.6)
    randoms = partial(load.match_games, "random", "random", 32768)
    yield Race("eval random random, games/s", randoms, *games, 100)
    yield Race("eval heuristic heuristic, games/s", heuristics, *games, 25)
    ours = partial(load.aec_steps, crib_env.env())
    yield Race("crib_env.env(), steps/s", ours, "tic-tac-toe steps/s", noughts, 3)
    yield Race(
        "quick learner, steps/s", load.quick(), "MaskablePPO steps/s", load.plain_ppo(), 25, 1
    )
    # Longer, since a shared machine's two cores are seldom both undisturbed in a short burst.
    one = partial(load.match_games, "heuristic", "heuristic", 131072)
    two = partial(one, workers=2)
    yield Race("eval on two threads, games/s", two, "one thread, games/s", one, 1.7)
    v3, v2 = (partial(load.match_games, f"champion-v{n}", "heuristic", 256) for n in (3, 2))
    yield Race("champion against heuristic, games/s", v3, "champion-v2 games/s", v2, 0.25, 1)
    alone, both = load.cfr_updates()
    yield Race("CFR, decision points/s", alone, "OpenSpiel CFR+", load.liars_dice(), 200)
    yield Race("CFR on two threads, points/s", both, "one thread", alone, 1.6)


def speed(work: Work) -> float:
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def row(name: str, ours: float, peer: str, peers: float, ratio: float, target: Any) -> Figures:
    figures = {"name": name, "ratio": round(ratio, 2), "target": target}
    return figures | {"value": round(ours, 1), "peer": peer, "peer_value": round(peers, 1)}


def rows() -> Iterator[Figures]:
    for race in races():
        # They take turns, and each keeps its best, so that noise and compiling hit neither.
        turns = [(speed(race.ours), speed(race.peer)) for _ in range(race.repeats + 1)]
        ours, peer = np.max(turns, axis=0).tolist()
        yield row(race.name, ours, race.peer_name, peer, ours / peer, race.target)
    for name, ms in load.waits().items():
        yield row(f"{name}, ms", ms, "the most allowed", 100, 100 / ms, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    if parser.parse_args().json:
        print(json.dumps(list(rows())))
        return
    for each in rows():
        line = "{name:38}{value:>11,.0f}  {peer:20}{peer_value:>11,.0f}{ratio:>8.2f}×".format(
            **each
        )
        if target := each["target"]:
            line += f"  target {target}×" + "  SHORT" * (each["ratio"] < target)
        print(line, flush=True)


if __name__ == "__main__":
    main()
