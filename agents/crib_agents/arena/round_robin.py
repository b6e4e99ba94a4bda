"""A round robin on the same deals. It plays only the games that its store lacks."""

import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import combinations
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack, overload

from crib_agents.arena.block import Block, Conditions
from crib_agents.arena.entrants import identity, load_entrants
from crib_agents.arena.match import Match, Progress, pairs_in, ranks_asked
from crib_agents.arena.pegging_standings import PeggingTournamentResult, rank_by_margin
from crib_agents.arena.sheets import Row, game_rows, gap_row, match_row, standing_rows, write_sheet
from crib_agents.arena.standings import TournamentResult, rate_players
from crib_agents.arena.store import STORE_NAME, Store, code_version
from crib_agents.arena.turns import PlayerFailed
from crib_agents.parallel.executor import Executor
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.support.files import locked, write_json
from crib_env.errors import InputError, listed
from crib_env.rules import Rules

_notices = logging.getLogger("crib_env")


class _Keywords(TypedDict, total=False):
    """With these overloads, a type checker knows that a tournament of whole games has ratings."""

    out: str | PathLike[str] | None
    move_time: float
    workers: int | None
    cluster: str | None
    progress: Progress | None


if TYPE_CHECKING:

    @overload
    def tournament(
        players: Iterable[object], games: int = ..., seed: int = ..., rules: Rules = ...,
        **keywords: Unpack[_Keywords],
    ) -> TournamentResult: ...  # fmt: skip
    @overload
    def tournament(
        players: Iterable[object], games: int = ..., seed: int = ..., rules: Rules = ...,
        *, episode: str | None = ..., ranks: str | None = ..., **keywords: Unpack[_Keywords],
    ) -> TournamentResult | PeggingTournamentResult: ...  # fmt: skip


