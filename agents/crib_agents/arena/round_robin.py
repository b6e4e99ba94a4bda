"""A round robin on the same deals. It plays only the blocks that its store lacks."""

from collections.abc import Iterator
from contextlib import closing
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena.block import Block, Conditions, PlayerFailed
from crib_agents.arena.match import Match
from crib_agents.arena.ratings import fit_ratings
from crib_agents.arena.result import summarise
from crib_agents.arena.sheets import Row, game_rows
from crib_agents.arena.statistics import RATES, Estimate, Tally
from crib_agents.arena.store import Store
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_agents.support.files import versions
from crib_env.engine.rows import Array
from crib_env.errors import whole_number
from crib_env.rules import MATCH_SCORING

VERSION = 1


class Pairing(NamedTuple):
    """`match` seats the two by identity, so that their order of entry changes nothing."""

    a: int
    b: int
    match: Match
    key: str
    swapped: bool


class Tournament:
    def __init__(
        self, players: list[Player], games: int, conditions: Conditions, store: Store
    ) -> None:
        self.players, self._conditions, self._store = players, conditions, store
        self.games = 2 * ((whole_number("games", games, 4) + 1) // 2)
        self.failures: dict[int, str] = {}
        identities = [player.address.identity() for player in players if player.address]
        rules, self._pairings = conditions.rules, []
        for a, b in combinations(range(len(players)), 2):
            first, second = sorted((a, b), key=identities.__getitem__)
            match = Match((players[first], players[second]), conditions)
            terms = conditions.seed, rules.target, rules.stinkhole
            key = " ".join(map(str, (identities[first], identities[second], *terms)))
            self._pairings.append(Pairing(a, b, match, key, first != a))

    def pairings(self) -> Iterator[Pairing]:
        """Those in which neither player has failed so far."""
        return (each for each in self._pairings if not self.failures.keys() & {each.a, each.b})

    def missing(self, pairing: Pairing) -> list[range]:
        stored = self._store.spans(pairing.key)
        return [span for span in pairing.match.spans(self.games) if span not in stored]

    def play(self, pairing: Pairing, executor: Executor) -> Iterator[int]:
        """Yields the number of games in each block, once it is saved."""
        try:
            with closing(pairing.match.blocks(self.missing(pairing), executor)) as blocks:
                for block in blocks:
                    self._store.add(pairing.key, block)
                    yield 2 * len(block.numbers)
        except PlayerFailed as failure:
            self.failures[pairing.b if failure.seat ^ pairing.swapped else pairing.a] = str(failure)

    def blocks(self, pairing: Pairing) -> Iterator[Block]:
        """Of a match that has been played, from the side of `pairing.a`."""
        for span in pairing.match.spans(self.games):
            block = self._store.get(pairing.key, span)
            yield block.swapped() if pairing.swapped else block

    def game_rows(self) -> Iterator[Row]:
        for pairing in self.pairings():
            names = self.players[pairing.a].name, self.players[pairing.b].name
            for block in self.blocks(pairing):
                yield from game_rows(*names, block, self._conditions.rules)

    def result(self) -> tuple[dict[str, Any], dict[str, Tally]]:
        """What `crib tournament --json` prints, and each finisher's tally over all its games."""
        rules, seed = self._conditions.rules, self._conditions.seed
        places = [place for place in range(len(self.players)) if place not in self.failures]
        totals, matches = {place: Tally(rules) for place in places}, []
        wins: dict[tuple[int, int], Array] = {}
        for pairing in self.pairings():
            a, b, tally, won = pairing.a, pairing.b, Tally(rules), []
            for block in self.blocks(pairing):
                tally.add(block)
                totals[a].add(block)
                totals[b].add(block.swapped())
                won.append(block.wins().astype(np.int8))
            wins[places.index(a), places.index(b)] = np.concatenate(won)
            matches.append(summarise((self.players[a], self.players[b]), tally, seed).to_dict())
        anchor = next(n for n, place in enumerate(places) if is_heuristic(self.players[place]))
        ratings = fit_ratings(wins, len(places), anchor) if wins else []
        standings = [
            _standing(self.players[place], rating, totals[place])
            for place, rating in zip(places, ratings, strict=False)
        ]
        return {
            "version": VERSION,
            "standings": sorted(standings, key=lambda row: (-round(row["elo"], 6), row["name"])),
            "failed": [
                {"name": self.players[place].name, "message": message}
                for place, message in self.failures.items()
            ],
            "matches": matches,
            "games_per_match": self.games,
            "seed": seed,
            "rules": vars(rules),
            "versions": versions(),
        }, {self.players[place].name: tally for place, tally in totals.items()}


def _standing(player: Player, rating: Estimate, tally: Tally) -> dict[str, Any]:
    outcomes = tally.outcomes.sum(axis=0) + tally.outcomes.sum(axis=1)
    won = outcomes[RATES["win_rate"]]
    return {
        "name": player.name,
        "elo": round(rating.value, 6),
        "elo_interval": [round(rating.low, 6), round(rating.high, 6)],
        "games": tally.games,
        **{name: tally.rate(name).value for name in ("win_rate", "skunk_rate", "skunked_rate")},
        "match_points": {scoring: int(won @ worth) for scoring, worth in MATCH_SCORING.items()},
        "model_hash": player.sha256,
    }
