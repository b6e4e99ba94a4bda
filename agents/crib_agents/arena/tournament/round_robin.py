"""A round robin on the same deals. It plays only the games that its store lacks."""

import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import combinations
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from crib_agents.arena.evaluate import (
    Match,
    Progress,
    pairs_in,
    ranks_asked,
    refuse_in_pegging,
    tell_of_other_games,
)
from crib_agents.arena.export import Row, game_rows, gap_row, match_row, standing_rows, write_sheet
from crib_agents.arena.play import Block, Conditions, seed_for
from crib_agents.arena.tournament.entrants import load_entrants
from crib_agents.arena.tournament.reuse import drop_stale_games
from crib_agents.arena.tournament.standings import TournamentResult, rank_players
from crib_agents.arena.tournament.store import STORE_NAME, Store, StoredPairs
from crib_agents.arena.turns import PlayerFailed
from crib_agents.parallel.executor import Executor
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.copies import code_bundles, is_outside_bot
from crib_agents.players.identity import evidence, files_read, identity
from crib_agents.support.files import locked, write_json
from crib_agents.support.outputs import Kind, Place, check_output
from crib_agents.support.user_code.sources import text_digest
from crib_env.errors import InputError, listed
from crib_env.rules import Rules

_FILES = "result.json", "standings.csv", "gaps.csv", "matches.csv", "games.csv", "games.jsonl"
_notices = logging.getLogger("crib_env")


