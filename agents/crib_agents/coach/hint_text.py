"""A hint's figures as text."""

from crib_agents.coach.analysis import cards_of
from crib_agents.coach.commentary import Json

_RANKS_SHOWN = 5


def shown_figure(row: Json) -> str:
    """What a hint's rows are ordered by."""
    if "match_points" in row:
        return f"{row['match_points']:+z.3f}"
    return f"{round(row['win_chance'], 3):.1%}"


def hint_table(rows: list[Json], brief: bool = False) -> tuple[list[str], list[list[str]]]:
    """A hint as headers and rows of text. A `brief` one fits a phone."""
    cells = [_cells(row, brief) for row in rows]
    return list(cells[0]), [list(row.values()) for row in cells]


def _cells(row: Json, brief: bool) -> dict[str, str]:
    cells = {"play" if "play" in row else "discard": " ".join(cards_of(row))}
    cells["match points" if "match_points" in row else "win"] = shown_figure(row)
    for name, points in row["parts"].items():
        cells["net points" if name == "net" and not brief else name] = f"{points:+z.1f}"
    if "play" in row:
        cells["reply scores"] = f"{row['reply_chance']:.0%}"
    if brief:
        return cells
    if "play" in row:
        cells["played"] = f"{row['frequency']:.0%}"
    else:
        cells["hand's range"] = f"{row['hand_min']}-{row['hand_max']}"
    return cells | {"win": f"{round(row['win_chance'], 3):.1%}", "grade": row["grade"]}


def reading_lines(reading: Json) -> list[str]:
    """An opponent's reading as text."""
    if not reading["hands"]:
        return ["The opponent has no cards left."]
    ranks = sorted(reading["ranks"].items(), key=lambda pair: -pair[1])[:_RANKS_SHOWN]
    held = ", ".join(f"{rank} ({chance:.0%})" for rank, chance in ranks if round(chance, 2))
    lines = [f"The opponent most likely holds: {held}."]
    if len(reading["hands"][0]["ranks"]) > 1:
        hands = (
            f"{' '.join(each['ranks'])} ({each['probability']:.1%})" for each in reading["hands"]
        )
        lines.append(f"Its likeliest hands: {', '.join(hands)}.")
    return lines
