"""A match: fixed blocks of paired games, so that where they are played changes no result."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from os import PathLike

from crib_agents.arena.export import GameFiles
from crib_agents.arena.play import Block, Conditions, seed_for
from crib_agents.arena.results import Result, summarise
from crib_agents.arena.scores import Scores, start_at
from crib_agents.arena.sides import play_blocks
from crib_agents.arena.stats.intervals import Tally
from crib_agents.arena.stats.stopping import Bounds, Stopping
from crib_agents.arena.turns import PlayerFailed, own_errors
from crib_agents.parallel.executor import Executor
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player, check_plays
from crib_agents.players.baselines import Baseline
from crib_agents.players.copies import load_contestant
from crib_agents.players.learned import learned_game, other_game_line
from crib_env.errors import InputError, check_choice, listed, whole_number
from crib_env.rules import Rules, pegging_ranks

GAMES = 20_000
_MOST_GAMES = 10**12

# Is told how many games have been played, and how many there will be, if that is known.
Progress = Callable[[int, int | None], None]

# A slow player's blocks start small and stay small, so that little is lost if it fails.
_PAIRS, _SLOW_PAIRS = 1024, 64


def evaluate(
    a: object,
    b: object,
    games: int | None = None,
    seed: int | None = None,
    rules: Rules = Rules(),
    *,
    scores: Scores = None,
    episode: str | None = None,
    ranks: str | None = None,
    adjust: bool | None = None,
    sprt: Bounds | None = None,
    sprt_elo: Bounds | None = None,
    precision: float | None = None,
    csv: str | PathLike[str] | None = None,
    records: str | PathLike[str] | None = None,
    keep_finished: bool = False,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Play `a` against `b`, each sequence of deals twice with the seats swapped.

    - `games` is 20,000 by default, and is rounded up to even.
    - `seed` fixes the deals. It is 0 by default, and is drawn afresh for a `py:` or `cmd:` bot.
    - `scores` begins every game there. It is like "112-118*", or pone's score and the dealer's.
    - `sprt`, `sprt_elo` and `precision` are rules to stop by. With one, `games` is the most.
    - `adjust` adds the luck-adjusted win rate. It is on unless both players are baselines.
    - `ranks`, or `episode="pegging"` for all ranks, makes it a match of the pegging game.
    - `csv` is a file for a row about each game, and `records` is a folder for their records.
    - With `keep_finished`, a player's failure or Ctrl-C raises nothing once some games are over.
      The result is then of those games, and has `cut_short` and `errors`.
    - `workers` is how many cores to use, and `cluster` is a Dask address. Neither changes a result.
    """
    ranks = ranks_asked(episode, ranks, rules)
    if ranks:
        stops = {"sprt": sprt, "sprt_elo": sprt_elo, "precision": precision}
        refuse_in_pegging(scores=scores, adjust=adjust, **stops, records=records)
    start, stopping = start_at(scores, rules), Stopping(sprt, sprt_elo, precision)
    most = stopping.most_games()
    pairs = pairs_in((most or GAMES) if games is None else games)
    players = load_contestant(a, move_time), load_contestant(b, move_time)
    adjust = not ranks and adjusts(players, adjust)
    conditions = Conditions(
        seed_for(players, seed), rules, "evaluation", adjust, bool(records), ranks, start=start
    )
    match, tally = Match(players, conditions), Tally(rules)
    errors, cut_short = list[str](), False
    tell_of_other_games(players, ranks)
    with (
        closing(players[0]),
        closing(players[1]),
        own_errors(not keep_finished),
        Executor(workers, cluster) as executor,
        GameFiles(players, conditions, csv, records) as files,
        closing(match.blocks(match.spans(range(pairs)), executor)) as blocks,
    ):
        try:
            for block in blocks:
                enough = stopping.add(block, tally)
                files.add(block)
                if progress:
                    progress(tally.games, None if most else 2 * pairs)
                if enough:
                    break
        except (PlayerFailed, KeyboardInterrupt) as error:
            if not (keep_finished and tally.games):
                raise
            cut_short = True
            if isinstance(error, PlayerFailed):
                errors.append(str(error))
    if files.errors and not keep_finished:
        logging.getLogger("crib_env").warning("\n".join(files.errors))
    errors += files.errors
    result = summarise(players, tally, conditions)
    return replace(result, **stopping.figures(tally), cut_short=cut_short, errors=errors)


def ranks_asked(episode: str | None, ranks: str | None, rules: Rules) -> str | None:
    """Return the ranks of the pegging game, which `ranks` alone implies; or else None."""
    if episode is None:
        episode = "game" if ranks is None else "pegging"
    check_choice("episode", episode, ("game", "pegging"))
    return pegging_ranks(episode, ranks, rules)


def refuse_in_pegging(**flags: object) -> None:
    """Refuse any of these flags that was given, since only whole games take them."""
    given = [name for name, value in flags.items() if value is not None and value is not False]
    if given:
        names = listed((f"--{name.replace('_', '-')}" for name in given), "and")
        raise InputError(f"Only whole games take {names}, and this is the pegging game.")


def tell_of_other_games(players: Iterable[Player], ranks: str | None) -> None:
    for player in players:
        if line := other_game_line(player.name, learned_game(player), ranks):
            logging.getLogger("crib_env").warning(line)


def pairs_in(games: int) -> int:
    if whole_number("games", games, 4) > _MOST_GAMES:
        raise InputError(f"games may be at most {_MOST_GAMES:,}, not {games:,}.")
    return (int(games) + 1) // 2


def adjusts(players: Iterable[Player], asked: bool | None) -> bool:
    """Tell whether to take the luck out. Between baselines, more games are cheaper."""
    return not all(isinstance(each, Baseline) for each in players) if asked is None else asked


@dataclass(frozen=True)
class Match:
    players: tuple[Player, Player]
    conditions: Conditions

    def __post_init__(self) -> None:
        for player in self.players:
            check_plays(player, self.conditions.ranks)

    def play(self, games: int, executor: Executor) -> Result:
        tally = Tally(self.conditions.rules)
        with closing(self.blocks(self.spans(range(pairs_in(games))), executor)) as blocks:
            for block in blocks:
                tally.add(block)
        return summarise(self.players, tally, self.conditions)

    def spans(self, numbers: range) -> Iterator[range]:
        """Cut these numbers of pairs into blocks."""
        first, slow = numbers.start, any(player.slow for player in self.players)
        while first < numbers.stop:
            size = min(max(first, 2), _SLOW_PAIRS) if slow else _PAIRS
            yield range(first, first := min(first + size, numbers.stop))

    def blocks(self, spans: Iterable[range], executor: Executor) -> Generator[Block, None, None]:
        """Yield the blocks in order. Closing it stops early, and ends any bot's processes."""
        return play_blocks(self.players, self.conditions, spans, executor)
