"""A match: fixed blocks of paired games, so that where they are played changes no result."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from threading import Event

from crib_agents.arena.block import Block, Conditions, play_block
from crib_agents.arena.game_files import GameFiles
from crib_agents.arena.result import Result, summarise
from crib_agents.arena.statistics import Tally
from crib_agents.arena.stopping import Bounds, Stopping
from crib_agents.arena.turns import PlayerFailed, own_errors
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.bundle import Bundle
from crib_agents.players.names import load_player
from crib_env.errors import whole_number
from crib_env.rules import Rules

GAMES = 20_000

# Is told how many games have been played, and how many there will be, if that is known.
Progress = Callable[[int, int | None], None]

# A slow player's blocks start small and stay small, so that little is lost if it fails.
_PAIRS, _SLOW_PAIRS = 1024, 64


def evaluate(
    a: object,
    b: object,
    games: int | None = None,
    seed: int = 0,
    rules: Rules = Rules(),
    *,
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

    `games` is 20,000 by default, and is rounded up to even. With a rule to stop by, `sprt`,
    `sprt_elo` or `precision`, it is the most. The result does not depend on `workers`.
    `adjust` adds the luck-adjusted win rate: by default, unless both players are baselines.
    With `keep_finished`, a player's failure or Ctrl-C raises nothing once some games are over:
    the result is of those, and has `cut_short` and `errors`.
    """
    stopping = Stopping(sprt, sprt_elo, precision)
    most = stopping.most_games()
    pairs = pairs_in((most or GAMES) if games is None else games)
    players = load_player(a, move_time=move_time), load_player(b, move_time=move_time)
    conditions = Conditions(seed, rules, "evaluation", adjusts(players, adjust), bool(records))
    match, tally = Match(players, conditions), Tally(rules)
    errors, cut_short = list[str](), False
    with (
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
            errors, cut_short = [str(error)] * isinstance(error, PlayerFailed), True
    if files.errors and not keep_finished:
        logging.getLogger("crib_env").warning("\n".join(files.errors))
    result = summarise(players, tally, conditions.seed)
    return replace(
        result, **stopping.figures(tally), cut_short=cut_short, errors=errors + files.errors
    )


def pairs_in(games: int) -> int:
    return (whole_number("games", games, 4) + 1) // 2


def adjusts(players: Iterable[Player], asked: bool | None) -> bool:
    """Between baselines, more games are cheaper than the adjustment."""
    return not all(isinstance(each, Baseline) for each in players) if asked is None else asked


@dataclass(frozen=True)
class Match:
    players: tuple[Player, Player]
    conditions: Conditions

    def play(self, games: int, executor: Executor) -> Result:
        tally = Tally(self.conditions.rules)
        with closing(self.blocks(self.spans(range(pairs_in(games))), executor)) as blocks:
            for block in blocks:
                tally.add(block)
        return summarise(self.players, tally, self.conditions.seed)

    def spans(self, numbers: range) -> Iterator[range]:
        """These numbers of pairs, cut into blocks."""
        first, slow = numbers.start, any(player.slow for player in self.players)
        while first < numbers.stop:
            size = min(max(first, 2), _SLOW_PAIRS) if slow else _PAIRS
            yield range(first, first := min(first + size, numbers.stop))

    def blocks(self, spans: Iterable[range], executor: Executor) -> Generator[Block, None, None]:
        """In order. Close it to stop early: that ends any bot's processes too."""
        if executor.remote:
            bundles = Bundle.of(self.players[0]), Bundle.of(self.players[1])
            yield from executor.map(partial(_play_away, bundles, self.conditions), spans, "threads")
            return
        stop = Event()

        def abandon() -> None:
            stop.set()
            for player in self.players:
                player.close()

        # A user's own player may keep state, so it is called from the caller's thread alone.
        local: Local = "threads" if all(player.threadsafe for player in self.players) else "caller"
        work = partial(play_block, self.players, self.conditions, stop=stop)
        try:
            yield from executor.map(work, spans, local, abandon)
        finally:
            abandon()


def _play_away(bundles: tuple[Bundle, Bundle], conditions: Conditions, span: range) -> Block:
    with ExitStack() as stack:
        a, b = (stack.enter_context(closing(bundle.open())) for bundle in bundles)
        try:
            return play_block((a, b), conditions, span, Event())
        except PlayerFailed as failure:
            bare = PlayerFailed(str(failure), failure.seat)
    raise bare  # Its cause may be of a class that the caller does not have.
