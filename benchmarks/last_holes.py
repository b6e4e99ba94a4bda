"""The champion's stated chances at each pair of scores from 105 up, less the share that it wins.

The errors of the two seats cancel in any average, so each seat is measured apart. Each score's
games are kept, so the same command goes on.
"""

import argparse
from itertools import product
from pathlib import Path
from threading import Event

import numpy as np
from matplotlib.figure import Figure

from crib_agents.arena.play import Conditions, start_games
from crib_agents.arena.scores import Start
from crib_agents.arena.turns import play_out
from crib_agents.players.blueprint.board import WIN
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.shipped import blueprint_player
from crib_agents.reports.plots import svg_plot, titled
from crib_agents.support.files import write_whole
from crib_env import Rules
from crib_env.engine.rows import Array
from manual import DOCS, Row, Table, parse

CHANCES = "Pone's, at its discard", "The dealer's, at its discard", "Pone's, before the deal"
ERRORS = Table(
    "champion.md",
    "last-holes",
    ["Stated chance", "Mean error", "Typical error", "Largest error", "Over 1, beyond noise"],
)
SCORES = range(105, 121)
_LEAST_GAMES = 200


def errors_at(player: BlueprintPlayer, conditions: Conditions, most: int) -> Array:
    """Return each of `CHANCES` less the share won, and its standard error, float64[3, 2]."""
    assert conditions.start
    rules, (pone, dealer) = conditions.rules, conditions.start
    board = player.payoffs(rules.stinkhole).before_deal[rules.target - pone, rules.target - dealer]
    # A game that is all but decided has little noise. Each score has deals of its own.
    index = np.arange(max(int(4 * most * board[WIN] * (1 - board[WIN])), _LEAST_GAMES))
    batch = start_games(conditions, index + (pone * 121 + dealer) * 10**6, (1,))
    stated = []
    for _ in range(2):
        views = batch.views(index)
        moves = player.moves(views)
        stated.append(player.discard_chances(views)[index, moves])
        batch.move(index, moves)
    play_out(batch, (player, player), Event())
    won = batch.games["winner"] == 0
    errors = np.array([stated[0] - won, stated[1] - ~won, board[WIN] - won])
    # A rare result may never come up, so one game is taken to have gone the other way.
    spreads = np.sqrt(errors.var(axis=1) + 1 / len(index))
    return np.column_stack([errors.mean(axis=1), spreads / np.sqrt(len(index))])


def row(name: str, errors: Array, noise: Array) -> Row:
    """Sum up one kind of chance. Its errors and their standard errors are in percentage points."""
    beyond_noise = np.sqrt(max(np.mean(errors**2 - noise**2), 0))
    worst = np.unravel_index(np.abs(errors).argmax(), errors.shape)
    return [
        name,
        f"{errors.mean():+z.2f} ± {1.96 * np.linalg.norm(noise) / noise.size:.2f}",
        f"{beyond_noise:.2f}",
        f"{errors[worst]:+.1f} ± {1.96 * noise[worst]:.1f}",
        f"{(np.abs(errors) - 1.96 * noise > 1).sum()} of {errors.size}",
    ]


@svg_plot
def plot(errors: Array) -> Figure:
    figure = titled("The stated chance at the discard less the share won, in points", 3.6)
    edges = np.append(SCORES, SCORES.stop) - 0.5
    every = figure.subplots(1, 2, sharey=True)
    for axes, seat, each in zip(every, ("Pone", "The dealer"), errors, strict=False):
        mesh = axes.pcolormesh(edges, edges, each, cmap="RdBu_r", vmin=-12, vmax=12)
        axes.set(title=seat, xlabel="the dealer's score", xticks=SCORES[::5], yticks=SCORES[::5])
    every[0].set_ylabel("pone's score")
    figure.colorbar(mesh, ax=every)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--player", default="champion-v4")
    parser.add_argument("--games", type=int, default=1_200, help="at a score with even chances")
    parser.add_argument("--stinkhole", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs/last-holes"))
    asked = parse(parser)
    player, rules = blueprint_player(asked.player), Rules(stinkhole=asked.stinkhole)
    folder = asked.out / f"{str(player.sha256)[:8]}-{asked.games}{'-stinkhole' * asked.stinkhole}"
    folder.mkdir(parents=True, exist_ok=True)
    cells = []
    for start in (Start(*each) for each in product(SCORES, SCORES)):
        if not (kept := folder / f"{start.pone}-{start.dealer}.f8").exists():
            found = errors_at(player, Conditions(2, rules, start=start), asked.games)
            write_whole(kept, found.tobytes())
        cells.append(np.frombuffer(kept.read_bytes()))
    errors, noise = 100 * np.reshape(cells, (len(SCORES), len(SCORES), 3, 2)).transpose(3, 2, 0, 1)
    ERRORS.publish(map(row, CHANCES, errors, noise), asked.write)
    write_whole(DOCS / "last-holes.svg" if asked.write else folder / "errors.svg", plot(errors))


if __name__ == "__main__":
    main()
