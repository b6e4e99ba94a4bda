"""How strong a bot each trainer makes. Runs are kept, so the same command goes on."""

import argparse
from collections.abc import Iterator

from crib_agents import evaluate
from manual import Row, Table, parse, percent, wins
from trained import trained

TRAINERS = Table("results.md", "trainers", ["Words", "Trained against", "Wins"])
SELFPLAY = Table("results.md", "selfplay", ["Seed", "Wins", "Training", "The whole command"])
WORDS = (
    "quick",
    "algorithm=py:docs/examples/learner.py:DeepMonteCarlo",
    "quick observation=cards reward=win",
    "ppo-heuristic",
    "ppo-selfplay",
)
SEEDS, GAMES = (0, 1, 2), 20_000


def trainers() -> Iterator[Row]:
    for words in WORDS:
        result = trained(words).result
        met = ("itself" if name == "self" else f"`{name}`" for name in result["trained_against"])
        match = result["evaluation"]["heuristic"]
        rate = percent(match["win_rate"], match["intervals"]["win_rate"])
        yield [f"`{words}`", " and ".join(met), rate]


def selfplay() -> Iterator[Row]:
    for seed in SEEDS:
        run = trained(f"selfplay seed={seed}" if seed else "selfplay")
        match = evaluate(run.path, "heuristic", GAMES, 1, adjust=False)
        yield [
            str(seed),
            wins(match),
            f"{run.result['seconds']:.0f} s",
            f"{run.cost.seconds:.0f} s",
        ]


def main() -> None:
    asked = parse(argparse.ArgumentParser(description=__doc__))
    TRAINERS.publish(trainers(), asked.write)
    SELFPLAY.publish(selfplay(), asked.write)


if __name__ == "__main__":
    main()
