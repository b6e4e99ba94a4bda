"""The pegging game for OpenSpiel. Importing this file registers it as "crib_env_pegging".

Player 0 is pone and player 1 the dealer. Chance deals each a whole hand at once, and then the
actions are our own: 15 to 27 play a rank.
"""

from bisect import bisect
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, combinations_with_replacement
from math import comb, prod
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from crib_env.cards import RANKS, SUITS, card_set, parse_ranks, pips_of
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import ACTIONS, GAME, NONE, OVER, PLAY_RANK, Array
from crib_env.engine.views import their_go
from crib_env.errors import IllegalMove, InputError, whole_number
from crib_env.moves import why_illegal
from crib_env.observations.masks import action_masks
from crib_env.observations.version_1 import CARDS
from crib_env.rewards import first_illegal
from crib_env.rules import Rules
from crib_env.view import View, Views, pack_views

try:
    import pyspiel
    from open_spiel.python.policy import Policy
except ImportError as error:
    raise ImportError(
        'This needs open-spiel: run pip install ".[openspiel]" in the crib-env folder.'
    ) from error

__all__ = ["PeggingGame", "PeggingState", "PlayerPolicy"]

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_MOST_POINTS = 4 * 15  # No card pegs more than a double pair royal, fifteen and the go.
_ONLY_GAME = np.zeros(1, np.int64)

_GAME_TYPE = pyspiel.GameType(
    short_name="crib_env_pegging",
    long_name="Cribbage pegging (crib-env)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"ranks": "all"},
)


class PeggingGame(pyspiel.Game):  # type: ignore[misc]
    """The pegging game, as an OpenSpiel game.

    `hands` has the ranks of every hand, such as "455T". A chance outcome is a place in it.
    """

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        self.ranks = parse_ranks((params or {}).get("ranks", "all"))
        self.hands = ["".join(hand) for hand in combinations_with_replacement(self.ranks, 4)]
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(self.hands),
            num_players=2,
            min_utility=-_MOST_POINTS,
            max_utility=_MOST_POINTS,
            utility_sum=0,
            max_game_length=8,
        )
        # OpenSpiel saves a game as text, and would read "456" back as a number.
        ranks = " ".join(self.ranks) if self.ranks.isdigit() else self.ranks
        super().__init__(_GAME_TYPE, info, {"ranks": ranks})

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the game by its ranks. OpenSpiel's own way would lose `ranks` and `hands`."""
        return type(self), ({"ranks": self.ranks},)

    def new_initial_state(self) -> "PeggingState":
        return PeggingState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 2

    def make_py_observer(
        self, iig_obs_type: Any = None, params: Any = None
    ) -> "_ViewObserver | _PartObserver":
        if isinstance(iig_obs_type, dict):  # OpenSpiel's default observer is asked for so.
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError(f"An observer of this game has no parameters, not {params!r}.")
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if iig_obs_type is None or (iig_obs_type.public_info and iig_obs_type.private_info == own):
            return _ViewObserver()
        return _PartObserver(iig_obs_type)

    def state_from_view(self, view: View, uniform: Callable[[], float]) -> "PeggingState":
        """Return a state in which one player sees `view`, with the other's hand drawn anew.

        Each hand that agrees with the cards played and the gos is as likely as it is to be dealt.
        `uniform` gives a random number from 0 to 1.
        """
        own = "".join(card[0] for card in view.kept)
        shown = "".join(card[0] for mine, card in view.history if not mine)
        if strange := set(own + shown) - set(self.ranks):
            raise InputError(f"This game has the ranks {self.ranks}, and no {min(strange)}.")
        room = 31 - view.count if view.phase == "peg" and not view.legal else None
        go = int(their_go(pack_views([view])[0]))
        hands, ways = _hidden_hands(self.ranks, own, shown, go, room)
        other = hands[min(bisect(ways, uniform() * ways[-1]), len(hands) - 1)]
        state = self.new_initial_state()
        for hand in (other, own) if view.dealer else (own, other):
            state.apply_action(self.hands.index("".join(sorted(hand, key=self.ranks.index))))
        for _, card in view.history:
            state.apply_action(PLAY_RANK + RANKS.index(card[0]))
        return state


