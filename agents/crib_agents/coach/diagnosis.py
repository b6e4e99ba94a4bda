"""Where a player loses its games: what each of its choices cost, added up in several ways."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena.evaluate import Match, Progress, pairs_in
from crib_agents.arena.play import Block, Conditions, seed_for, start_games
from crib_agents.arena.scores import Scores, start_at
from crib_agents.arena.stats.intervals import Estimate, t_interval
from crib_agents.arena.turns import advance_all, own_errors
from crib_agents.coach.position import advise_words
from crib_agents.coach.text import diagnosis_summary
from crib_agents.parallel.executor import Executor
from crib_agents.players import MOVE_TIME
from crib_agents.players.blueprint.board import WIN
from crib_agents.players.copies import load_contestant
from crib_agents.players.shipped import coach
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_agents.support.shell import command_line
from crib_env.engine.rows import ACTIONS, DISCARD, OVER, PLAY_RANK, VIEW, Array
from crib_env.errors import InputError, whole_number
from crib_env.moves import as_actions
from crib_env.observations.masks import action_masks
from crib_env.rules import Rules, check_rules
from crib_env.view import View, Views

VERSION = 1
_NEEDS = {"1-5": 5, "6-15": 15, "16-30": 30, "31-60": 60, "61-121": 121}  # Each with its most.
_PAIRS_AT_ONCE = 8

_CHOICE = np.dtype(
    [("view", VIEW), ("pair", "i8"), ("made", "i8"), ("best", "i8"), ("cost", "f8")], align=True
)


class Mistake(NamedTuple):
    """A move of the player's, beside the coach's."""

    view: View
    made: tuple[str, ...]
    best: tuple[str, ...]
    cost: float  # In the chance to win.

    def to_dict(self) -> dict[str, Any]:
        words = advise_words(self.view)
        moves = {"made": list(self.made), "best": list(self.best), "cost": self.cost}
        return moves | {"advise": words, "command": command_line(["crib", "advise", *words])}


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Displayed):
    """What `diagnose` gives. A loss is what choices give up in a game, in the chance to win.

    Each way of splitting the `loss` adds up to it.
    """

    player: str
    against: str
    games: int
    loss: float
    plus_minus: float  # Half the width of its 95% interval.
    by_phase: dict[str, float]  # For "discard" and "play".
    by_role: dict[str, float]  # For "pone" and "dealer".
    by_need: dict[str, float]  # By the points that the player still needed, such as "6-15".
    intervals: dict[str, list[float]]  # For "loss", and for each key of those three: [low, high].
    choices: dict[str, float]  # By the same keys: how many choices a game has.
    worst: list[Mistake]  # The costliest first.
    seed: int
    rules: Rules
    scores: str | None  # Where every game began, like "112-118*", if not at 0-0.
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib diagnose --json` prints."""
        worst = [mistake.to_dict() for mistake in self.worst]
        return {"version": VERSION, **asdict(self), "worst": worst}

    def summary(self) -> list[str | Table]:
        return diagnosis_summary(self.to_dict())


