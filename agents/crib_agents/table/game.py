"""One game between a person, in seat 0, and a player."""

import secrets
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from crib_agents.coach.commentary import Commentary, Json
from crib_agents.coach.grades import is_choice
from crib_agents.players.base import Player
from crib_agents.players.loading import unversioned, versioned
from crib_agents.table.opponents import nickname_of
from crib_env.game import Game
from crib_env.record import Record, apply_move, sealed
from crib_env.rules import FULL_BOARD, Rules
from crib_env.view import View

PERSON, BOT = 0, 1
_USUAL_SCORING = "casual"

Scoring = Literal["games", "acc", "casual"] | None


class Setup(BaseModel):
    """What a person chooses. With a `match_to` of 0, the game stands alone.

    A match always has a scoring. A single game has one only if it is named.
    """

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    opponent: Annotated[str, Field(max_length=64)]
    target: Annotated[int, Field(ge=1, le=FULL_BOARD)] = FULL_BOARD
    stinkhole: bool = False
    muggins: bool = False
    match_to: Annotated[int, Field(ge=0, le=99)] = 0
    scoring: Scoring = None

    @model_validator(mode="before")
    @classmethod
    def _score_a_match(cls, terms: Any) -> Any:
        if isinstance(terms, dict) and terms.get("match_to") and terms.get("scoring") is None:
            return terms | {"scoring": _USUAL_SCORING}
        return terms

    def agrees_with(self, asked: "Setup") -> bool:
        """Tell whether these terms are those asked for. A default asks for nothing."""
        wanted = asked.model_dump(exclude_defaults=True)
        if asked.match_to and asked.scoring == _USUAL_SCORING:
            del wanted["scoring"]
        return wanted.items() <= self.model_dump().items()


class Saved(BaseModel):
    """All that is stored of a game. The rest follows by replaying it."""

    setup: Setup
    opponent_name: str
    version: str | None = None  # If the opponent has versions, such as `champion`, which one plays.
    scoring: Scoring = None  # Of the game's rules. The setup's is the one that a match adds up.
    seed: int = Field(default_factory=lambda: secrets.randbits(128))
    salt: str = Field(default_factory=lambda: secrets.token_hex(8))
    dealer: int | None = None  # None means that they cut.
    match_points: tuple[int, int] = (0, 0)  # Before this game.
    again: bool = False  # These cards have been seen from the other seat.
    next_dealer: int | None = None  # If so, who deals when the match goes on.
    match: int | None = None  # In a later game of a match, the number of its first.
    content: str | None = None  # A hash of the opponent's files, unless it is built in.
    moves: list[str] = []

    @classmethod
    def new(cls, setup: Setup, opponent_name: str) -> "Saved":
        return cls(setup=setup, opponent_name=opponent_name, scoring=setup.scoring)

    @property
    def opponent(self) -> str:
        """The key of the player that began it, whatever its name has come to mean."""
        return self.version or self.setup.opponent

    @property
    def lasting_name(self) -> str:
        return versioned(self.opponent_name, self.version) if self.version else self.opponent_name

    @property
    def shown_name(self) -> str:
        """The opponent's name, with its version once it is no longer the newest."""
        is_newest = unversioned(self.opponent) != self.opponent
        return self.opponent_name if is_newest else self.lasting_name


