"""Games that the engine plays at random, written down as different people would write them."""

import random
from dataclasses import dataclass, replace
from itertools import groupby

from crib_env import Record
from crib_env.cards import pips_of
from crib_env.record import apply_move

NAMES = [("Ann", "Bob"), ("Me", "Dad"), ("Mary Ann", "José"), ("Peg", "O'Neil"), ("A", "B")]
SYMBOLS = str.maketrans("CDHS", "♣♦♥♠")


def played_at_random(record):
    game, chance, moves = record.begin(), random.Random(record.seed), []
    while game.phase != "over":
        legal = game.view(game.turn).legal
        cards = sorted(chance.sample(legal, 1 + (game.phase == "discard"))) if legal else []
        moves.append(" ".join(cards) or str(chance.randrange(12)))
        apply_move(game, moves[-1])
    return replace(record, moves=tuple(moves)), game


@dataclass
class Page:
    """A game's text, and the line of the one count that is wrong in it, if any is."""

    text: str
    names: tuple[str, str]
    has_suits: bool
    shows_both: bool
    wrong_line: int | None


def write_down(record: Record, chance: random.Random, miscount: bool = False) -> Page:
    """Write a finished game in one person's habits, which `chance` picks."""
    pick = chance.choice
    names, has_suits, shows_both = pick(NAMES), chance.random() < 0.6, chance.random() < 0.6
    spell = pick([str, str.lower, lambda card: card.translate(SYMBOLS)]) if has_suits else str
    ten, comma, colon = pick(["T", "10"]), pick([" ", ", "]), pick([":", "", " -"])
    heading = pick(["Deal {}", "deal: {}", "Hand #{}", "=== DEAL {} ===", "**Hand {}**"])
    dealing = pick(["{} deals", "dealer: {}", "{}'s crib", "Dealt by {}"])
    keeps, throws = pick([("keeps", "discards"), ("kept", "threw"), ("holds", "to crib")])
    cut, play = pick(["starter", "Cut", "Turn-up"]), pick(["play", "Pegging", "The play"])
    call = pick([None, "({count}-{points})", "({count} for {points})", "(+{points})"])
    board = pick(["{0} {2}, {1} {3}", "Score: {1} {3} - {0} {2}", "scores: {2}-{3}"])
    between, writes_names = pick([" ", ", ", "\n"]), chance.random() < 0.3

    def cards(some):
        return comma.join(spell(card[: 1 + has_suits].replace("T", ten)) for card in some)

    lines = [pick(["Club night", "# a comment", "date: 3 May 2024", ""])]
    lines += pick(["A: {}\nB: {}", "{} vs {}", "Players: {}, {}"]).format(*names).split("\n")
    lines.append(f"Game to {record.rules.target}")
    scores, counts = list(record.scores), []
    if any(scores):
        lines.append(board.format(*names, *scores))
    discards = iter([turn for turn in record.turns() if turn.view.phase == "discard"])
    number = count = 0
    for in_play, events in groupby(
        record.game().events, lambda e: e.kind in ("play", "go", "last")
    ):
        words = []
        for event in events:
            name = names[event.seat]
            if event.kind in ("deal", "win") and number:
                lines.append(board.format(*names, *scores))
            scores[event.seat] = min(scores[event.seat] + event.points, record.rules.target)
            if event.kind == "deal":
                number, count = number + 1, 0
                lines += ["", heading.format(number), dealing.format(name)]
            elif event.kind == "discard":
                _, view, move, _ = next(discards)
                if shows_both or event.seat == 0:
                    kept = [card for card in view.hand if card not in move]
                    lines.append(f"{name} {keeps}{colon} {cards(kept)}")
                    lines.append(f"{name} {throws}{colon} {cards(move.split())}")
            elif event.kind == "starter":
                lines.append(f"{cut}: {cards(event.cards)}")
            elif event.kind == "play":
                count += pips_of(event.cards[0])
                words.append(f"{name}: " * writes_names + cards(event.cards))
                if call and event.points:
                    words[-1] += " " + call.format(count=count, points=event.points)
                count %= 31
            elif event.kind == "go":
                words.append("go")
            elif event.kind == "last":
                words[-1] += " (1 for last)" if call else ""
                count = 0
            elif event.kind in ("hand", "crib"):
                if shows_both or (event.kind, event.seat) == ("hand", 0):
                    counts.append((len(lines), event.points))
                lines.append(f"{name}'s {event.kind}: {event.points}")
        if in_play:
            lines += f"{play}: {between.join(words)}".split("\n")
    wrong_line = None
    if miscount and counts:
        # No flush or nobs makes up 7 points, and 19 would mean none.
        at, points = pick(counts)
        lines[at] = f"{lines[at].rpartition(' ')[0]} {points + (8 if points == 12 else 7)}"
        wrong_line = at + 1
    return Page("\n".join(lines), names, has_suits, shows_both, wrong_line)
