"""A match: fixed blocks of paired games, so that where they are played changes no result."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from threading import Event

from crib_agents.arena.block import Block, Conditions, PlayerFailed, play_block
from crib_agents.arena.result import Result, summarise
from crib_agents.arena.statistics import Tally
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.bundle import Bundle
from crib_agents.players.names import load_player
from crib_env.errors import whole_number
from crib_env.rules import Rules

GAMES = 20_000

# A slow player's blocks start small and stay small, so that little is lost if it fails.
_PAIRS, _SLOW_PAIRS = 1024, 64


def evaluate(
    a: object,
    b: object,
    games: int = GAMES,
    seed: int = 0,
    rules: Rules = Rules(),
    *,
    workers: int | None = None,
    adjust: bool | None = None,
) -> Result:
    """Play `a` against `b`, each sequence of deals twice with the seats swapped.

    An odd number of `games` is rounded up. The result does not depend on `workers`.
    `adjust` adds the luck-adjusted win rate: by default, unless both players are baselines.
    """
    players = load_player(a), load_player(b)
    conditions = Conditions(seed, rules, adjust=adjusts(players, adjust))
    try:
        return Match(players, conditions).play(games, Executor(workers))
    except PlayerFailed as failure:
        error = failure.__cause__ or failure
    raise error  # The player's own, with its traceback.


def adjusts(players: Iterable[Player], asked: bool | None) -> bool:
    """Between baselines, more games are cheaper than the adjustment."""
    return not all(isinstance(each, Baseline) for each in players) if asked is None else asked


@dataclass(frozen=True)
class Match:
    players: tuple[Player, Player]
    conditions: Conditions

    def play(self, games: int, executor: Executor) -> Result:
        tally = Tally(self.conditions.rules)
        with closing(self.blocks(self.spans(games), executor)) as blocks:
            for block in blocks:
                tally.add(block)
        return summarise(self.players, tally, self.conditions.seed)

    def spans(self, games: int) -> Iterator[range]:
        """The numbers of the pairs in each block."""
        first, pairs = 0, (whole_number("games", games, 4) + 1) // 2
        slow = any(player.slow for player in self.players)
        while first < pairs:
            size = min(max(first, 2), _SLOW_PAIRS) if slow else _PAIRS
            yield range(first, first := min(first + size, pairs))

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
