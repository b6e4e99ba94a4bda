"""A review as lines of text, and the coach's lines fitted to a terminal."""

import shutil
import sys
import textwrap

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.verdicts import verdict_lines

_WIDEST = 100


def review_lines(result: Json) -> list[str]:
    (me, them), (mine, theirs), split = result["names"], result["scores"], result["split_percent"]
    bars = "".join("_.:-=+*#"[min(int(8 * point["chance"]), 7)] for point in result["curve"])
    lines = [
        f"{me} {'won' if result['won'] else 'lost'} {mine} to {theirs} against {them}.",
        f"The chance to win, move by move, from _ (none) to # (sure): {bars}",
        f"It began at {split['start']}%. The cards moved it {split['cards']:+}, "
        f"own play {split['own_play']:+}, and the opponent's {split['their_play']:+}.",
        *(accuracy_line(result, side) for side in (0, 1)),
    ]
    if result["hints"]:
        lines.append(f"Hints used: {result['hints']}.")
    errors = [step for step in result["steps"] if step.get("grade") in ERRORS]
    lines += [line for step in errors for line in _error_lines(step)]
    if not errors:
        lines.append("No choice was worse than good.")
    if result["fair"] is False:
        return [result["fairness"], "", *lines]
    return [*lines, "", result["fairness"]]


def accuracy_line(result: Json, side: int) -> str:
    accuracy = {
        name: "-" if figure is None else f"{figure:.0f}"
        for name, figure in result["accuracy"][side].items()
    }
    grades = ", ".join(f"{grade} {n}" for grade, n in result["marks"][side]["grades"].items())
    return (
        f"{result['names'][side]}: accuracy {accuracy['overall']} "
        f"(discards {accuracy['discards']}, play {accuracy['play']}); {grades}."
    )


def _error_lines(step: Json) -> list[str]:
    where = f", on {' '.join(step['pile'])}" * bool(step["pile"])
    title = (
        f"Deal {step['deal']}, as {'dealer' if step['dealer'] else 'pone'} at "
        f"{step['scores'][0]}-{step['scores'][1]} with {' '.join(step['hand'])}{where}"
        f"{', after a hint' * step['hinted']}:"
    )
    said = verdict_lines(step["verdict"]) if "verdict" in step else [step["comment"]]
    return ["", title, *(f"  {line}" for line in said)]


def fit_to_terminal(*lines: str) -> str:
    """Each line keeps its indent. A file has no edge, so there the lines stay whole."""
    if not sys.stdout.isatty():
        return "\n".join(lines)
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    return "\n".join(
        textwrap.fill(
            line,
            width,
            subsequent_indent=line.removesuffix(line.lstrip()),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in lines
    )
