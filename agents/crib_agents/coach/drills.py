"""Endless positions to practise on. A kind and a number always give the same one."""

import random

from crib_agents.coach.grades import ERRORS, graded_moves, is_choice
from crib_agents.players.shipped import coach
from crib_env.errors import check_choice
from crib_env.game import Game
from crib_env.view import View

DRILLS = ("discard", "play", "endgame")
_LEAST_CHANCE = 0.05  # Nobody learns from a game that is already decided.


def drill(kind: str, number: int) -> View:
    """Find a position in the champion's own play where some move is an inaccuracy or worse."""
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
