"""A player sees its own view and nothing else."""

import random
from dataclasses import replace

import numpy as np
import pytest

import crib_env
from crib_env import Game, Observation
from crib_env.errors import InputError
from helpers import DEALER, PONE, pegging_game, play, positions
from plain import DECK, pips


def twin_deals(chance, seat):
    """Two deals that differ only in what `seat` cannot see while the opponent plays two cards.

    The opponent keeps and plays its two lowest cards, and throws its two highest.
    """
    shown, rest = chance.sample(DECK[:8], 2), chance.sample(DECK[8:], 15)
    own, starter = rest[:6], rest[6]
    for hidden in (rest[7:11], rest[11:15]):
        yield [*own, *shown, *hidden, starter] if seat == PONE else [*shown, *hidden, *own, starter]


@pytest.mark.parametrize("reward", ["win", "points", "skill"])
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
@pytest.mark.parametrize("seat", [PONE, DEALER])
def test_hidden_cards_change_nothing_that_an_agent_gets(seat, mode, reward):
    chance, agent = random.Random(seat), f"player_{seat}"
    for _ in range(5):
        seen, states = [], []
        for stack in twin_deals(chance, seat):
            env = crib_env.env(observation="features", reward=reward, render_mode=mode)
            env.reset(seed=0, options={"dealer": DEALER, "stack": [stack]})
            seen.append([])
            for move in range(6):
                picture = env.render() if env.agent_selection == agent else None
                seen[-1].append((env.observe(agent), env.rewards[agent], env.infos[agent], picture))
                seen[-1].append(vars(env.view(agent)))
                env.step(14 if move < 2 else env.last()[0]["action_mask"].argmax())
            states.append(env.state())
        np.testing.assert_equal(*seen)
        assert not np.array_equal(*states)


def all_that_is_handed_out(stack, seat, episode):
    """Every byte that `seat`'s own functions and `views()` get, seeds and ids included."""
    handed = []

    def note(*batches):
        for views in batches:
            if views.is_dealer[0] == (seat == DEALER):
                handed.append((views.rows.tobytes(), bytes(views.rows.base)))
        return np.zeros(1)

    observation = Observation("noted", 1, lambda views: note(views)[:, None])
    env = crib_env.vector_env(1, observation=observation, reward=note, episode=episode)
    now = env.reset(seed=0, options={"dealer": DEALER, "stack": [stack]})
    for move in range(2 if episode == "discard" else 6):
        note(env.views())
        now = env.step([14] if move < 2 else now.action_mask.argmax(axis=1))
    return handed


@pytest.mark.parametrize("episode", ["game", "discard"])
@pytest.mark.parametrize("seat", [PONE, DEALER])
def test_hidden_cards_change_no_byte_that_an_own_function_gets(seat, episode):
    chance = random.Random(seat)
    for _ in range(10):
        one, other = (
            all_that_is_handed_out(stack, seat, episode) for stack in twin_deals(chance, seat)
        )
        if episode == "discard":  # The show ends it, and its points are for all to see.
            one, other = one[:3], other[:3]
        assert len(one) >= 3
        assert one == other


def test_an_episode_id_lasts_one_episode_of_one_seat_and_owes_nothing_to_the_cards():
    env, ids = crib_env.vector_env(64, episode="deal", reward="points"), []
    now, episodes = env.reset(seed=0), np.zeros(64, int)
    for _ in range(30):
        ids += zip(env.views().episode_ids, range(64), episodes, now.seat, strict=True)
        now = env.step(now.action_mask.argmax(axis=1))
        episodes = episodes + now.done
    assert len({row[0] for row in ids}) == len({row[1:] for row in ids}) == len(set(ids)) == 384
    same_cards = [Game(0, dealer=dealer).view(1 - dealer) for dealer in (0, 1)]
    assert same_cards[0] == same_cards[1]
    assert (same_cards[0].episode_id ^ same_cards[1].episode_id).bit_count() > 10


@pytest.mark.parametrize("seat", [PONE, DEALER])
def test_hidden_cards_change_no_view_and_no_event(seat):
    chance = random.Random(seat)
    for _ in range(30):
        one, other = (Game(0, dealer=DEALER, stack=[cards]) for cards in twin_deals(chance, seat))
        for move in range(6):
            for game in (one, other):
                game.step(14 if move < 2 else game.legal_actions()[0])
            assert vars(one.view(seat)) == vars(other.view(seat))
            assert one.events == other.events
            assert one.view(1 - seat) != other.view(1 - seat)


def test_the_starter_is_hidden_until_both_have_discarded():
    games = [Game(0, dealer=DEALER, stack=[[*DECK[:12], starter]]) for starter in ("JH", "KS")]
    for game in games:
        game.step(0)
    assert all(vars(games[0].view(seat)) == vars(games[1].view(seat)) for seat in (0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_a_game_from_a_view_shows_that_view_and_can_be_played_on(seed):
    for game in positions(seed):
        for view in (game.view(0), game.view(1)):
            guess = Game.from_view(view, seed=seed)
            assert guess.view(0) == view
            guess.step(guess.legal_actions()[0])


def test_a_game_from_a_view_draws_anew_and_keeps_to_the_go():
    game = play(pegging_game("TC 5C 2D 3D", "TD 7H KS 7S"), "TC TD 5C")
    hands = [Game.from_view(game.view(PONE), seed=seed).view(1).hand for seed in range(300)]
    cards = {card for hand in hands for card in hand}
    assert cards == {card for card in DECK if pips(card) > 6} - {"TC", "TD"}


@pytest.mark.parametrize(
    "change", [{"count": 40}, {"hand": ("AC",) * 4}, {"starter": None}, {"my_score": 121}]
)
def test_an_impossible_view_is_refused(change):
    view = pegging_game("AC 2C 3C 4C", "5D 6D 7D 8D").view(PONE)
    with pytest.raises(InputError):
        Game.from_view(replace(view, **change))
