"""The solver on the full deck: its known values, its time and memory, and OpenSpiel's opinion."""

import argparse
import resource
import time
from typing import Any

import numpy as np
import pyspiel
import torch

import crib_env.envs.open_spiel  # noqa: F401 (it registers the game)
from crib_agents import Policy, exploitability, solve
from crib_env.engine.rows import Array
from crib_env.observations.version_1 import CARDS

KEYS = "self_play", "response_as_pone", "response_as_dealer", "exploitability"


def known_values() -> None:
    players = {
        "uniform": Policy(lambda _, masks: masks, output="probabilities"),
        "highest card": Policy(lambda _, masks: 27 - masks[:, ::-1].argmax(1)),
    }
    for name, player in players.items():
        found = exploitability(player, "all")
        print(name, *(f"{key} {getattr(found, key):.6f}" for key in KEYS), flush=True)


def full_deck() -> None:
    """The policy is a network of the size that `quick` trains."""
    solve("456")  # So that nothing below pays for compiling.
    began, times = time.perf_counter(), list[float]()
    solution = solve(progress=lambda _: times.append(time.perf_counter()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    iteration = float(np.median(np.diff(times)))
    seconds = time.perf_counter() - began
    print(f"{solution!r}\n{seconds:.0f} s, {iteration:.2f} s an iteration, {peak:.2f} GB")
    del solution
    torch.set_num_threads(1)
    layers = torch.nn.Linear(CARDS.size, 128), torch.nn.ReLU(), torch.nn.Linear(128, 128)
    network = torch.nn.Sequential(*layers, torch.nn.ReLU(), torch.nn.Linear(128, 28))
    forward = [0.0]

    @torch.no_grad()
    def policy(observations: Array, _masks: Array) -> Any:
        began = time.perf_counter()
        logits = network(torch.from_numpy(observations))
        forward[0] += time.perf_counter() - began
        return logits

    exploitability(player := Policy(policy, output="logits"), "456")
    began, forward[0] = time.perf_counter(), 0
    exploitability(player, "all")
    seconds, allowed = time.perf_counter() - began, 1.5 * forward[0] + 10 * iteration
    print(f"Exploitability: {seconds:.0f} s; its policy {forward[0]:.0f} s; target {allowed:.0f} s")


def open_spiel(ranks: str = "56T", iterations: int = 40) -> None:
    game = pyspiel.load_game("crib_env_pegging", {"ranks": ranks})
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value, _ = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)
    gap, ours = pyspiel.exploitability(game, policy), solve(ranks, 1e-4).value
    print(f"{ranks}: OpenSpiel's CFR+ has {value:.4f}, exploitable by {gap:.4f}; ours {ours:.4f}")


if __name__ == "__main__":
    parts: dict[str, Any] = {f.__name__: f for f in (full_deck, known_values, open_spiel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    for name in parser.parse_args().parts or parts:
        parts[name]()
