"""A game as the champion sees it: what each choice cost, and what was only the cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crib_agents.coach.analysis import Verdict, hint
from crib_agents.coach.grades import LEAST_COSTS, Graded, Marks, grade_for, graded_moves, is_choice
from crib_agents.coach.suits import with_suits
from crib_agents.players.blueprint.board import WORTH
from crib_agents.players.shipped import coach, win_chance
from crib_env.errors import InputError
from crib_env.record import Record, check_deals
from crib_env.record_text import as_written, record_of
from crib_env.rules import MATCH_SCORING, Rules
from crib_env.view import View
from crib_env.written.game import Turn, WrittenGame

CHANCE, MATCH_POINTS = "chance to win", "match points"


class Outlook(NamedTuple):
    chance: float  # To win.
    value: float  # In the review's unit.


class Judged(NamedTuple):
    """A move beside the best. Each is some cards, or under muggins a claim."""

    made: tuple[str, ...]
    better: tuple[str, ...]
    cost: float  # In the review's unit.
    grade: str | None  # None if there was no choice.
    before: Outlook  # With the best move.
    after: Outlook


@dataclass(frozen=True)
class Step:
    """A moment of the game: one of the reviewed side's moves, or the end of a deal."""

    deal: int  # From 1.
    events: int  # How many of the game's events come before it.
    chance: float  # To win.
    value: float  # In the review's unit.


@dataclass(frozen=True)
class Move(Step):
    place: int  # Among the game's moves.
    view: View  # Its cards are as they were written, so they may lack their suits.
    hand: tuple[str, ...]  # For a claim, the cards that are counted.
    judged: Judged
    verdict: Verdict | None  # If it was a choice of cards.
    hinted: bool


@dataclass(frozen=True)
class Review:
    """A game from the side of `seat`. In each pair, that side is first.

    Every value and cost is in its `unit`: match points if the game has a scoring.
    """

    game: WrittenGame
    seat: int
    start: Step
    costs: tuple[float, float]  # What each side's moves gave up.
    marks: tuple[Marks, Marks]
    steps: list[Step]
    follows_from_seed: bool | None  # Whether the deals do. None if that cannot be checked.
    unfair: str | None  # How they fail to, if they do.

    @property
    def names(self) -> tuple[str, str]:
        return self.game.names[self.seat], self.game.names[1 - self.seat]

    @property
    def scores(self) -> tuple[int, int]:
        return self.game.scores[self.seat], self.game.scores[1 - self.seat]

    @property
    def won(self) -> bool | None:
        """Whether the side won, or None if the game stops part-way."""
        return None if self.game.winner is None else self.game.winner == self.seat

    @property
    def unit(self) -> str:
        return MATCH_POINTS if self.game.terms.rules.scoring else CHANCE

    @property
    def bounds(self) -> tuple[int, int]:
        """The values of the worst result and of the best."""
        scoring = self.game.terms.rules.scoring
        return (-max(MATCH_SCORING[scoring]), max(MATCH_SCORING[scoring])) if scoring else (0, 1)

    @property
    def moves(self) -> list[Move]:
        return [step for step in self.steps if isinstance(step, Move)]

    @property
    def hints(self) -> int:
        return sum(move.hinted for move in self.moves)

    def is_graded(self, side: int) -> bool:
        """Tell whether a side's cards are known in any deal. The reviewed side is 0."""
        return side ^ self.seat in self.game.known_seats

    def curve(self) -> list[Step]:
        """Return the game's start, each own discard and card, and the game's end."""
        cards = [move for move in self.moves if move.view.phase != "show"]
        return [self.start, *cards, self.steps[-1]]

    def split(self) -> dict[str, float]:
        """Split the last value into the start, each side's play, and the cards."""
        own, theirs = self.costs
        shares = {"start": self.start.value, "own_play": -own, "their_play": theirs}
        return shares | {"cards": self.steps[-1].value - sum(shares.values())}

    def split_percent(self) -> dict[str, int]:
        """Return the split in whole hundredths. The cards take up the rounding."""
        percents = {name: round(100 * share) for name, share in self.split().items()}
        del percents["cards"]
        return percents | {"cards": round(100 * self.steps[-1].value) - sum(percents.values())}


def review(game: Record | WrittenGame, seat: int | None = None) -> Review:
    """Judge each move on what its player could see, wherever that player's cards are known.

    With no `seat`, it is the first whose cards are known.
    """
    game = as_written(game) if isinstance(game, Record) else game
    seat = _seat_to_review(game, seat)
    rules = game.terms.rules
    first = _between_deals(game.terms.scores, seat, game.terms.dealer, rules)
    steps, marks, costs = list[Step](), (Marks(), Marks()), [0.0, 0.0]
    before = after = first
    for deal in game.deals:
        for turn in (turn for turn in game.turns if turn.deal == deal.number and can_judge(turn)):
            side = turn.seat ^ seat
            judge = _judge_claim if turn.showing else _judge
            judged = judge(turn, marks[side])
            costs[side] += judged.cost
            if turn.seat == seat:
                if not turn.showing:
                    before, after = judged.before, judged.after
                found = verdict_on(turn) if not turn.showing and is_choice(turn.view) else None
                hand, is_hinted = turn.showing or turn.view.hand, turn.place in game.hinted
                moment = turn.deal, turn.events, *before
                steps.append(Move(*moment, turn.place, turn.view, hand, judged, found, is_hinted))
        told = [each for each in game.happenings if each.deal <= deal.number]
        scores = told[-1].scores
        # Where a deal is not written to its end, the last move says most about how things stand.
        if _is_settled(game, deal.number):
            before = after = _between_deals(scores, seat, 1 - deal.dealer, rules)
        steps.append(Step(deal.number, len(told) - (told[-1].event.kind == "win"), *after))
    start = Step(game.deals[0].number, 0, *first)
    return Review(game, seat, start, (costs[0], costs[1]), marks, steps, *_check_seed(game))