def tournament(
    players: Iterable[object],
    games: int = 2_000,
    seed: int = 0,
    rules: Rules = Rules(),
    *,
    episode: str | None = None,
    ranks: str | None = None,
    out: str | PathLike[str] | None = None,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> TournamentResult | PeggingTournamentResult:
    """Play everyone against everyone for `games` games, on the same deals, and rate them.

    - `players` is a list, or a dict from labels to players. `heuristic` joins them, as Elo 0.
    - `out` is a folder for the games and results. Games that it holds are not played again.
    - With `ranks`, or `episode="pegging"`, they play the pegging game, for net points a deal.
    """
    conditions = Conditions(seed, rules, ranks=ranks_asked(episode, ranks, rules))
    pairs = pairs_in(games)
    if out and Path(out, "result.json").exists() and not Path(out, STORE_NAME).exists():
        raise InputError(f"{out} holds a result that is not a tournament's. Choose another --out.")
    entrants = load_entrants(players, move_time)
    with ExitStack() as stack:
        executor = stack.enter_context(Executor(workers, cluster))
        folder = Path(out or stack.enter_context(TemporaryDirectory()))
        stack.enter_context(locked(folder))
        event = RoundRobin(entrants, pairs, conditions, Store(folder))
        event.play(executor, progress)
        result = event.result()
        if out:
            _save(result, event, folder)
    return result


class Pairing(NamedTuple):
    """`match` seats the two by identity, so that their order of entry changes nothing."""

    a: str
    b: str
    match: Match
    key: str
    swapped: bool


class RoundRobin:
    def __init__(
        self, players: list[Player], pairs: int, conditions: Conditions, store: Store
    ) -> None:
        self._players, self._pairs = players, pairs
        self._conditions, self._store = conditions, store
        self._failures: dict[str, str] = {}
        # An object of unknown identity gets one that is never found again.
        identities = {
            each.name: identity(each) or f"{each.name!a}:{secrets.token_hex(8)}" for each in players
        }
        terms = conditions.seed, *conditions.rules.as_dict().values()
        terms += (conditions.ranks,) if conditions.ranks else ()
        self._pairings = []
        for a, b in combinations(players, 2):
            first, second = sorted((a, b), key=lambda player: identities[player.name])
            key = " ".join(map(str, (identities[first.name], identities[second.name], *terms)))
            match = Match((first, second), conditions)
            self._pairings.append(Pairing(a.name, b.name, match, key, first is not a))
        self._reused = {each: store.find(each.key, pairs)[0] for each in self._pairings}

    def play(self, executor: Executor, progress: Progress | None) -> None:
        self._tell_of_reuse()
        for pairing in self._standing_pairings():
            if missing := self._store.find(pairing.key, self._pairs)[1]:
                _notices.info(f"Playing {pairing.a} against {pairing.b}.")
                try:
                    self._play_match(pairing, missing, executor, progress)
                except PlayerFailed as failure:
                    self._leave_out(pairing.match.players[failure.seat].name, str(failure))

    def result(self) -> TournamentResult | PeggingTournamentResult:
        players = [each for each in self._players if each.name not in self._failures]
        names, pairings = [each.name for each in players], list(self._standing_pairings())
        played = {(names.index(p.a), names.index(p.b)): self._blocks(p) for p in pairings}
        reused = sum(2 * len(saved.numbers) for each in pairings for saved in self._reused[each])
        rank = rank_by_margin if self._conditions.ranks else rate_players
        return rank(players, played, self._conditions, self._failures, reused)

    def game_rows(self) -> Iterator[Row]:
        for pairing in self._standing_pairings():
            for block in self._blocks(pairing):
                yield from game_rows(pairing.a, pairing.b, block, self._conditions)

    def _standing_pairings(self) -> Iterator[Pairing]:
        """Those in which neither player has failed so far."""
        return (each for each in self._pairings if not self._failures.keys() & {each.a, each.b})

    def _tell_of_reuse(self) -> None:
        saved = [part for parts in self._reused.values() for part in parts]
        if games := sum(2 * len(part.numbers) for part in saved):
            _notices.warning(f"Reusing {games:,} games that are saved in {self._store.path}.")
        if games := sum(2 * len(part.numbers) for part in saved if part.code != code_version()):
            _notices.warning(
                f"Another version of crib-env played {games:,} of them. "
                "To play them again, choose another --out."
            )

    def _play_match(
        self, pairing: Pairing, missing: list[range], executor: Executor, progress: Progress | None
    ) -> None:
        spans = (span for numbers in missing for span in pairing.match.spans(numbers))
        games, total = 0, 2 * sum(map(len, missing))
        with closing(pairing.match.blocks(spans, executor)) as blocks:
            for block in blocks:
                self._store.add(pairing.key, block)
                games += 2 * len(block.numbers)
                if progress:
                    progress(games, total)

    def _leave_out(self, name: str, why: str) -> None:
        self._failures[name] = why
        if len(self._players) - len(self._failures) < 2:
            failed = listed(self._failures, "and")
            raise InputError(f"{why}\nFewer than two players are left, since {failed} failed.")
        _notices.warning(f"{why}\nThe tournament goes on without it.")

    def _blocks(self, pairing: Pairing) -> Iterator[Block]:
        """Of a match that has been played, from the side of `pairing.a`."""
        for saved in self._store.find(pairing.key, self._pairs)[0]:
            block = self._store.get(pairing.key, saved)
            yield block.swapped() if pairing.swapped else block


def _save(result: TournamentResult | PeggingTournamentResult, event: RoundRobin, out: Path) -> None:
    figures = result.to_dict()
    write_json(out / "result.json", figures)
    standings, gaps = figures["standings"], figures["gaps"]
    if isinstance(result, TournamentResult):  # Its figures are nested.
        standings, gaps = standing_rows(figures), map(gap_row, gaps)
    write_sheet(out / "standings.csv", standings)
    write_sheet(out / "gaps.csv", gaps)
    write_sheet(out / "matches.csv", map(match_row, figures["matches"]))
    for name in ("games.csv", "games.jsonl"):
        write_sheet(out / name, event.game_rows())
