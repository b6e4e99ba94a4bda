"""How far a player's play is from perfect: what an exact best response wins from it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field, fields
from os import PathLike
from typing import Any

import numpy as np

from crib_agents.arena.block import Conditions, seed_for
from crib_agents.arena.holdings import Holdings, after_discards, every_holding, sample_holdings
from crib_agents.arena.match import Match
from crib_agents.arena.questions import Interview, check_time, check_time_limit
from crib_agents.arena.response_wording import response_summary
from crib_agents.arena.statistics import Estimate, pair_margins, t_interval
from crib_agents.parallel.executor import Executor, cores
from crib_agents.players import MOVE_TIME, TIME_LIMIT
from crib_agents.players.base import Player, check_plays
from crib_agents.players.copies import load_contestant
from crib_agents.players.formats.model_file import check_model_output
from crib_agents.players.learned import learned_game
from crib_agents.players.strategy_player import StrategyPlayer
from crib_agents.solver.deal import deal_of
from crib_agents.solver.growth import build_tree
from crib_agents.solver.passes import Walker
from crib_agents.solver.response import Mistake, judge, retry_response
from crib_agents.solver.tree import Tree
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions, write_whole
from crib_env.cards import RANKS, parse_ranks
from crib_env.engine.chance import Stream, stream_keys
from crib_env.engine.rows import END_OF_PLAY
from crib_env.errors import InputError, whole_number

VERSION = 1
HANDS, LEAST_HANDS = 6_000, 30
DEALS_PER_HAND = 40  # To see how often each is kept, and again to confirm the response.
_PAIRS = 2048

Steps = Callable[[int, int], None] | None  # Is told how many pieces of work are done, of how many.


@dataclass(frozen=True, kw_only=True, repr=False)
class Exploitability(Displayed):
    """What `exploitability` gives.

    In net points a deal. With `ranks`, of the pegging game; without, of a whole game's play.
    """

    player: str
    ranks: str | None
    self_play: float  # Pone's, when the player plays both seats.
    response_as_pone: float
    response_as_dealer: float
    exploitability: float  # The mean of those two.
    exact: bool
    lower_bound: bool
    samples: int | None  # Of each move, if the player only gives moves.
    questions: int
    realised: float | None = None  # What the response won in the engine.
    realised_plus_minus: float | None = None
    deals: int | None = None  # That it played there.
    losses: dict[str, list[float]]  # By role, at the player's first, second and third card.
    mistakes: list[Mistake]
    model_hash: str | None
    learned: str | None = None  # What a model learned: a pegging game's ranks, or "whole deals".
    seed: int = 0
    response: Player = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `crib exploitability --json` prints."""
        figures = {each.name: getattr(self, each.name) for each in fields(self)[:-1]}
        figures |= {"sampled": self.samples is not None, "mistakes": [*map(asdict, self.mistakes)]}
        return {"version": VERSION, **figures, "versions": versions()}

    def summary(self) -> list[str | Table]:
        return response_summary(self.to_dict())


