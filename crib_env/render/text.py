"""A view as plain text."""

from collections.abc import Iterable

from crib_env.view import View, in_pegging_game

_STREET = 60  # Holes to a line.


def render_text(view: View) -> str:
    pegging = in_pegging_game(view)
    lines = [f"You {view.my_score}, opponent {view.opp_score}"] if pegging else [*_board(view)]
    lines.append("")
    lines.append(f"Opponent  {_cards(['??'] * opponent_holds(view))}")
    if not pegging:
        lines.append(f"Starter   {_cards([view.starter or '??'])}")
    if earlier := view.history[: len(view.history) - len(view.pile)]:
        lines.append(f"Played    {_cards(card for _, card in earlier)}")
    if view.starter or pegging:
        lines.append(f"Count {view.count:<3} {_cards(view.pile)}")
    lines.append(f"You       {_cards(view.hand)}")
    if view.discards:
        lines.append(f"Discards  {_cards(view.discards)}")
    lines.append(status(view))
    return "\n".join(line.rstrip() for line in lines)


def opponent_holds(view: View) -> int:
    if view.starter is None and not in_pegging_game(view):
        return 4 if view.dealer and view.legal else 6
    return 4 - sum(not mine for mine, _ in view.history)


def status(view: View) -> str:
    if view.phase == "over":
        if view.target not in (view.my_score, view.opp_score):
            return "The episode is over."
        return "You win." if view.my_score == view.target else "The opponent wins."
    role = "Your crib." if view.dealer else "The opponent's crib."
    if in_pegging_game(view):
        role = "You dealt." if view.dealer else "The opponent dealt."
    if view.phase == "show":
        return f"{role} The show."
    verb = "discard" if view.phase == "discard" else "play"
    return f"{role} {'Your' if view.legal else 'Their'} turn to {verb}."


def _cards(cards: Iterable[str]) -> str:
    return " ".join(f"[{card}]" for card in cards)


def _board(view: View) -> Iterable[str]:
    """Yield the board's lines: two tracks in groups of five holes.

    `|` stands before the first hole that is safe from a skunk.
    """
    yield f"You {view.my_score}, opponent {view.opp_score}, game to {view.target}"
    for first in range(1, max(view.target, 2), _STREET):
        stop = view.target + 1 if first + _STREET >= view.target else first + _STREET
        for name, peg, score in (("you", "Y", view.my_score), ("opp", "O", view.opp_score)):
            track = ""
            for hole in range(first, stop):
                if hole in view.rules.skunk_lines and hole > 1:
                    track += "|"
                elif hole % 5 == 1:
                    track += " "
                track += peg if hole == score else "."
            yield f"{name} {track}"
