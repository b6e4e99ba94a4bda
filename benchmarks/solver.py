"""The solver on the full deck: its known values, its time and memory, and OpenSpiel's opinion."""

import argparse
import resource
import time
from collections.abc import Iterator
from typing import Any

import pyspiel
import torch

import crib_env.envs.open_spiel  # noqa: F401 (it registers the game)
from crib_agents import Policy, exploitability, solve
from crib_env.engine.rows import Array
from crib_env.observations.version_1 import CARDS
from manual import Row, Table, parse, signed

SOLVER = Table("results.md", "solver", ["On the full deck", "Figure"])
PARTS = "full_deck", "known_values", "open_spiel"
KEYS = "self_play", "response_as_pone", "response_as_dealer", "exploitability"


def known_values() -> None:
    players = {
        "uniform": Policy(lambda _, masks: masks, output="probabilities"),
        "highest card": Policy(lambda _, masks: 27 - masks[:, ::-1].argmax(1)),
    }
    for name, player in players.items():
        found = exploitability(player, "all")
        print(name, *(f"{key} {getattr(found, key):.6f}" for key in KEYS), flush=True)


def full_deck() -> Iterator[Row]:
    """Time the solver, and then the exploitability of a network of the size of `quick`'s."""
    solve("456")  # So that nothing below pays for compiling.
    began = time.perf_counter()
    solution = solve()
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    yield ["The solution's exploitability", f"{solution.exploitability:.4f} points a deal"]
    yield ["What the pone nets", f"{signed(solution.value, 4)} points a deal"]
    yield ["Iterations", str(solution.iterations)]
    yield ["The time to solve", f"{seconds:.0f} s"]
    yield ["The memory to solve", f"{peak:.1f} GB"]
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
    yield ["The time for a network's exploitability", f"{time.perf_counter() - began:.0f} s"]
    yield ["The network's own share of that time", f"{forward[0]:.0f} s"]


def open_spiel(ranks: str = "56T", iterations: int = 40) -> None:
    game = pyspiel.load_game("crib_env_pegging", {"ranks": ranks})
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value, _ = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)
    gap, ours = pyspiel.exploitability(game, policy), solve(ranks, 1e-4).value
    print(f"{ranks}: OpenSpiel's CFR+ has {value:.4f}, exploitable by {gap:.4f}; ours {ours:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"some of {', '.join(PARTS)}")
    asked = parse(parser)
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"{min(unknown)} is not one of {', '.join(PARTS)}")
    if "full_deck" in asked.parts:
        SOLVER.publish(full_deck(), asked.write)
    if "known_values" in asked.parts:
        known_values()
    if "open_spiel" in asked.parts:
        open_spiel()


if __name__ == "__main__":
    main()