class TableGame:
    def __init__(self, number: int, saved: Saved) -> None:
        self.number, self.saved, self.setup = number, saved.model_copy(), saved.setup
        rules = Rules(self.setup.target, self.setup.stinkhole, saved.scoring)
        muggins = (PERSON,) if self.setup.muggins else ()
        self.game = Game(saved.seed, rules=rules, dealer=saved.dealer, muggins=muggins)
        self._blank = Record(
            names=("You", saved.lasting_name),
            rules=rules,
            dealer=self.game.dealer,
            cut=saved.dealer is None,
            muggins=muggins,
            seed=saved.seed,
            salt=saved.salt,
            seal=sealed(saved.salt, saved.seed),
        )
        self._commentary = Commentary(self.game, PERSON)
        self.saved.moves, self.events = [], self._commentary.events
        self.last_choice: tuple[View, str] | None = None  # The person's, as they saw it.
        self._bot_views: list[View] = []
        self._remembered_by: Player | None = None
        for move in saved.moves:
            self.move(move)

    @property
    def step(self) -> int:
        return len(self.saved.moves)

    @property
    def over(self) -> bool:
        return self.game.phase == "over"

    @property
    def bot_waits(self) -> bool:
        """Whether the bot has yet to make the game's first discard.

        It does so only once the person has chosen theirs, so the first cards never wait for it.
        """
        return self.step == 0 and self.game.turn == BOT

    @property
    def view(self) -> View:
        """What the person may know and do."""
        view = self.game.view(PERSON)
        return replace(view, legal=view.hand) if self.bot_waits else view

    @property
    def match_goes_on(self) -> bool:
        return max(self.match_points()) < self.setup.match_to

    @property
    def nickname(self) -> str:
        return nickname_of(self.saved.opponent, self.saved.shown_name)

    @property
    def can_be_left(self) -> bool:
        """Whether the next game may begin. One with the seats swapped holds up no match."""
        return self.over or self.saved.again

    def record(self) -> Record:
        """Return the game's record. It holds the seed, so the person gets it only at the end."""
        return replace(self._blank, moves=tuple(self.saved.moves))

    def move(self, move: str) -> None:
        """Make a move for the seat on turn, and keep it in plain form however it was typed."""
        game, seat = self.game, self.game.turn
        view, told = game.view(seat), len(self.events)
        phase, held = view.phase, view.hand
        apply_move(game, move)
        if seat == BOT:
            self._bot_views.append(view)
        if phase == "discard":
            move = " ".join(card for card in held if card not in game.view(seat).kept)
        elif phase == "peg":
            move = game.events[told].cards[0]
        self.saved.moves.append(move.strip())
        self._commentary.catch_up(move.strip() if seat == PERSON else "")
        if seat == PERSON and is_choice(view):
            self.last_choice = view, move

    def let_bot_move(self, bot: Player) -> None:
        if bot.has_memory and bot is not self._remembered_by:
            self._remind(bot)
        while not self.over and self.game.turn == BOT:
            view = self.game.view(BOT)
            self.move(" ".join(bot.discard(view)) if view.phase == "discard" else bot.play(view))

    def _remind(self, bot: Player) -> None:
        """Show a bot the game so far, which it has not seen if the table has been restarted."""
        bot.forget([self.game.view(BOT).episode_id])
        for view in self._bot_views:
            bot.act([view])
        self._remembered_by = bot

    def match_points(self) -> tuple[int, int]:
        points, game = list(self.saved.match_points), self.game
        if game.winner is not None and not self.saved.again:
            points[game.winner] += game.rules.match_points(min(game.scores), self.setup.scoring)
        return points[0], points[1]

    def following(self) -> Saved:
        """Return the match's next game, which the loser deals; or a new start on these terms."""
        fresh = Saved.new(self.setup, self.saved.opponent_name)
        if 0 < max(self.match_points()) < self.setup.match_to:
            fresh.match_points, fresh.version = self.match_points(), self.saved.version
            fresh.match = self.saved.match or self.number
            fresh.dealer = self.saved.next_dealer if self.saved.again else self._loser()
        return fresh

    def from_other_seat(self) -> Saved:
        """Return this game with the sides swapped, which counts for no match or statistics."""
        changes: Json = {"dealer": 1 - self._blank.dealer, "again": True, "moves": []}
        changes |= {"match_points": self.match_points(), "next_dealer": self.following().dealer}
        if self.setup.match_to:
            changes["match"] = self.saved.match or self.number
        return self.saved.model_copy(update=changes)

    def _loser(self) -> int:
        return PERSON if self.game.winner == BOT else BOT

    def for_person(self) -> Json:
        """Return all that the person may know. This is the only way from a game to a page."""
        return {
            "id": self.number,
            "step": self.step,
            "setup": self.setup.model_dump(),
            "opponent": self.saved.shown_name,
            "nickname": self.nickname,
            "skunks": self.game.skunks,
            "phase": self.game.phase,
            "legal": self.view.legal,
            "showing": self.game.showing,
            "events": self.events,
            "match_points": self.match_points(),
            "match_points_before": self.saved.match_points,
            "again": self.saved.again,
            "hash": self._blank.seal,
            "revealed": {"seed": str(self.saved.seed), "salt": self.saved.salt}
            if self.over
            else None,
        }
