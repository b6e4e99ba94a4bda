"""Endless positions to practise on. A kind and a number always give the same one."""

import random
from collections.abc import Iterator

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import ERRORS, graded_moves, is_choice
from crib_agents.players.shipped import coach
from crib_env.errors import check_choice, listed
from crib_env.game import Game
from crib_env.rules import MATCH_SCORING
from crib_env.view import View

DRILLS = ("discard", "play", "endgame")
_LEAST_CHANCE = 0.05  # Nobody learns from a game that is already decided.


def drill(kind: str, number: int) -> View:
    """A position from the champion's own play, in which some move is an inaccuracy or worse."""
    check_choice("A drill", kind, DRILLS)
    chance, player = random.Random(f"{kind} {number}"), coach().without_search()
    while True:
        if kind == "endgame":
            scores = chance.randint(105, 119), chance.randint(105, 119)
        else:
            first = chance.randint(0, 85)
            scores = first, max(first + chance.randint(-12, 12), 0)
        game, views = Game(chance.getrandbits(64), dealer=0, scores=scores), []
        while game.phase != "over" and game.dealer == 0:
            views.append(game.view(game.turn))
            game.step(int(player.act(views[-1:])[0]))
        view = chance.choice([view for view in views if _is_of(kind, view)])
        if is_choice(view) and _is_worth_asking(view):
            return view


def _is_of(kind: str, view: View) -> bool:
    return kind == "endgame" or (view.phase == "discard") == (kind == "discard")


def _is_worth_asking(view: View) -> bool:
    moves = graded_moves(view)
    is_open = _LEAST_CHANCE < moves[0].option.win_chance < 1 - _LEAST_CHANCE
    return is_open and moves[-1].grade in ERRORS


def as_position(view: View) -> Json:
    """What a page needs to lay a view out."""
    names = "phase", "hand", "legal", "discards", "starter", "pile", "count", "dealer", "target"
    return {name: getattr(view, name) for name in names} | {
        "scores": [view.my_score, view.opp_score],
        "played": [{"card": card, "seat": int(not mine)} for mine, card in view.history],
        "variants": list(_variants(view)),
    }


def _variants(view: View) -> Iterator[str]:
    """The rules that an answer is graded by, and that the table does not show."""
    if view.scoring and len(set(worths := MATCH_SCORING[view.scoring])) > 1:
        points = listed(map(str, worths), "and")
        yield f"Skunks count here: a win, a skunk and a double skunk score {points}."
    if view.stinkhole:
        yield "Stinkhole: one short of the target, heels, go and last card score nothing."
