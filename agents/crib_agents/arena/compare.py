"""Two players against one opponent, on the same deals, so that most of their luck cancels."""

from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from crib_agents.arena import text
from crib_agents.arena.evaluate import (
    GAMES,
    Match,
    Progress,
    adjusts,
    pairs_in,
    ranks_asked,
    refuse_in_pegging,
    tell_of_other_games,
)
from crib_agents.arena.play import Block, Conditions, seed_for
from crib_agents.arena.results import SIDES, Result, summarise
from crib_agents.arena.scores import Scores, start_at
from crib_agents.arena.stats.control_variates import ControlVariates
from crib_agents.arena.stats.intervals import (
    Estimate,
    Tally,
    mean_margin,
    mean_match_points,
    pair_margins,
    pair_match_points,
    t_interval,
    without_luck,
)
from crib_agents.parallel.executor import Executor
from crib_agents.players import MOVE_TIME
from crib_agents.players.copies import load_contestant
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_env.engine.rows import Array
from crib_env.rules import Rules

VERSION = 1

_MADE_UP = 0.5  # A sum of squares: one game that only A won, and one that only B won.


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Displayed):
    """What `compare` gives.

    `difference` is A's win rate less B's. Its 95% interval is ± `plus_minus`.

    With `ranks`, it is of the pegging game, and is in net points a deal.
    """

    a: str
    b: str
    against: str
    games: int  # That each played.
    difference: float
    plus_minus: float
    adjusted_difference: float | None  # With the luck of the cards taken out, if that was asked.
    adjusted_plus_minus: float | None
    match_points_difference: float | None = None  # In net match points a game, with a scoring.
    match_points_plus_minus: float | None = None
    matches: dict[str, Result]  # By "a" and "b".
    seed: int
    rules: Rules
    scores: str | None = None  # Where every game began, like "112-118*", if not at 0-0.
    ranks: str | None = None
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib compare --json` prints."""
        matches = {side: match.to_dict() for side, match in self.matches.items()}
        return {"version": VERSION, **asdict(self), "matches": matches}

    def summary(self) -> list[str | Table]:
        return text.comparison_summary(self.to_dict())


def compare(
    a: object,
    b: object,
    against: object = "heuristic",
    games: int = GAMES,
    seed: int | None = None,
    rules: Rules = Rules(),
    *,
    scores: Scores = None,
    episode: str | None = None,
    ranks: str | None = None,
    adjust: bool | None = None,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Find which of `a` and `b` does better against the player `against`.

    It plays the matches that `evaluate` would for each, and compares them pair by pair.
    """
    pairs, ranks = pairs_in(games), ranks_asked(episode, ranks, rules)
    if ranks:
        refuse_in_pegging(scores=scores, adjust=adjust)
    start = start_at(scores, rules)
    *rivals, opponent = (load_contestant(each, move_time) for each in (a, b, against))
    adjust = not ranks and adjusts([*rivals, opponent], adjust)
    seed = seed_for([*rivals, opponent], seed)
    conditions = Conditions(seed, rules, adjust=adjust, ranks=ranks, start=start)
    matches = [Match((rival, opponent), conditions) for rival in rivals]
    results, samples, earned = list[Result](), list[Array](), list[Array]()
    tell_of_other_games([*rivals, opponent], ranks)
    with (
        closing(rivals[0]),
        closing(rivals[1]),
        closing(opponent),
        Executor(workers, cluster) as executor,
    ):
        for match in matches:
            tally, rows = Tally(rules), []
            with closing(match.blocks(match.spans(range(pairs)), executor)) as blocks:
                for block in blocks:
                    tally.add(block)
                    rows.append(pair_margins(block) if ranks else _samples(block))
                    if rules.scoring:
                        earned.append(pair_match_points(block, rules))
                    if progress:
                        progress(2 * pairs * len(results) + tally.games, 4 * pairs)
            results.append(summarise(match.players, tally, conditions))
            samples.append(np.concatenate(rows))
    plain, adjusted = (
        (mean_margin(samples[0] - samples[1]), None) if ranks else paired_difference(*samples)
    )
    net = _match_points_difference(earned, rules) if earned else None
    return Comparison(
        a=rivals[0].name,
        b=rivals[1].name,
        against=opponent.name,
        games=2 * pairs,
        difference=plain.value,
        plus_minus=plain.plus_minus,
        adjusted_difference=adjusted.value if adjusted else None,
        adjusted_plus_minus=adjusted.plus_minus if adjusted else None,
        match_points_difference=net.value if net else None,
        match_points_plus_minus=net.plus_minus if net else None,
        matches=dict(zip(SIDES, results, strict=True)),
        seed=conditions.seed,
        rules=rules,
        scores=results[0].scores,
        ranks=ranks,
        versions=dict(versions()),
    )


def paired_difference(a: Array, b: Array) -> tuple[Estimate, Estimate | None]:
    """Return the plain and the adjusted difference between two players' win rates.

    Each is float64[pairs, 1 + k]: a pair's win rate, and then any measures of its luck.
    """
    gaps, luck = (a - b)[:, 0], (a - b)[:, 1:]
    plain = t_interval(*np.unique(gaps, return_counts=True), _MADE_UP)
    if plain.plus_minus > 1 + abs(plain.value):  # Two rates differ by at most one.
        plain = Estimate(plain.value, -1, 1)
    if not luck.size:
        return plain, None
    controls = ControlVariates()
    controls.add(gaps, luck)
    adjusted = without_luck(plain, controls)
    return plain, adjusted if abs(adjusted.value) <= 1 else plain


def _match_points_difference(earned: list[Array], rules: Rules) -> Estimate:
    """Compare the match points of A's pairs, the first half of `earned`, with those of B's."""
    a, b = np.concatenate(earned).reshape(2, -1)
    gaps, counts = np.unique(a - b, return_counts=True)
    return mean_match_points(gaps, counts, rules)


def _samples(block: Block) -> Array:
    return np.column_stack([block.wins() / 2, *([] if block.luck is None else [block.luck])])