def tournament(
    players: Iterable[object],
    games: int = 2_000,
    seed: int | None = None,
    rules: Rules = Rules(),
    *,
    episode: str | None = None,
    ranks: str | None = None,
    adjust: bool = False,
    out: str | PathLike[str] | None = None,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> TournamentResult:
    """Play everyone against everyone for `games` games, on the same deals, and rate them.

    - `players` is a list, or a dict from labels to players. `heuristic` joins them, as Elo 0.
    - `seed` is 0 by default. For a `py:` or `cmd:` bot one is drawn, and `out` keeps it.
    - `adjust` takes the luck of the cards out of the ratings, which narrows their intervals.
    - `out` is a folder for the games and results. Games of the same players are not played again.
    - With `ranks`, or `episode="pegging"`, they play the pegging game, for net points a deal.
    """
    pairs, ranks = pairs_in(games), ranks_asked(episode, ranks, rules)
    if ranks:
        refuse_in_pegging(adjust=adjust)
    conditions = Conditions(0 if seed is None else seed, rules, adjust=bool(adjust), ranks=ranks)
    entrants = load_entrants(players, move_time)
    tell_of_other_games(entrants, ranks)
    with ExitStack() as stack:
        executor = stack.enter_context(Executor(workers, cluster))
        folder = _checked_folder(out or stack.enter_context(TemporaryDirectory()), entrants)
        stack.enter_context(locked(folder))
        store = Store(folder)
        conditions = replace(conditions, seed=_seed(store, entrants, seed))
        event = RoundRobin(entrants, pairs, conditions, store)
        event.play(executor, progress)
        result = event.result()
        if out:
            _save(result, event, folder)
    return result


def _checked_folder(out: Place, players: list[Player]) -> Path:
    ours = Kind("a tournament's file", lambda path: path.with_name(STORE_NAME).exists())
    inputs = [file for player in players for file in files_read(player)]
    for name in _FILES:
        path = check_output(Path(out, name), ours, inputs=inputs, part_of="tournament")
    return path.parent


def _seed(store: Store, players: list[Player], given: int | None) -> int:
    bots = sorted(player.name for player in players if is_outside_bot(player))
    if given is None and bots and (kept := store.kept_seed(bots)) is not None:
        return kept
    seed = seed_for(players, given)
    if bots:
        store.keep_seed(seed, given is None, bots)
    return seed


class Pairing(NamedTuple):
    """Two entrants. `match` seats them by identity, so their order of entry changes nothing."""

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
        terms = conditions.seed, *conditions.rules.as_dict().values(), conditions.ranks
        terms = tuple(term for term in terms if term is not None)
        terms += ("adjusted",) if conditions.adjust else ()  # Other games have no luck saved.
        self._pairings = []
        for a, b in combinations(players, 2):
            first, second = sorted((a, b), key=lambda player: identities[player.name])
            key = " ".join(map(str, (identities[first.name], identities[second.name], *terms)))
            if places := [*_places(first), *_places(second)]:
                key += f" {text_digest(places)}"
            match = Match((first, second), conditions)
            self._pairings.append(Pairing(a.name, b.name, match, key, first is not a))
        self._reused: dict[Pairing, list[StoredPairs]] = {}

    def play(self, executor: Executor, progress: Progress | None) -> None:
        self._find_saved(executor)
        for pairing in self._standing_pairings():
            if missing := self._store.find(pairing.key, self._pairs)[1]:
                _notices.info(f"Playing {pairing.a} against {pairing.b}.")
                try:
                    self._play_match(pairing, missing, executor, progress)
                except PlayerFailed as failure:
                    self._leave_out(pairing.match.players[failure.seat].name, str(failure))

    def result(self) -> TournamentResult:
        players = [each for each in self._players if each.name not in self._failures]
        names, pairings = [each.name for each in players], list(self._standing_pairings())
        played = {(names.index(p.a), names.index(p.b)): self._blocks(p) for p in pairings}
        reused = sum(2 * len(saved.numbers) for each in pairings for saved in self._reused[each])
        return rank_players(players, played, self._conditions, self._failures, reused)

    def game_rows(self) -> Iterator[Row]:
        for pairing in self._standing_pairings():
            for block in self._blocks(pairing):
                yield from game_rows(pairing.a, pairing.b, block, self._conditions)

    def _standing_pairings(self) -> Iterator[Pairing]:
        """Yield the pairings in which neither player has failed so far."""
        return (each for each in self._pairings if not self._failures.keys() & {each.a, each.b})

    def _find_saved(self, executor: Executor) -> None:
        reasons = [drop_stale_games(self._store, p.key, p.match, executor) for p in self._pairings]
        for reason in dict.fromkeys(filter(None, reasons)):
            _notices.warning(f"Some saved games are played again, since {reason}.")
        self._reused = {p: self._store.find(p.key, self._pairs)[0] for p in self._pairings}
        saved = [part for parts in self._reused.values() for part in parts]
        if games := sum(2 * len(part.numbers) for part in saved):
            _notices.warning(f"Reusing {games:,} games that are saved in {self._store.path}.")

    def _play_match(
        self, pairing: Pairing, missing: list[range], executor: Executor, progress: Progress | None
    ) -> None:
        spans = (span for numbers in missing for span in pairing.match.spans(numbers))
        games, total = 0, 2 * sum(map(len, missing))
        with closing(pairing.match.blocks(spans, executor)) as blocks:
            for block in blocks:
                self._store.add(pairing.key, block, evidence(*pairing.match.players))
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
        """Yield the saved blocks of a match, from the side of `pairing.a`."""
        for saved in self._store.find(pairing.key, self._pairs)[0]:
            block = self._store.get(pairing.key, saved)
            yield block.swapped() if pairing.swapped else block


def _places(player: Player) -> list[Path]:
    """Return the folders that a player's code reads in. The same code may differ elsewhere."""
    bundles = code_bundles(player)
    homes = [code.program.home for bundle in bundles for code in bundle.codes.values()]
    return [Path.cwd(), *homes] if bundles else []


def _save(result: TournamentResult, event: RoundRobin, out: Path) -> None:
    figures = result.to_dict()
    write_json(out / "result.json", figures)
    standings, gaps = figures["standings"], figures["gaps"]
    if not result.ranks:  # The figures of whole games are nested.
        standings, gaps = standing_rows(figures), map(gap_row, gaps)
    write_sheet(out / "standings.csv", standings)
    write_sheet(out / "gaps.csv", gaps)
    write_sheet(out / "matches.csv", map(match_row, figures["matches"]))
    for name in ("games.csv", "games.jsonl"):
        write_sheet(out / name, event.game_rows())
