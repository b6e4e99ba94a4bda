"""Players: baselines, models and outside bots. None of them needs torch."""

MOVE_TIME = 30.0  # Seconds for a `cmd:` bot. Here, since commands need it before they load numba.
