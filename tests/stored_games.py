"""Games put straight into the table's history."""

from pathlib import Path

from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.host import Host
from crib_agents.table.opponents import Opponents
from crib_agents.table.sitting import Saved, Setup
from helpers import first_move


def store_game(seed, moves=999, opponent="greedy", hints=(), folder=None, **terms):
    """The person makes `moves` thoughtless ones, and asks for a hint before those in `hints`."""
    host = Host(Opponents("greedy", Path("runs")), History(folder or home()))
    setup = Setup(opponent=opponent, **terms)
    sitting = host.begin(Saved(setup=setup, opponent_name=opponent, seed=seed))
    for made in range(moves):
        if sitting.over:
            break
        if made in hints:
            host.history.note_hint(sitting)
        host.move(sitting, first_move(sitting.for_person()))
    return sitting