class _Position(NamedTuple):
    """A position of the game. It never changes, so the clones of a state share it."""

    row: bytes = b""  # GAME[1], once both hands are dealt.
    player: int = _CHANCE
    actions: tuple[int, ...] = ()
    payoff: int = 0  # Pone's, at the end.

    def __deepcopy__(self, memo: object) -> Self:
        return self


class PeggingState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: PeggingGame) -> None:
        super().__init__(game)
        self._position = _Position()

    def view(self, player: int) -> View:
        """Return all that `player` may know."""
        if not self._position.row:
            raise InputError("There is no view until chance has dealt both hands.")
        return _views(self._position.row, whole_number("player", player, 0, 1))[0]

    def resample_from_infostate(
        self, player_id: int, probability_sampler: Callable[[], float]
    ) -> "PeggingState":
        """Return a state that `player_id` cannot tell from this one. IS-MCTS searches in those."""
        game: PeggingGame = self.get_game()
        return game.state_from_view(self.view(player_id), probability_sampler)

    def current_player(self) -> int:
        return self._position.player

    def is_terminal(self) -> bool:
        return self._position.player == _TERMINAL

    def returns(self) -> list[float]:
        return [float(self._position.payoff), float(-self._position.payoff)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        game, taken = self.get_game(), "".join(self._dealt())
        deals = comb(len(SUITS) * len(game.ranks) - len(taken), 4)
        ways = (_ways_to_hold(hand, taken) for hand in game.hands)
        return [(outcome, n / deals) for outcome, n in enumerate(ways) if n]

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._position.actions)

    def _apply_action(self, action: int) -> None:
        if self._position.row:
            self._position = _after(self._position.row, action)
            return
        game, dealt = self.get_game(), self._dealt()
        if not (
            0 <= action < len(game.hands) and _ways_to_hold(game.hands[action], "".join(dealt))
        ):
            raise IllegalMove(f"Chance cannot deal hand {action} here: see chance_outcomes().")
        if dealt:
            self._position = _opening(game.ranks, dealt[0], game.hands[action])

    def _action_to_string(self, player: int, action: int) -> str:
        if player == _CHANCE:
            return f"deal {self.get_game().hands[action]}"
        return f"play {RANKS[action - PLAY_RANK]}" if action >= PLAY_RANK else f"unused {action}"

    def _dealt(self) -> list[str]:
        return [self.get_game().hands[outcome] for outcome in self.history()[:2]]

    def __str__(self) -> str:
        """Return the hands, and then the cards played. It is for no player's eyes."""
        return " ".join([*self._dealt(), *(RANKS[each - PLAY_RANK] for each in self.history()[2:])])


class _ViewObserver:
    """An observer of a view, which has perfect recall, and so is the information state too.

    The tensor is the `cards` observation, float32[314]. Both are blank until the hands are dealt.
    """

    def __init__(self) -> None:
        self.tensor = np.zeros(CARDS.size, np.float32)
        self.dict = {"cards": self.tensor}

    def set_from(self, state: PeggingState, player: int) -> None:
        row = state._position.row
        self.tensor[:] = CARDS.observe(_views(row, player).rows)[0][0] if row else 0

    def string_from(self, state: PeggingState, player: int) -> str:
        row = state._position.row
        return _info_state(row, player) if row else ""


class _PartObserver:
    """Any other observer that OpenSpiel may ask for: some of the hands, and the play or not.

    `hands` is float32[2, 13], each player's cards as dealt, by rank. `played` is float32[8, 13],
    the ranks in the order played, and `played_by` is float32[8, 2].
    """

    def __init__(self, wanted: Any) -> None:
        self._public, self._private = wanted.public_info, wanted.private_info
        shapes = {"hands": (2, len(RANKS)), "played": (8, len(RANKS)), "played_by": (8, 2)}
        ends = list(accumulate(map(prod, shapes.values())))
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: PeggingState, player: int) -> None:
        hands, plays = self._seen(state, player)
        self.tensor.fill(0)
        for seat, hand in hands:
            self.dict["hands"][seat] = [hand.count(rank) for rank in RANKS]
        for place, (seat, rank) in enumerate(plays):
            self.dict["played"][place, RANKS.index(rank)] = self.dict["played_by"][place, seat] = 1

    def string_from(self, state: PeggingState, player: int) -> str:
        hands, plays = self._seen(state, player)
        dealt = [f"{seat} is dealt {hand}" for seat, hand in hands]
        return "; ".join([*dealt, *(f"{seat} plays {rank}" for seat, rank in plays)])

    def _seen(self, state: PeggingState, player: int) -> tuple[list[tuple[int, str]], ...]:
        """Return the hands and the plays that this observer is shown, each with its player."""
        kinds = pyspiel.PrivateInfoType
        seats = {kinds.NONE: (), kinds.SINGLE_PLAYER: (player,), kinds.ALL_PLAYERS: (0, 1)}
        hands = [each for each in enumerate(state._dealt()) if each[0] in seats[self._private]]
        history = state.view(1).history if self._public and state._position.row else ()
        return hands, [(int(by_dealer), card[0]) for by_dealer, card in history]


