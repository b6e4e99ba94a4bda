"""The coach's findings in words and tables. `reasons.py` says why a move is good."""

from crib_agents.coach.analysis import Advice, DiscardAdvice, Hint, Holding, PlayAdvice, Verdict
from crib_agents.coach.commentary import Json
from crib_agents.coach.reasons import (
    board_reasons,
    comparison,
    doing,
    move_reasons,
    named,
    shown_figure,
)
from crib_agents.support.display import Table
from crib_env.errors import listed

_AS_NOUNS = {"inaccuracy": "an inaccuracy", "mistake": "a mistake", "blunder": "a blunder"}
_RANKS_SHOWN = 5


def headline(hint: Hint) -> str:
    first, *others = (named(move) for move in hint.distinct() if move.grade == "best")
    verb = "Throw" if hint.view.phase == "discard" else "Play"
    if len(others) > 3:
        return f"{verb} {first}, or one of {len(others)} others that are as good."
    return f"{verb} {listed([first, *others])}{': they are equally good' if others else ''}."


def best_reasons(hint: Hint) -> list[str]:
    return [*move_reasons(hint, hint.moves[0]), *board_reasons(hint)]


def hint_reasons(hint: Hint) -> list[str]:
    """Say why the best move is best, and set it beside the first that is worse."""
    rivals = [move for move in hint.distinct() if move.grade != "best"][:1]
    return [*best_reasons(hint), *(comparison(rival, hint.moves[0]) for rival in rivals)]


def hint_line(hint: Hint) -> str:
    return " ".join([headline(hint), *hint_reasons(hint)])


def hint_table(moves: list[Advice], brief: bool = False) -> Table:
    """Lay out the moves' figures. A `brief` table fits a phone."""
    rows = [_cells(move, brief) for move in moves]
    return Table(list(rows[0]), [list(row.values()) for row in rows])


def _cells(move: Advice, brief: bool) -> dict[str, str]:
    cells = {"play" if isinstance(move, PlayAdvice) else "discard": named(move)}
    cells["win" if move.option.match_points is None else "match points"] = shown_figure(move)
    for name, points in move.parts.items():
        cells["net points" if name == "net" and not brief else name] = f"{points:+z.1f}"
    if isinstance(move, PlayAdvice):
        cells["reply scores"] = f"{move.reply_chance:.0%}"
    if brief:
        return cells
    if isinstance(move, DiscardAdvice):
        cells["hand's range"] = f"{move.kept.hand_min}-{move.kept.hand_max}"
    else:
        cells["played"] = f"{move.option.frequency:.0%}"
    return cells | {"win": f"{round(move.option.win_chance, 3):.1%}", "grade": move.grade}


def holding_lines(holding: Holding) -> list[str]:
    if not holding.hands:
        return ["The opponent has no cards left."]
    ranks = sorted(holding.ranks.items(), key=lambda pair: -pair[1])[:_RANKS_SHOWN]
    held = ", ".join(f"{rank} ({chance:.0%})" for rank, chance in ranks if round(chance, 2))
    lines = [f"The opponent most likely holds: {held}."]
    if len(holding.hands[0].ranks) > 1:
        hands = (f"{' '.join(each.ranks)} ({each.probability:.1%})" for each in holding.hands)
        lines.append(f"Its likeliest hands: {', '.join(hands)}.")
    return lines


def verdict_comment(verdict: Verdict) -> str:
    return f"{doing(verdict.made)} is {grade_in_words(verdict.made.grade)}."


def critique(verdict: Verdict) -> list[str]:
    """Say what the move that was made does, and how it falls short if it does."""
    hint, made = verdict.hint, verdict.made
    if made is hint.moves[0]:
        return best_reasons(hint)
    shortfall = [] if made.grade == "best" else [comparison(made, hint.moves[0])]
    return [*move_reasons(hint, made), *shortfall]


def verdict_headline(verdict: Verdict) -> str:
    best = headline(verdict.hint)
    return best if verdict.made.grade == "best" else f"Instead, {best[0].lower()}{best[1:]}"


def verdict_lines(verdict: Verdict) -> list[str]:
    lines = [" ".join([verdict_comment(verdict), *critique(verdict)])]
    if verdict.made.grade != "best":
        lines.append(" ".join([verdict_headline(verdict), *best_reasons(verdict.hint)]))
    return lines


def grade_in_words(grade: str) -> str:
    return _AS_NOUNS.get(grade, grade)


def diagnosis_summary(found: Json) -> list[str | Table]:
    labels = {
        "discard": "The discard",
        "play": "The play",
        "pone": "As pone",
        "dealer": "As dealer",
    }
    losses = found["by_phase"] | found["by_role"] | found["by_need"]
    rows = [
        [
            labels.get(name, f"Needing {name}"),
            f"{100 * loss:.2f} ± {100 * (found['intervals'][name][1] - loss):.2f}",
            f"{loss / found['loss']:.0%}" if found["loss"] else "-",
            f"{found['choices'][name]:.1f}",
        ]
        for name, loss in losses.items()
        if found["choices"][name]
    ]
    worst = [
        f"{place}. {' '.join(each['made'])} in place of {' '.join(each['best'])} gave up "
        f"{100 * each['cost']:.1f}:\n   {each['command']}"
        for place, each in enumerate(found["worst"], 1)
    ]
    return [
        f"By the coach, {found['player']} gives up {100 * found['loss']:.2f} ± "
        f"{100 * found['plus_minus']:.2f} percentage points of its chance to win in a game.",
        f"It played {found['games']:,} games against {found['against']}; seed {found['seed']}; "
        "intervals are 95%.",
        Table(["Choices", "loss a game", "share", "choices a game"], rows),
        *(["\nIts worst moves:", *worst] if worst else []),
    ]
