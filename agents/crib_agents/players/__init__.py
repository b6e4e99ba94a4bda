"""Players: baselines, models and outside bots. None of them needs torch."""
