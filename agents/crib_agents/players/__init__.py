"""Players: baselines, models and outside bots. None of them needs torch."""

# In seconds. They are here since commands need them before they load numba.
MOVE_TIME = 30.0  # For one reply of a `cmd:` bot.
TIME_LIMIT = 1_800.0  # For asking a player for its whole strategy.
