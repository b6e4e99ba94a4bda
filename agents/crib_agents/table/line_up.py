"""The built-in opponents as a person meets them, and what has been measured of them."""

import json
from functools import cache
from pathlib import Path

from crib_agents.coach.commentary import Json
from crib_agents.players.spelling import newest_champion

MEASURED = Path(__file__).with_name("measured.json")  # benchmarks/levels.py writes it.

# Weakest first, each with a nickname and a few words.
LINE_UP = {
    "random": ("Dizzy", "Plays any card"),
    "greedy": ("Pip", "Grabs any points"),
    "novice": ("Nell", "Slips often"),
    "regular": ("Reg", "Plays steadily"),
    "heuristic": ("Hugh", "Ignores the board"),
    "expert": ("Vera", "Makes only tiny slips"),
    "champion": ("Max", "The champion, and the coach"),
}


@cache
def measured() -> Json:
    figures: Json = json.loads(MEASURED.read_text(encoding="utf-8"))
    return figures


def nickname_of(key: str, name: str) -> str:
    """A label of the user's own is kept."""
    key = "champion" if key == newest_champion() else key
    return LINE_UP[key][0] if key == name and key in LINE_UP else name


def introduce(key: str, name: str) -> Json:
    """An opponent in the page's list. `wins` is how often it beats the champion."""
    other = "An earlier champion" if key.startswith("champion-v") else "Your own"
    return {
        "key": key,
        "name": name,
        "nickname": nickname_of(key, name),
        "about": LINE_UP[key][1] if key in LINE_UP else other,
        "wins": measured()["players"].get(key, {}).get("win_rate"),
    }
