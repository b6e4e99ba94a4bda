import numpy as np
import pytest

import crib_env
from crib_agents import InputError
from crib_env import Rules, SeatBuffer
from helpers import random_actions

GAMES, STEPS, GAMMA = 3, 90, 0.9


def plain_moves(steps, trace):
    """By (step, game): the reward, the seat's next step or None, and the return, going forwards."""
    found = {}
    for at in reversed(range(len(steps))):
        for game in range(GAMES):
            seat, reward = steps[at][0].seat[game], 0
            for later in range(at, len(steps)):
                before, _, after, values = steps[later]
                if later > at and before.seat[game] == seat:
                    ahead = found.get((later, game), (0, 0, None))[2]
                    if trace is not None:
                        ahead = values[game] + trace * (
                            0 if ahead is None else ahead - values[game]
                        )
                    if ahead is not None:
                        found[at, game] = reward, later, reward + GAMMA * ahead
                    break
                reward += after.rewards[game, seat]
                if after.done[game]:
                    found[at, game] = reward, None, reward
                    break
    return found


@pytest.mark.parametrize(("trace", "takes"), [(None, 1), (None, 9), (0.7, 1), (0, 9)])
def test_each_move_is_linked_to_its_own_seats_next_and_is_given_once(trace, takes):
    env, rng = (
        crib_env.vector_env(GAMES, rules=Rules(31), reward="points"),
        np.random.default_rng(0),
    )
    buffer, now, steps, given = SeatBuffer(GAMMA, trace or 0), env.reset(seed=0), [], []
    for at in range(STEPS):
        actions, values = random_actions(now.action_mask, rng), rng.normal(size=GAMES)
        before, now = now, env.step(actions)
        steps.append((before, actions, now, values))
        places = [(at, game) for game in range(GAMES)]
        buffer.add(before, actions, now, None if trace is None else values, place=places)
        if (at + 1) % (STEPS // takes) == 0:
            given.append(buffer.take())
    expected = plain_moves(steps, trace)
    assert len(expected) > 100
    for moves in given:
        for row, (at, game) in enumerate(moves.extras["place"]):
            reward, later, worth = expected.pop((at, game))
            before, actions, _, values = steps[at]
            assert (moves.action[row], moves.seat[row]) == (actions[game], before.seat[game])
            assert (moves.reward[row], moves.done[row]) == (reward, later is None)
            assert moves.returns[row] == pytest.approx(worth, abs=1e-4)
            baseline = 0 if trace is None else values[game]
            assert moves.advantage[row] == pytest.approx(worth - baseline, abs=1e-4)
            following = 0 if later is None else steps[later][0].observation[game]
            assert (moves.next_observation[row] == following).all()
    assert not expected


def test_mistakes_in_using_the_buffer_are_named():
    env, reusing, buffer = crib_env.vector_env(2), crib_env.vector_env(2, copy=False), SeatBuffer()
    with pytest.raises(InputError, match="empty"):
        buffer.take()
    reusing.reset(seed=0)
    with pytest.raises(InputError, match="written over"):
        buffer.add(reusing.step([0, 0]), [0, 0], reusing.step([0, 0]))
    step = env.reset(seed=0), [0, 0], env.step([0, 0])
    with pytest.raises(InputError, match="values must have one entry"):
        buffer.add(*step, np.zeros((2, 1)))
    buffer.add(*step)
    with pytest.raises(InputError, match="same games, values and extras"):
        buffer.add(*step, log_prob=[0, 0])
    with pytest.raises(InputError, match="gamma"):
        SeatBuffer(gamma=2)
