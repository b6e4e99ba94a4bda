"""The table in a terminal."""

from collections.abc import Callable

from crib_agents.coach.commentary import Json
from crib_agents.coach.hint_text import hint_table
from crib_agents.coach.review_text import accuracy_line, review_lines
from crib_agents.coach.verdicts import explained_hint, hint_line, verdict, verdict_lines
from crib_agents.coach.wrapping import fit_to_terminal
from crib_agents.support.files import write_whole
from crib_agents.table.history import Stale
from crib_agents.table.host import BotFailed, Host
from crib_agents.table.practice import Practice
from crib_agents.table.sitting import PERSON, Setup, Sitting
from crib_env.errors import IllegalMove, InputError
from crib_env.record_text import write_record
from crib_env.render.text import render_text

_HELP = (
    'Type cards like "5H KD"; a rank alone will do if it is clear. '
    '"hint" asks the coach, "details" adds its figures, "grade" grades your last choice, '
    'and "quit" leaves.'
)
_QUIT, _HINT = ("quit", "exit"), ("hint", "h", "?", "details")


class Terminal:
    """With `grades`, each discard is graded as soon as it is made."""

    def __init__(self, host: Host, print_table: Callable[..., None], grades: bool = False) -> None:
        self._host, self._print_table, self._grades = host, print_table, grades

    def run(self, setup: Setup) -> None:
        """Every move is saved as it is made, so leaving has nothing more to do."""
        try:
            sitting: Sitting | None = self._sit_down(setup)
            print(fit_to_terminal(_HELP))
            while sitting:
                self._play(sitting)
                sitting = self._after(sitting)
        except (EOFError, KeyboardInterrupt):
            print("\nSaved. The same command goes on from here.")

    def _sit_down(self, setup: Setup) -> Sitting:
        host, last = self._host, self._host.current()
        for notice in host.notices:
            print(notice)
        if not last or (last.over and not last.match_goes_on):
            return host.new_game(setup)
        left = f"{'match' if last.over else 'game'} against {last.saved.shown_name}"
        if not last.setup.agrees_with(setup):
            print(f"Your {left} is on other terms. You can resume it from History, in a browser.")
            return host.new_game(setup)
        print(f"Going on with your {left}.")
        return host.begin(last.following()) if last.over else host.resume(last)

    def _play(self, sitting: Sitting) -> None:
        print(f"\nThe hash of this game's seed: {sitting.record().seal}")
        deals = [at for at, event in enumerate(sitting.events) if event["kind"] == "deal"]
        told = deals[-1] if len(deals) > 1 else 0
        while True:
            for event in sitting.events[told:]:
                print(_announce(event, sitting.saved.shown_name))
            if sitting.over:
                return
            told, view = len(sitting.events), sitting.game.view(PERSON)
            print(f"\n{render_text(view)}")
            self._take_turn(sitting)
            if self._grades and view.phase == "discard":
                _print_grade(sitting)
            print()

    def _take_turn(self, sitting: Sitting) -> None:
        game, view = sitting.game, sitting.game.view(PERSON)
        prompt = {
            "discard": "Discard two",
            "peg": f"Play one of {' '.join(view.legal)}",
            "show": f"Count {' '.join(game.showing)} with {view.starter}",
        }[game.phase]
        while True:
            typed = _ask(prompt)
            try:
                if typed.lower() in _HINT:
                    self._hint(sitting, details=typed.lower() == "details")
                elif typed.lower() == "grade":
                    _print_grade(sitting)
                elif typed.lower() in ("", "help"):
                    print(fit_to_terminal(_HELP))
                else:
                    return self._host.move(sitting, typed)
            except (Stale, BotFailed):
                raise
            except InputError as refusal:
                print(refusal)

    def _hint(self, sitting: Sitting, details: bool) -> None:
        if sitting.game.phase == "show":
            raise IllegalMove("There are no hints in the count.")
        found = explained_hint(sitting.game.view(PERSON))
        self._host.history.note_hint(sitting)
        print(fit_to_terminal(hint_line(found)))
        if details:
            self._print_table(*hint_table(found["options"]))

    def _after(self, sitting: Sitting) -> Sitting | None:
        record, host = sitting.record(), self._host
        path = host.history.path.parent / "records" / f"game-{sitting.number}.txt"
        write_whole(path, write_record(record))
        print(f"\nThe seed was {record.seed}, with the salt {record.salt}. The record: {path}")
        result = Practice(host.history).grade(sitting)
        print(fit_to_terminal(accuracy_line(result, 0)))
        if goal := sitting.setup.match_to:
            mine, theirs = sitting.match_points()
            print(f"The match to {goal}: you {mine}, {sitting.saved.shown_name} {theirs}.")
            if max(mine, theirs) >= goal:
                print(f"You {'win' if mine > theirs else 'lose'} the match.")
        while True:
            typed = _ask("[n]ext game, [r]eview, [o]ther seat with the same cards, or [q]uit")
            match typed.lower()[:1]:
                case "n":
                    return host.begin(sitting.following())
                case "o":
                    return host.begin(sitting.from_other_seat())
                case "r":
                    print(fit_to_terminal(*review_lines(result)))
                case "q":
                    return None


def _print_grade(sitting: Sitting) -> None:
    choice = sitting.last_choice
    lines = verdict_lines(verdict(*choice)) if choice else ["You have made no choice yet."]
    print(fit_to_terminal(*lines))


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
        made = f" {reason}, with {' '.join(event['lit'])}." * bool(reason)
        return f"{who}: {cards}, count {event['count']}.{made}"
    return f"{who}: {reason}."
