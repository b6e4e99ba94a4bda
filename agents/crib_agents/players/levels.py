"""Opponents between `greedy` and the champion: it is the champion, choosing less sharply."""

from functools import cache

from crib_agents.players.blueprint.blueprint_player import BlueprintPlayer
from crib_agents.players.shipped import coach

# A move that gives up this much of the chance to win is made 1/e as often as the best one.
LEVELS = {"novice": 0.02, "regular": 0.011, "expert": 0.005}

# With points counting for more, a game that is all but decided is not played at random.
# The high floor leaves the choice of a card to its value, whatever the champion's habit.
_SETTINGS = {"point_worth": 0.004, "floor": 0.9, "least_rate": 0.02}


@cache
def level_player(name: str) -> BlueprintPlayer:
    contents = coach().contents
    changes = _SETTINGS | {"sampling_temperature": LEVELS[name]}
    settings = contents.settings.model_copy(update=changes)
    return BlueprintPlayer(contents._replace(settings=settings), sample=True)