def exploitability(
    player: object,
    ranks: str | None = None,
    *,
    hands: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
    out: str | PathLike[str] | None = None,
    time_limit: float | None = TIME_LIMIT,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    progress: Steps = None,
) -> Exploitability:
    """Find the best response to `player`, and what it wins.

    With `ranks` it is exact, in the pegging game. Without, the player is asked about a sample of
    `hands` that it keeps in each seat, and the response then plays it in the engine.

    - `samples` is how often to ask for each move, if the player only gives moves.
    - `out` is a file for the response, which is a player.
    - Work that would take over `time_limit` seconds is refused.
    """
    path = None if out is None else check_model_output(out)
    check_time_limit(time_limit)
    if ranks is not None and hands is not None:
        raise InputError(
            "The pegging game is judged on every hand, so --hands goes without --ranks."
        )
    hands = whole_number("hands", HANDS if hands is None else hands, LEAST_HANDS, 1_000_000)
    samples = None if samples is None else whole_number("samples", samples, 1)
    ranks = None if ranks is None else parse_ranks(ranks)
    with closing(load_contestant(player, move_time, copies=1)) as judged:
        check_plays(judged, ranks)
        seed = seed_for([judged], seed)
        tree, deals = build_tree(ranks or RANKS), 2 * (hands * DEALS_PER_HAND // 2)
        # A few holdings show how long all will take.
        holdings = (
            every_holding(ranks, seed) if ranks else kept_holdings(judged, 4, seed, "training", 4)
        )
        interview = Interview(judged, tree, holdings, samples)
        seconds = (
            interview.seconds
            if ranks
            else interview.seconds * hands / 3 + 9 * deals * interview.seconds_each
        )
        remedy = "crib exploitability is quicker with fewer --ranks, such as 456T."
        remedy += (
            ""
            if ranks
            else f" Or with a smaller sample, such as --hands {max(hands // 20, LEAST_HANDS)}."
        )
        check_time(
            judged, seconds / ((workers or cores()) if judged.threadsafe else 1), time_limit, remedy
        )
        if not ranks:
            holdings = kept_holdings(judged, hands, seed, "training", deals)
            interview = Interview(judged, tree, holdings, interview.samples)
        with walker_for(tree, holdings, workers) as walker:
            found = judge(walker, interview.table(workers, progress))
        del walker  # Its table makes room for the next.
        self_play, (as_pone, as_dealer) = found.self_play, found.responses
        response = StrategyPlayer(found.response, judged).named(f"response to {judged.name}")
        questions, engine = interview.questions, dict[str, Any]()
        if not ranks:
            # The response fits its sample too well, so its figures are from another.
            holdings = kept_holdings(judged, -(-hands // 3), seed, "validation", deals)
            interview = Interview(judged, tree, holdings, interview.samples)
            with walker_for(tree, holdings, workers) as walker:
                table = interview.table(workers, progress)
                self_play, as_pone, as_dealer = retry_response(walker, found.response.table, table)
            questions += interview.questions
            won = realised(response, judged, deals, seed, workers)
            engine = {"realised": won.value, "realised_plus_minus": won.plus_minus, "deals": deals}
    if path:
        model = response.to_model({"response_to": judged.name}, has_discarded=not ranks)
        write_whole(check_model_output(path), model.to_bytes())
    return Exploitability(
        player=judged.name,
        ranks=ranks,
        self_play=self_play,
        response_as_pone=as_pone,
        response_as_dealer=as_dealer,
        exploitability=(as_pone + as_dealer) / 2,
        exact=bool(ranks) and interview.samples is None,
        lower_bound=not ranks,
        samples=interview.samples,
        questions=questions,
        **engine,
        losses=found.losses,
        mistakes=found.mistakes,
        model_hash=judged.sha256,
        learned=learned_game(judged),
        seed=seed,
        response=response,
    )


def kept_holdings(
    player: Player, hands: int, seed: int, stream: Stream, deals: int
) -> list[Holdings]:
    views = after_discards(player, deals, stream_keys(seed, stream))
    return [sample_holdings(role, hands) for role in views]


def walker_for(tree: Tree, holdings: list[Holdings], workers: int | None) -> Walker:
    shares = None if holdings[0].shares is None else np.array([each.shares for each in holdings])
    return Walker(tree, deal_of(tree, shares), workers)


def realised(
    response: Player, player: Player, deals: int, seed: int, workers: int | None
) -> Estimate:
    """The response's net pegging a deal, over new deals that are each played from both sides."""
    blocks = [
        range(first, min(first + _PAIRS, deals // 2)) for first in range(0, deals // 2, _PAIRS)
    ]
    match = Match((response, player), Conditions(seed, until=END_OF_PLAY))
    # Heels goes to each side of a pair once, and so cancels.
    gains = np.concatenate([*map(pair_margins, match.blocks(blocks, Executor(workers)))])
    return t_interval(*np.unique(gains, return_counts=True), made_up=1)
