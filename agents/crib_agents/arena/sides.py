"""Where a match's blocks are played, and by which copies of the players.

The games in which one seat deals first are a side of the match. If a player runs a user's code,
each side is played apart, by copies of its own.
"""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import islice, tee
from threading import Event, get_ident
from typing import Any

from crib_agents.arena.play import Block, Conditions, Games, play_games
from crib_agents.arena.turns import PlayerFailed, blamed
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.copies import code_bundles, copy_of, load_contestant
from crib_agents.support.user_code.sources import Sources
from crib_env.errors import InputError

Dealers = tuple[int, ...]
Job = tuple[range, Dealers]
Pair = tuple[Player, Player]


def play_blocks(
    players: Pair, conditions: Conditions, spans: Iterable[range], executor: Executor
) -> Generator[Block, None, None]:
    """Yield the blocks in order. Closing it ends any bot's processes."""
    sides: list[Dealers] = [(0,), (1,)] if any(map(code_bundles, players)) else [(0, 1)]
    wanted, sent = tee(spans)
    jobs = ((span, dealers) for span in sent for dealers in sides)
    if executor.remote:
        played = _play_away(players, conditions, jobs, executor)
    else:
        played = _play_here(players, conditions, jobs, executor, sides)
    with closing(played):
        for span in wanted:
            block = Block.of(span, list(islice(played, len(sides))))
            check_unchanged(players)
            yield block


def check_unchanged(players: Pair) -> None:
    """Fail a player whose copies have read different contents in one file."""
    for seat, player in enumerate(players):
        for bundle in code_bundles(player):
            if changed := bundle.sources.changed_in_use():
                raise PlayerFailed(f"{changed[0]} changed while {player.name} was playing.", seat)


@contextmanager
def copies(players: Pair) -> Generator[Pair, None, None]:
    """Give a copy of each player that has seen nothing, and end its processes afterwards."""
    with ExitStack() as stack:
        made = []
        for seat, player in enumerate(players):
            with blamed(player, seat):
                made.append(stack.enter_context(closing(copy_of(player))))
        yield made[0], made[1]


def _play_here(
    players: Pair,
    conditions: Conditions,
    jobs: Iterable[Job],
    executor: Executor,
    sides: list[Dealers],
) -> Generator[Games, None, None]:
    local: Local = "one thread a lane"  # A bot's state then does not depend on the workers.
    if all(player.threadsafe for player in players):
        local = "threads"
    elif any(player.needs_callers_thread for player in players):
        local = "caller"
    with ExitStack() as stack:
        seated, stop = {side: stack.enter_context(copies(players)) for side in sides}, Event()

        def play(job: Job) -> Games:
            return play_games(seated[job[1]], conditions, *job, stop)

        def abandon() -> None:
            stop.set()
            for player in (player for pair in seated.values() for player in pair):
                player.close()

        yield from executor.map(play, jobs, local, abandon, lanes=len(sides))


def _play_away(
    players: Pair, conditions: Conditions, jobs: Iterable[Job], executor: Executor
) -> Generator[Games, None, None]:
    bundles = []
    for player in players:
        if player.bundle is None:
            raise InputError(f"{player.name} is an object. Only a named player can travel.")
        bundles.append(replace(player.bundle.with_files(), name=player.name))
        player.close()
    with closing(executor.map(_Guests(bundles, conditions), jobs, "threads")) as answers:
        for games, read in answers:
            for bundle, sources in zip(_leaves(bundles), read, strict=True):
                bundle.sources.update(sources)
            yield games


def _leaves(bundles: list[Bundle]) -> list[Bundle]:
    return [leaf for bundle in bundles for leaf in bundle.leaves()]


class _Guests:
    """One match's players on a worker of a cluster. Their processes end when Dask drops it."""

    def __init__(self, bundles: list[Bundle], conditions: Conditions) -> None:
        self._bundles, self._conditions = bundles, conditions
        self._seated: dict[tuple[int, Dealers], Pair] = {}  # By thread and side.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._bundles, self._conditions)

    def __call__(self, job: Job) -> tuple[Games, list[Sources]]:
        try:
            games = play_games(self._pair(job[1]), self._conditions, *job, Event())
            return games, [bundle.sources.copy() for bundle in _leaves(self._bundles)]
        except PlayerFailed as failure:
            bare = PlayerFailed(str(failure), failure.seat)
        raise bare  # Its cause may be of a class that the caller does not have.

    def _pair(self, side: Dealers) -> Pair:
        if (key := (get_ident(), side)) not in self._seated:
            a, b = (load_contestant(bundle, copies=1) for bundle in self._bundles)
            self._seated[key] = a, b
        return self._seated[key]