def seat_named(game: WrittenGame, side: str) -> int:
    """Return the seat of "A", "B" or a player's name."""
    for names in (("A", "B"), game.names):
        for seat, name in enumerate(names):
            if name.casefold() == side.casefold():
                return seat
    first, second = game.names
    raise InputError(f'The side must be A ({first}) or B ({second}), not "{side}".')


def verdict_on(turn: Turn, move: str | None = None) -> Verdict:
    """Judge the move of a turn, or another that is given with the cards as they were written."""
    view, bare = with_suits(turn.view, turn.suit_points)
    cards = sorted((turn.move if move is None else move).split())
    found = hint(view, bare)
    for each in found.moves:
        if sorted(each.cards) == cards:
            return Verdict(found, each)
    raise InputError(f"{' '.join(cards)} is not a legal move from {' '.join(turn.view.hand)}.")


def _seat_to_review(game: WrittenGame, seat: int | None) -> int:
    known = game.known_seats
    if seat is None:
        return min(known, default=0)
    if known and seat not in known:
        raise InputError(
            f"Side {'AB'[seat]} cannot be reviewed: no deal gives all six of its cards. "
            f"Side {'AB'[1 - seat]} can."
        )
    return seat


def can_judge(turn: Turn) -> bool:
    """Tell whether a move can be graded. Keeping a flush cannot, without all six suits."""
    return turn.view.phase != "discard" or turn.suit_points < 4


def _is_settled(game: WrittenGame, deal: int) -> bool:
    """Tell whether the scores after a deal are known."""
    return deal != game.deals[-1].number or not game.stops_in_deal


def _judge(turn: Turn, marks: Marks) -> Judged:
    view, bare = with_suits(turn.view, turn.suit_points)
    moves = graded_moves(view)

    def written(move: Graded) -> tuple[str, ...]:
        return tuple(card[0] if card in bare else card for card in move.option.cards)

    # Of moves that differ only in made-up suits, the best one stands for all.
    made = next(move for move in moves if sorted(written(move)) == sorted(turn.move.split()))
    marks.add(view, moves, made)
    grade, cost = made.grade if is_choice(view) else None, made.cost * _worth_of_a_win(view.rules)
    return Judged(written(made), written(moves[0]), cost, grade, *map(_after, (moves[0], made)))


def _after(move: Graded) -> Outlook:
    chance, points = move.option.win_chance, move.option.match_points
    return Outlook(chance, chance if points is None else points)


def _judge_claim(turn: Turn, marks: Marks) -> Judged:
    """Judge a count under muggins, where the opponent takes what is missed."""
    view, claim, due = turn.view, int(turn.move), turn.due

    def outlook(points: int) -> Outlook:
        mine = min(view.my_score + points, view.target)
        theirs = min(view.opp_score + due - points, view.target - (mine == view.target))
        return _between_deals((mine, theirs), 0, int(view.dealer), view.rules)

    best, made = outlook(due), outlook(min(claim, due))
    cost = max(best.value - made.value, 0.0)
    # A wrong count is never the best, even in a game that is decided.
    least = LEAST_COSTS["good"] * (claim != due)
    grade = grade_for(max(cost / _worth_of_a_win(view.rules), least))
    marks.grades[grade] += 1  # Accuracy leaves claims out.
    return Judged((str(claim),), (str(due),), cost, grade, best, made)


def _worth_of_a_win(rules: Rules) -> int:
    """Return the gap between a plain win and a plain loss, in the review's unit."""
    return 2 * MATCH_SCORING[rules.scoring][0] if rules.scoring else 1


def _between_deals(scores: Sequence[int], seat: int, dealer: int, rules: Rules) -> Outlook:
    """Return a seat's outlook before a deal, or at the end of the game."""
    chance = win_chance(scores[seat], scores[1 - seat], dealer == seat, rules=rules)
    if not rules.scoring:
        return Outlook(chance, chance)
    table = coach().payoffs(rules.stinkhole, rules.scoring).before_deal[..., WORTH]
    for_pone = float(table[rules.target - scores[1 - dealer], rules.target - scores[dealer]]) - 0.5
    return Outlook(chance, _worth_of_a_win(rules) * (-for_pone if dealer == seat else for_pone))


def _check_seed(game: WrittenGame) -> tuple[bool | None, str | None]:
    """Tell whether the deals follow from the seed, if that can be known, and how they do not."""
    if game.terms.seed is None or game.deals[-1].number > len(game.deals):
        return None, None
    try:
        record = record_of(game)
    except InputError:
        return None, None
    try:
        check_deals(record)
    except InputError as finding:
        return False, str(finding)
    return True, None
