"""What the benchmark times: our own work, and the peers'."""

import random
import time
import tracemalloc
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np
import pyspiel
from sb3_contrib import MaskablePPO

import crib_env
from crib_agents import evaluate, load_player, rollout
from crib_agents.coach.analysis import hint, warm_up
from crib_agents.solver.build import build_tree
from crib_agents.solver.cfr import CFR
from crib_agents.solver.deal import deal_of
from crib_agents.solver.passes import Walker
from crib_agents.table.game import Saved, Setup
from crib_agents.table.history import History
from crib_agents.table.opponents import Opponents
from crib_agents.table.session import Session
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.runs.trainer import Trainer
from crib_env.cards import RANKS
from crib_env.engine.chance import below, fold_in
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import Array
from crib_env.envs.episodes import Episodes
from crib_env.envs.options import Options
from crib_env.observations.version_1 import CARDS

ENVS, STEPS = 1024, 250
OPEN_SPIEL_PASS = 2756

Work = Callable[[], int]  # Does some work, and returns how many units.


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
        actions[row] = legal[below(fold_in(np.uint64(step), row), found)]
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


def replay(make: Callable[[], Any], steps: int) -> Work:
    """Random moves that were chosen beforehand, so that only the environment is timed."""
    env, actions = make(), list[Array]()
    env.reset(seed=0)
    for step in range(steps):
        actions.append(random_actions(crib_env.encode(env.views())[1], step))
        env.step(actions[-1])

    def work() -> int:
        env.reset(seed=0)
        for each in actions:
            env.step(each)
        return int(steps * env.num_envs)

    return work


def act_and_own_loop(name: str = "heuristic", batches: int = 20) -> tuple[Work, Work]:
    """One player choosing in the same positions: from outside, and as an environment asks it."""
    player, env, own = load_player(name), crib_env.vector_env(ENVS), Episodes(ENVS, Options())
    now, envs, games = env.reset(seed=0), [], []
    own.reset(0, None)
    for step in range(batches):
        actions = random_actions(now.action_mask, step)
        now = env.step(actions)
        own.step(own.everyone, actions)
        envs.append(deepcopy(env))
        games.append(deepcopy(own.batch))

    def act() -> int:
        return sum(len(player.act(each.views())) for each in envs * 25)

    def own_loop() -> int:
        asked = (each.views(each.waiting_for(seat)) for each in games * 25 for seat in (0, 1))
        return sum(len(player.moves(views)) for views in asked)

    return act, own_loop


def fill_rows() -> int:
    """No game at all: only a fresh array of observations at each step."""
    for _ in range(STEPS):
        np.empty((ENVS, CARDS.size), np.float32).fill(0)
    return ENVS * STEPS


def match_games(a: str, b: str, games: int, workers: int = 1) -> int:
    return evaluate(a, b, games, workers=workers, adjust=False).games


def _before_the_discard(games: int) -> Any:
    env = crib_env.vector_env(games)
    env.reset(seed=0)
    return env


def rollouts(deals: int = 100_000) -> int:
    """Copy some fresh deals, and let the heuristic play each copy out."""
    branches = _before_the_discard(100).take(np.arange(deals) % 100)
    return len(rollout(branches, "heuristic").winner)


def rollouts_by_game(deals: int = 300) -> int:
    """Do the same with one copy of a `Game` at a time."""
    games, player = [crib_env.Game(seed) for seed in range(100)], load_player("heuristic")
    for deal in range(deals):
        game = games[deal % 100].copy()
        dealer = game.dealer
        while game.dealer == dealer:
            legal = game.legal_actions()
            game.step(legal[0] if len(legal) == 1 else player.act([game.view(game.turn)])[0])
    return deals


def rollout_memory(deals: int) -> int:
    """Return the most bytes that `rollouts` has in use."""
    tracemalloc.start()
    rollouts(deals)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def aec_steps(env: Any, steps: int = 3000) -> int:
    chance, taken = random.Random(0), 0
    while taken < steps:
        env.reset(seed=taken)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else chance.choice(seen["action_mask"].nonzero()[0]))
            taken += not over
    return taken


def quick() -> Work:
    """A round of `quick`, against its whole mix of opponents."""
    trainer = Trainer(load_config(find_config("quick"), ["round_steps=32768"]))

    def learn() -> int:
        trainer.learn_round()
        return 32768

    return learn


def cfr_updates() -> tuple[Work, Work]:
    """Iterations on the full deck, on one thread and on two. They share one solver."""
    tree = build_tree(RANKS)
    walkers = [Walker(tree, deal_of(tree), workers) for workers in (1, 2)]
    cfr = CFR(walkers[0])

    def iterate(walker: Walker) -> int:
        cfr.walker = walker
        cfr.iterate()
        return tree.decision_points

    return partial(iterate, walkers[0]), partial(iterate, walkers[1])


def liars_dice() -> Work:
    solver = pyspiel.CFRPlusSolver(pyspiel.load_game("liars_dice"))
    points = len(solver.tabular_average_policy().policy_table())

    def iterate() -> int:
        solver.evaluate_and_update_policy()
        return points

    return iterate


def plain_ppo() -> Work:
    model = MaskablePPO("MlpPolicy", gymnasium.make("Cribbage-v0"), device="cpu")
    return lambda: model.learn(model.n_steps).num_timesteps


def waits(games: int = 20) -> dict[str, float]:
    """Milliseconds at the table. A reply is all the champion's moves in a row, and the saving."""
    warm_up()
    champion = load_player("champion")
    moves, hints, replies = list[float](), list[float](), list[float]()

    def timed(times: list[float], work: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        answer = work(*arguments)
        times.append(1000 * (time.perf_counter() - began))
        return answer

    with TemporaryDirectory() as folder:
        session = Session(Opponents("champion", Path(folder)), History(Path(folder)))
        for seed in range(games):
            setup = Setup(opponent="champion")
            table_game = session.begin(Saved(setup=setup, opponent_name="champion", seed=seed))
            while not table_game.over:
                timed(hints, hint, view := table_game.view)
                if view.phase == "discard":
                    move = " ".join(timed(moves, champion.discard, view))
                else:
                    move = timed(moves, champion.play, view)
                timed(replies, session.move, table_game, move)
    return {
        "The champion's slowest move": max(moves),
        "Its reply, at the 99th percentile": float(np.percentile(replies, 99)),
        "A hint, at the 99th percentile": float(np.percentile(hints, 99)),
    }
