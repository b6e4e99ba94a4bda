"""The history as a person reads it: the list of games, the statistics and the trends."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import Marks
from crib_agents.table.game import Saved
from crib_agents.table.history import Entry, Pasted
from crib_agents.table.opponents import measured, nickname_of
from crib_env.engine.rows import ROLES, SOURCES

_TREND = 50  # Games.
_WINDOW = 10  # One game says little, so each point of a trend is of this many.


def game_list(entries: list[Entry]) -> list[Json]:
    """List the matches and single games, newest first. A match has its games in order."""
    groups, names = defaultdict[int, list[Entry]](list), opponents_by_game(entries)
    for entry in entries:
        groups[entry.first_of_match].append(entry)
    items = []
    for games in sorted(groups.values(), key=lambda games: -games[-1].number):
        last = games[-1]
        goal = 0 if isinstance(last.saved, Pasted) else last.saved.setup.match_to
        points = last.summary.match_points
        goes_on = not last.elsewhere and (not last.summary.over or max(points) < goal)
        items.append(
            {
                "opponent": names[last.number],
                "match_to": goal,
                "match_points": points,
                "resume": last.number if goes_on else None,
                "games": list(map(_game, games)),
            }
        )
    return items


def opponents_by_game(entries: list[Entry]) -> dict[int, str]:
    """Name the opponent of each game, by the game's number."""
    names = _names(entries)
    return {
        entry.number: entry.saved.opponent
        if isinstance(entry.saved, Pasted)
        else nickname_of(entry.saved.opponent, names[_identity(entry.saved)])
        for entry in entries
    }


def opponent_statistics(entries: list[Entry]) -> list[Json]:
    """Sum up the finished games, with a row for each opponent."""
    groups, names = defaultdict[str, list[Entry]](list), _names(entries)
    for entry, saved in _counted(entries):
        groups[_identity(saved)].append(entry)
    return [
        {
            "opponent": names[key],
            "nickname": nickname_of(games[-1].saved.opponent, names[key]),
            "games": len(games),
            "wins": sum(game.summary.won for game in games),
            "skunks": sum(game.summary.skunks > 0 for game in games if game.summary.won),
            "skunked": sum(game.summary.skunks > 0 for game in games if not game.summary.won),
            **{source: _mean(games, ROLES, source) for source in SOURCES},
        }
        for key, games in groups.items()
    ]


def trends(entries: list[Entry]) -> Json:
    """Return a point for each recent game, which is of the ten games up to that one."""
    games, champion = [entry for entry, _ in _counted(entries)], measured()["players"]["champion"]
    ends = range(1, len(games) + 1)[-_TREND:]
    return {
        "window": _WINDOW,
        "series": [_form(games[max(end - _WINDOW, 0) : end]) for end in ends],
        "champion": {key: champion[key] for key in ("accuracy", "points_per_deal")},
    }


def _form(games: list[Entry]) -> Json:
    # An average of only some of the games would change as the rest were graded.
    graded = [game.marks for game in games if game.marks]
    return {
        "begun": games[-1].begun,
        "accuracy": Marks.total(graded if len(graded) == len(games) else []).accuracy(),
        "points_per_deal": {
            role: {
                source: _mean(games, [role], source)
                for source in SOURCES
                if (role, source) != ("pone", "crib")
            }
            for role in ROLES
        },
    }


def _game(entry: Entry) -> Json:
    return {
        "id": entry.number,
        "begun": entry.begun,
        "again": isinstance(entry.saved, Saved) and entry.saved.again,
        "elsewhere": entry.elsewhere,
        "date": entry.date,
        "accuracy": entry.marks.accuracy()["overall"] if entry.marks else None,
        "hints": entry.hints,
        "won": entry.summary.won,
        **entry.summary.model_dump(include={"scores", "over", "skunks"}),
    }


def _counted(entries: list[Entry]) -> list[tuple[Entry, Saved]]:
    """Return the games that were finished at this table, with cards that had not been seen."""
    return [
        (entry, entry.saved)
        for entry in entries
        if isinstance(entry.saved, Saved) and entry.summary.over and not entry.saved.again
    ]


def _mean(games: list[Entry], roles: Iterable[str], source: str) -> float | None:
    sums = [game.summary.points[role][source] for role in roles for game in games]
    times = sum(times for _, times in sums)
    return sum(points for points, _ in sums) / times if times else None


def _identity(saved: Saved) -> str:
    return saved.content or saved.opponent


def _names(entries: list[Entry]) -> dict[str, str]:
    """Name each opponent, by its identity. Namesakes are numbered in the order of meeting."""
    games = [entry.saved for entry in entries if isinstance(entry.saved, Saved)]
    names, met = {_identity(saved): saved.shown_name for saved in games}, Counter[str]()
    for key, name in names.items():
        met[name] += 1
        names[key] = name if met[name] == 1 else f"{name} ({met[name]})"
    return names
