"""Games put straight into the table's history."""

from pathlib import Path

from crib_agents.table.game import Saved, Setup
from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.opponents import Opponents
from crib_agents.table.session import Session
from helpers import first_move

# It begins and stops part-way, has no suits and a miscount, and hides one side's discards.
ELSEWHERE = """\
A: Ann
B: <b>Bob
date: 3 May
scores: 98-104
Deal 7
dealer: B
Ann keeps: 5 5 6 K
Ann discards: 2 9
B discards: ? ?
cut: 4
play: 5 K (15-2) 5 7 go 3 K 8 6
Ann hand: 12
"""


def store_game(seed, moves=999, opponent="greedy", hints=(), folder=None, **terms):
    """The person makes `moves` thoughtless ones, and asks for a hint before those in `hints`."""
    session = Session(Opponents("greedy", Path("runs")), History(folder or home()))
    setup = Setup(opponent=opponent, **terms)
    table_game = session.begin(Saved.new(setup, opponent).model_copy(update={"seed": seed}))
    for made in range(moves):
        if table_game.over:
            break
        if made in hints:
            session.history.note_hint(table_game)
        session.move(table_game, first_move(table_game.for_person()))
    return table_game
