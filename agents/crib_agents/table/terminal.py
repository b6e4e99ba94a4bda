"""The table in a terminal."""

from crib_agents.coach.analysis import hint, verdict
from crib_agents.coach.commentary import Json
from crib_agents.coach.review_text import accuracy_line, review_lines
from crib_agents.coach.text import hint_line, hint_table, verdict_lines
from crib_agents.support.console import print_table, print_wrapped
from crib_agents.support.files import write_whole
from crib_agents.table.game import PERSON, Setup, TableGame
from crib_agents.table.history import Stale
from crib_agents.table.practice import Practice
from crib_agents.table.records import Records
from crib_agents.table.session import BotFailed, Session
from crib_env.errors import IllegalMove, InputError
from crib_env.render.text import render_text

_HELP = (
    'Type cards like "5H KD"; a rank alone will do if it is clear. '
    '"hint" asks the coach, "details" adds its figures, "grade" grades your last choice, '
    'and "quit" leaves.'
)
_QUIT, _HINT = ("quit", "exit"), ("hint", "h", "?", "details")


class _NextGame(Exception):
    """The person leaves a game with the seats swapped."""


class Terminal:
    """Plays games by printing and asking. With `grades`, each discard is graded at once."""

    def __init__(self, session: Session, grades: bool = False) -> None:
        self._session, self._grades = session, grades

    def run(self, setup: Setup) -> None:
        """Play until the person leaves. Every move is saved as it is made."""
        try:
            table_game: TableGame | None = self._sit_down(setup)
            print_wrapped(_HELP)
            while table_game:
                try:
                    self._play(table_game)
                except _NextGame:
                    table_game = self._session.next_game(table_game)
                else:
                    table_game = self._after(table_game)
        except (EOFError, KeyboardInterrupt):
            print("\nSaved. The same command goes on from here.")

    def _sit_down(self, setup: Setup) -> TableGame:
        session, last = self._session, self._session.current()
        for notice in session.notices:
            print(notice)
        if not last or (last.over and not last.match_goes_on):
            return session.new_game(setup)
        left = f"{'match' if last.over else 'game'} against {last.saved.shown_name}"
        if not last.setup.agrees_with(setup):
            print(f"Your {left} is on other terms. You can resume it from History, in a browser.")
            return session.new_game(setup)
        print(f"Going on with your {left}.")
        return session.next_game(last) if last.over else session.resume(last)

    def _play(self, table_game: TableGame) -> None:
        print(f"\nThe hash of this game's seed: {table_game.record().seal}")
        if table_game.saved.again:
            print('These are the same cards from the other seat. "next" leaves them.')
        deals = [at for at, event in enumerate(table_game.events) if event["kind"] == "deal"]
        told = deals[-1] if len(deals) > 1 else 0
        while True:
            for event in table_game.events[told:]:
                print(_announce(event, table_game.saved.shown_name))
            if table_game.over:
                return
            told, view = len(table_game.events), table_game.view
            print(f"\n{render_text(view)}")
            self._take_turn(table_game)
            if self._grades and view.phase == "discard":
                _print_grade(table_game)
            print()

    def _take_turn(self, table_game: TableGame) -> None:
        game, view = table_game.game, table_game.view
        prompt = {
            "discard": "Discard two",
            "peg": f"Play one of {' '.join(view.legal)}",
            "show": f"Count {' '.join(game.showing)} with {view.starter}",
        }[game.phase]
        while True:
            typed = _ask(prompt)
            try:
                if typed.lower() in _HINT:
                    self._hint(table_game, details=typed.lower() == "details")
                elif typed.lower() == "grade":
                    _print_grade(table_game)
                elif typed.lower() == "next" and table_game.can_be_left:
                    raise _NextGame
                elif typed.lower() in ("", "help"):
                    print_wrapped(_HELP)
                else:
                    return self._session.move(table_game, typed)
            except (Stale, BotFailed):
                raise
            except InputError as refusal:
                print(refusal)

    def _hint(self, table_game: TableGame, details: bool) -> None:
        if table_game.game.phase == "show":
            raise IllegalMove("There are no hints in the count.")
        found = hint(table_game.view)
        self._session.history.note_hint(table_game)
        print_wrapped(hint_line(found))
        if details:
            print_table(*hint_table(found.moves))

    def _after(self, table_game: TableGame) -> TableGame | None:
        record, session = table_game.record(), self._session
        path = session.history.path.parent / "records" / f"game-{table_game.number}.txt"
        write_whole(path, Records(session.history).text(table_game.number))
        print(f"\nThe seed was {record.seed}, with the salt {record.salt}. The record: {path}")
        result = Practice(session.history).grade(table_game.number)
        print_wrapped(accuracy_line(result, 0))
        if goal := table_game.setup.match_to:
            mine, theirs = table_game.match_points()
            print(f"The match to {goal}: you {mine}, {table_game.saved.shown_name} {theirs}.")
            if max(mine, theirs) >= goal:
                print(f"You {'win' if mine > theirs else 'lose'} the match.")
        while True:
            typed = _ask("[n]ext game, [r]eview, [o]ther seat with the same cards, or [q]uit")
            match typed.lower()[:1]:
                case "n":
                    return session.next_game(table_game)
                case "o":
                    return session.swap_seats(table_game)
                case "r":
                    print_wrapped(*review_lines(result))
                case "q":
                    return None


def _print_grade(table_game: TableGame) -> None:
    choice = table_game.last_choice
    lines = verdict_lines(verdict(*choice)) if choice else ["You have made no choice yet."]
    print_wrapped(*lines)


def _ask(prompt: str) -> str:
    typed = input(f"{prompt}: ").strip()
    if typed.lower() in _QUIT:
        raise EOFError
    return typed


def _announce(event: Json, opponent: str) -> str:
    kind, own = event["kind"], event["seat"] == PERSON
    who, cards, text = "You" if own else opponent, " ".join(event["cards"]), event["text"]
    if kind in ("cut", "deal", "discard", "starter", "win"):
        verb, _, rest = text.partition(" ")
        said = " ".join(filter(None, [who, verb.removesuffix("s") if own else verb, rest]))
        return f"{said}: {cards}" if cards and kind != "deal" else f"{said}."
    reason = event["reason"]
    if kind in ("hand", "crib"):
        whose = "Your" if own else f"{opponent}'s"
        items = (f"  {i['points']:2}  {i['name']}: {' '.join(i['cards'])}" for i in event["items"])
        return "\n".join([f"{whose} {kind}, {cards}: {reason}.", *items])
    if kind == "play":
        made = f" {reason}, with {' '.join(event['lit'])}." if reason else ""
        return f"{who}: {cards}, count {event['count']}.{made}"
    return f"{who}: {reason}."