class _GivesProbabilities(Protocol):
    def probabilities(self, views: Views, /) -> Array: ...


class PlayerPolicy(Policy):  # type: ignore[misc]
    """An OpenSpiel policy from any `player` whose `probabilities(views)` gives float[n, 28].

    The player is asked once for each information state.
    """

    def __init__(self, game: PeggingGame, player: _GivesProbabilities) -> None:
        super().__init__(game, [0, 1])
        self._player = player
        self._answers: dict[str, dict[int, float]] = {}

    def action_probabilities(
        self, state: PeggingState, player_id: int | None = None
    ) -> dict[int, float]:
        row, seat, actions, _ = state._position
        if not actions or player_id not in (None, seat):
            return {}
        if (known := _info_state(row, seat)) not in self._answers:
            [probabilities] = self._player.probabilities(_views(row, seat))
            self._answers[known] = {action: float(probabilities[action]) for action in actions}
        return dict(self._answers[known])


def _ways_to_hold(hand: str, taken: str) -> int:
    return prod(comb(len(SUITS) - taken.count(rank), hand.count(rank)) for rank in set(hand))


@lru_cache(1 << 12)
def _hidden_hands(
    ranks: str, own: str, shown: str, go: int, room: int | None
) -> tuple[list[str], list[int]]:
    """Return the hands that the other player may have, and the running sum of their ways.

    It has played `shown`, and had no card to play at the count `go`. If it is to move, it has a
    card of at most `room` pips.
    """
    pips = {rank: pips_of(rank + SUITS[0]) for rank in ranks}
    possible = [rank for rank in ranks if go + pips[rank] > 31]
    ways = {
        (hand := shown + "".join(held)): _ways_to_hold(hand, own)
        for held in combinations_with_replacement(possible, 4 - len(shown))
        if room is None or any(pips[rank] <= room for rank in held)
    }
    hands = [hand for hand in ways if ways[hand]]
    return hands, list(accumulate(ways[hand] for hand in hands))


def _batch(row: bytes) -> Batch:
    return Batch.of(np.frombuffer(bytearray(row), GAME))


def _views(row: bytes, player: int) -> Views:
    return Views(_batch(row).views(_ONLY_GAME, player))


def _position_of(batch: Batch) -> _Position:
    games = batch.games
    if games["phase"].item() == OVER:
        pone, dealer = games["scores"][0].tolist()
        return _Position(games.tobytes(), _TERMINAL, (), pone - dealer)
    actions = action_masks(batch.views(_ONLY_GAME))[0].nonzero()[0]
    return _Position(games.tobytes(), games["turn"].item(), tuple(actions.tolist()))


def _opening(ranks: str, *hands: str) -> _Position:
    batch = Batch(1, Rules(), ranks=ranks)
    batch.start(_ONLY_GAME, stream_keys(0, "search"), _ONLY_GAME, Opening(dealer=1))
    batch.stack_fours(0, *(card_set(map(str.__add__, hand, SUITS)) for hand in hands))
    return _position_of(batch)


# OpenSpiel's algorithms walk a tree again and again. The tree of four ranks fits in these caches.


@lru_cache(1 << 18)
def _after(row: bytes, action: int) -> _Position:
    batch = _batch(row)
    if first_illegal(batch.games, _ONLY_GAME, moves := np.array([action])) != NONE:
        raise IllegalMove(why_illegal(Views(batch.views(_ONLY_GAME))[0], action))
    batch.move(_ONLY_GAME, moves)
    return _position_of(batch)


@lru_cache(1 << 18)
def _info_state(row: bytes, player: int) -> str:
    return _views(row, player)[0].info_state()


pyspiel.register_game(_GAME_TYPE, PeggingGame)
