"""Speed, as ratios to peers measured in the same run. Rows use one core, unless they say two."""

import argparse
import json
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, tee
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pettingzoo

import crib_env
import workloads as load
from manual import Row, Table, parse
from workloads import Work

SPEED = Table("results.md", "speed", ["Ours", "Its speed", "Peer", "The peer's speed", "Ratio"])
WAITS = Table("results.md", "waits", ["At the table", "Wait"])
GROWTH = Table("results.md", "rollout-growth", ["Ten times the rollouts", "Multiple"])
LONGEST_WAIT = 100  # Milliseconds.

Figures = dict[str, Any]


class Race(NamedTuple):
    name: str
    unit: str
    ours: Work
    peer_name: str
    peer: Work
    target: float | None
    repeats: int = 2


def env_races() -> Iterator[Race]:
    moves = "OpenSpiel cribbage, with no observation", partial(load.open_spiel, count_moves=True)
    name = "Two-seat vector env, with observations and masks"
    yield Race(name, "moves", load.two_seat_moves, *moves, 15)
    yield Race("One-seat vector env, both seats' moves", "moves", load.one_seat_moves, *moves, 15)
    act, loop = load.act_and_own_loop()
    name = "`player.act(env.views())`"
    yield Race(name, "moves", act, "The env's own loop for its opponent", loop, 0.8)
    name = "The limit: only filling the observation arrays"
    yield Race(name, "rows", load.fill_rows, *moves, None)
    reusing = load.replay(partial(crib_env.vector_env, load.ENVS, copy=False), load.STEPS)
    filling = "Only filling the arrays", load.fill_rows
    yield Race("The two-seat env alone", "moves", reusing, *filling, 0.5)
    one_seat = partial(gymnasium.make_vec, "Cribbage-v0")
    for name, make in (("two-seat", crib_env.vector_env), ("one-seat", one_seat)):
        one, two = (load.replay(partial(make, 32_768, threads=n, copy=False), 50) for n in (1, 2))
        yield Race(f"The {name} env on two threads", "steps", two, "Itself on one", one, 1.6)


def other_races() -> Iterator[Race]:
    games = "OpenSpiel's random games", partial(load.open_spiel, count_moves=False)
    randoms = partial(load.match_games, "random", "random", 32768)
    yield Race("`crib eval random random`", "games", randoms, *games, 100)
    heuristics = partial(load.match_games, "heuristic", "heuristic", 16384)
    yield Race("`crib eval heuristic heuristic`", "games", heuristics, *games, 25)
    ours = partial(load.aec_steps, crib_env.env())
    noughts = partial(load.aec_steps, pettingzoo.make("aec", "classic/tictactoe"))
    yield Race("`crib_env.env()`", "steps", ours, "PettingZoo tic-tac-toe", noughts, 3)
    peer = "Default MaskablePPO on our single env"
    yield Race("The `quick` learner", "steps", load.quick(), peer, load.plain_ppo(), 25, 1)
    # Longer, since a shared machine's two cores are seldom both undisturbed in a short burst.
    one = partial(load.match_games, "heuristic", "heuristic", 131072)
    two = partial(one, workers=2)
    yield Race("`crib eval` on two threads", "games", two, "Itself on one", one, 1.7)
    v3, v2 = (partial(load.match_games, f"champion-v{n}", "heuristic", 256) for n in (3, 2))
    yield Race("`champion-v3` against `heuristic`", "games", v3, "`champion-v2`", v2, 0.25, 1)
    v4 = partial(load.match_games, "champion-v4", "heuristic", 256)
    yield Race("`champion-v4` against `heuristic`", "games", v4, "`champion-v3`", v3, 1, 1)
    zero = partial(load.match_games, "zero-v1", "heuristic", 8192)
    yield Race("`zero-v1` against `heuristic`", "games", zero, "`champion-v3`", v3, 30, 1)
    name, peer = "`take` and `rollout` with `heuristic`", "A loop over copies of `Game`"
    yield Race(name, "deals", load.rollouts, peer, load.rollouts_by_game, 50)
    (alone, both), peer = load.cfr_updates(), "OpenSpiel's C++ CFR+ on Liar's Dice"
    yield Race("CFR", "decision points", alone, peer, load.liars_dice(), 200)
    yield Race("CFR on two threads", "decision points", both, "Itself on one", alone, 1.6)


def speed(work: Work) -> float:
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def figures(name: str, ours: float, peer: str, peers: float, ratio: float, target: Any) -> Figures:
    judged = {"name": name, "ratio": round(ratio, 2), "target": target}
    return judged | {"value": round(ours, 1), "peer": peer, "peer_value": round(peers, 1)}


def speeds() -> Iterator[Figures]:
    for race in chain(env_races(), other_races()):
        # They take turns, and each keeps its best, so that noise and compiling hit neither.
        turns = [(speed(race.ours), speed(race.peer)) for _ in range(race.repeats + 1)]
        ours, peer = np.max(turns, axis=0).tolist()
        found = figures(race.name, ours, race.peer_name, peer, ours / peer, race.target)
        yield found | {"unit": race.unit}


def waits() -> Iterator[Figures]:
    for name, ms in load.waits().items():
        found = figures(name, ms, "The most allowed", LONGEST_WAIT, LONGEST_WAIT / ms, 1)
        yield found | {"unit": "ms"}


def growth() -> Iterator[Figures]:
    """Compare 1,000,000 rollouts in one batch with 100,000. The aim is at most 12 times."""
    sizes = 100_000, 1_000_000
    times = [size / max(speed(partial(load.rollouts, size)) for _ in range(3)) for size in sizes]
    for name, (small, large) in ("Time", times), ("Memory", map(load.rollout_memory, sizes)):
        found = figures(name, large / small, "The most allowed", 12, 12 * small / large, 1)
        yield found | {"unit": "times"}


def rounded(number: float) -> str:
    """Return a speed in millions, such as "6.1M", or else to three digits, such as "183,000"."""
    return f"{number / 1e6:.1f}M" if number >= 1e6 else f"{float(f'{number:.3g}'):,.0f}"


def speed_rows(measured: Iterable[Figures]) -> Iterator[Row]:
    for each in measured:
        ours, ratio = f"{rounded(each['value'])} {each['unit']}", each["ratio"]
        times = f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}×"
        yield [each["name"], ours, each["peer"], rounded(each["peer_value"]), times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    asked = parse(parser)
    if asked.json:
        print(json.dumps([*speeds(), *growth(), *waits()]))
        return
    shown, judged = tee(speeds())
    SPEED.publish(speed_rows(shown), asked.write)
    grown, waited = list(growth()), list(waits())
    GROWTH.publish(([each["name"], f"{each['value']:.1f}×"] for each in grown), asked.write)
    WAITS.publish(([each["name"], f"{each['value']:.0f} ms"] for each in waited), asked.write)
    print()
    for each in (*judged, *grown, *waited):
        if each["target"] and each["ratio"] < each["target"]:
            print("SHORT: {name} has a ratio of {ratio}, and a target of {target}.".format(**each))


if __name__ == "__main__":
    main()
