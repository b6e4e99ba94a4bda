"""A finished game as the champion sees it: what each choice cost, and what was only the cards."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from crib_agents.coach.analysis import Verdict, verdict
from crib_agents.coach.grades import Marks, find_move, grade_for, graded_moves, is_choice
from crib_agents.players.shipped import win_chance
from crib_env.cards import parse_cards
from crib_env.errors import InputError
from crib_env.game import Game
from crib_env.record import Record, apply_move, check_deals
from crib_env.scoring import score_hand
from crib_env.view import View


class Judged(NamedTuple):
    """A move beside the best. Each is some cards, or under muggins a claim."""

    made: tuple[str, ...]
    better: tuple[str, ...]
    cost: float  # In the chance to win.
    grade: str | None  # None if there was no choice.
    chance: float | None  # To win before it, unless it is a claim.


@dataclass(frozen=True)
class Step:
    """A moment of the game: one of the reviewed side's moves, or the end of a deal."""

    deal: int  # From 1.
    events: int  # How many of the game's events come before it.
    chance: float  # To win.


@dataclass(frozen=True)
class Move(Step):
    place: int  # Among the record's moves.
    view: View
    hand: tuple[str, ...]  # For a claim, the cards that are counted.
    judged: Judged
    verdict: Verdict | None  # If it was a choice of cards.
    hinted: bool


@dataclass(frozen=True)
class Review:
    """A game from the side of `seat`. In each pair, that side is first."""

    record: Record
    seat: int
    scores: tuple[int, int]
    start: float  # The chance to win before the first deal.
    costs: tuple[float, float]  # What each side's moves gave up, in the chance to win.
    marks: tuple[Marks, Marks]
    steps: list[Step]
    unfair: str | None  # How the deals fail to follow from the record's seed, if they do.

    @property
    def names(self) -> tuple[str, str]:
        return self.record.names[self.seat], self.record.names[1 - self.seat]

    @property
    def won(self) -> bool:
        return self.scores[0] > self.scores[1]

    @property
    def moves(self) -> list[Move]:
        return [step for step in self.steps if isinstance(step, Move)]

    @property
    def hints(self) -> int:
        return sum(move.hinted for move in self.moves)

    def curve(self) -> list[Step]:
        """Return the game's start, each own discard and card, and the game's end."""
        cards = [move for move in self.moves if move.view.phase != "show"]
        return [Step(1, 0, self.start), *cards, self.steps[-1]]

    def split(self) -> dict[str, float]:
        """Split the result, 0 or 1, into the start, each side's play, and the cards."""
        shares = {"start": self.start, "own_play": -self.costs[0], "their_play": self.costs[1]}
        return shares | {"cards": self.won - sum(shares.values())}

    def split_percent(self) -> dict[str, int]:
        """Return the split in whole percents. The cards take up the rounding."""
        percents = {name: round(100 * share) for name, share in self.split().items()}
        del percents["cards"]
        return percents | {"cards": 100 * self.won - sum(percents.values())}


def review(record: Record, seat: int = 0, hinted: Collection[int] = ()) -> Review:
    """Judge each move of a finished game on what its player could see.

    `hinted` is the places, among the record's moves, of those that were made after a hint.
    """
    game, steps, marks, costs = record.begin(), list[Step](), (Marks(), Marks()), [0.0, 0.0]
    start = chance = win_chance(0, 0, record.dealer == seat, rules=record.rules)
    deal = 0
    for place, move in enumerate(record.moves):
        view, side = game.view(game.turn), game.turn ^ seat
        deal += view.phase == "discard" and not view.dealer
        if game.showing:
            judged = _judge_claim(game.showing, view, int(move), marks[side])
        else:
            judged = _judge(view, move, marks[side])
        costs[side] += judged.cost
        if game.turn == seat:
            chance = chance if judged.chance is None else judged.chance
            found = verdict(view, move) if is_choice(view) else None
            moment, hand = (deal, len(game.events), chance), game.showing or view.hand
            steps.append(Move(*moment, place, view, hand, judged, found, place in hinted))
        apply_move(game, move)
        if game.phase == "over" or (game.phase == "discard" and view.phase != "discard"):
            # The last event is the win or the next deal.
            steps.append(Step(deal, len(game.events) - 1, _chance_between_deals(game, seat)))
    scores = game.scores[seat], game.scores[1 - seat]
    return Review(record, seat, scores, start, (costs[0], costs[1]), marks, steps, _unfair(record))


def _judge(view: View, move: str, marks: Marks) -> Judged:
    moves = graded_moves(view)
    made, best = find_move(moves, parse_cards(move)), moves[0].option
    marks.add(view, moves, made)
    cost = max(best.win_chance - made.option.win_chance, 0.0)
    grade = made.grade if is_choice(view) else None
    return Judged(made.option.cards, best.cards, cost, grade, best.win_chance)


def _judge_claim(cards: tuple[str, ...], view: View, claim: int, marks: Marks) -> Judged:
    """Judge a count under muggins, where the opponent takes what is missed."""
    due = score_hand(cards, str(view.starter), crib=cards != view.kept).total

    def chance(points: int) -> float:
        mine = min(view.my_score + points, view.target)
        theirs = min(view.opp_score + due - points, view.target - (mine == view.target))
        return win_chance(mine, theirs, not view.dealer, rules=view.rules)

    cost = max(chance(due) - chance(min(claim, due)), 0.0)
    grade = grade_for(cost) if claim < due else "best" if claim == due else "good"
    marks.grades[grade] += 1  # Accuracy leaves claims out.
    return Judged((str(claim),), (str(due),), cost, grade, None)


def _chance_between_deals(game: Game, seat: int) -> float:
    if game.phase == "over":
        return float(game.winner == seat)
    mine, theirs = game.scores[seat], game.scores[1 - seat]
    return win_chance(mine, theirs, game.dealer == seat, rules=game.rules)


def _unfair(record: Record) -> str | None:
    if record.seed is not None:
        try:
            check_deals(record)
        except InputError as finding:
            return str(finding)
    return None