def diagnose(
    player: object,
    against: object = "heuristic",
    games: int = 200,
    seed: int | None = None,
    rules: Rules = Rules(),
    *,
    scores: Scores = None,
    worst: int = 5,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Find where a player loses its games, and its `worst` moves.

    It plays a match, and the coach judges each of its choices on what it could see.
    """
    check_rules(rules)
    if rules.scoring:
        raise InputError("A diagnosis is in the chance to win, so it takes no scoring.")
    pairs, worst = pairs_in(games), whole_number("worst", worst)
    start = start_at(scores, rules)
    players = load_contestant(player, move_time), load_contestant(against, move_time)
    conditions = Conditions(seed_for(players, seed), rules, keep_moves=True, start=start)
    match, parts = Match(players, conditions), []
    with closing(players[0]), closing(players[1]), own_errors(True), Executor(workers) as executor:
        with closing(match.blocks(match.spans(range(pairs)), executor)) as blocks:
            pieces = [piece for block in blocks for piece in _choices(block, conditions)]
        for part in executor.map(_judged, pieces, "threads"):
            parts.append(part)
            if progress:
                progress(2 * pairs * len(parts) // len(pieces), 2 * pairs)
    choices = np.concatenate(parts, dtype=_CHOICE)
    splits = _splits(choices["view"])
    kinds = {"loss": np.ones(len(choices), bool), **splits[0], **splits[1], **splits[2]}
    losses = {name: _loss(choices.compress(rows), pairs) for name, rows in kinds.items()}
    by_phase, by_role, by_need = ({name: losses[name].value for name in each} for each in splits)
    costliest = choices[np.argsort(-choices["cost"], kind="stable")[:worst]]
    return Diagnosis(
        player=players[0].name,
        against=players[1].name,
        games=2 * pairs,
        loss=losses["loss"].value,
        plus_minus=losses["loss"].plus_minus,
        by_phase=by_phase,
        by_role=by_role,
        by_need=by_need,
        intervals={name: [each.low, each.high] for name, each in losses.items()},
        choices={name: float(rows.sum() / (2 * pairs)) for name, rows in kinds.items()},
        worst=_mistakes(costliest[costliest["cost"] > 0]),
        seed=conditions.seed,
        rules=rules,
        scores=str(start) if start else None,
        versions=dict(versions()),
    )


def _splits(views: Array) -> list[dict[str, Array]]:
    """Return which of VIEW[n] are of each phase, of each role, and of each band of needs."""
    bands = np.searchsorted([*_NEEDS.values()], views["target"] - views["my_score"])
    return [
        {"discard": views["phase"] == DISCARD, "play": views["phase"] != DISCARD},
        {"pone": ~views["dealer"], "dealer": views["dealer"]},
        {name: bands == place for place, name in enumerate(_NEEDS)},
    ]


def _loss(choices: Array, pairs: int) -> Estimate:
    """Return what some choices cost in a game. The sample is a pair of games."""
    by_pair = np.bincount(choices["pair"], choices["cost"], pairs) / 2
    return t_interval(by_pair, np.ones(pairs), 0).within(0, np.inf)


def _choices(block: Block, conditions: Conditions) -> Iterator[Array]:
    """Replay a block, and yield seat 0's choices a few games at a time, each as _CHOICE[n]."""
    batch, parts = start_games(conditions, np.array(block.numbers), (0, 1)), []
    to_make = [iter(moves) for moves in block.moves or ()]
    while len(index := np.flatnonzero(batch.games["phase"] != OVER)):
        moves, own = np.array([next(to_make[at]) for at in index]), batch.games["turn"][index] == 0
        parts.append(part := np.zeros(own.sum(), _CHOICE))
        part["view"], part["made"] = batch.views(index[own]), as_actions(moves[own])
        part["pair"] = block.numbers.start + index[own] // 2
        advance_all(batch.games, index, moves)
    choices = np.concatenate(parts, dtype=_CHOICE)
    pieces = choices["pair"] // _PAIRS_AT_ONCE
    return (choices.compress(pieces == piece) for piece in np.unique(pieces))


def _judged(choices: Array) -> Array:
    """Fill in the best action and the cost of each of _CHOICE[n]."""
    views = np.ascontiguousarray(choices["view"])
    chances, discarding = np.zeros((len(views), ACTIONS)), views["phase"] == DISCARD
    if len(asked := views.compress(discarding)):
        chances[discarding, :PLAY_RANK] = coach().discard_chances(asked)
    if len(asked := views.compress(~discarding)):
        chances[~discarding, PLAY_RANK:] = coach().play_values(asked)[..., WIN]
    chances = np.where(action_masks(views), chances.clip(0, 1), -np.inf)
    choices["best"] = chances.argmax(axis=1)
    choices["cost"] = chances.max(axis=1) - chances[np.arange(len(views)), choices["made"]]
    return choices


def _mistakes(choices: Array) -> list[Mistake]:
    views = Views(np.ascontiguousarray(choices["view"]))
    return [
        Mistake(view, view.cards(made), view.cards(best), cost)
        for view, (made, best, cost) in zip(
            views, choices[["made", "best", "cost"]].tolist(), strict=True
        )
    ]
