"""Whole commands: how fast light ones start, and what ten times the work costs."""

import argparse
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from manual import Row, Table, parse
from trained import Cost, cost_of

LIGHT = Table("results.md", "light-commands", ["Command", "Time"])
LONGER = Table("results.md", "scaling", ["Ten times as long", "Time, after starting", "Memory"])
WORK = {
    "A match": ("eval heuristic greedy --workers 1 --games {}", 100_000),
    "A PPO run": ("train smoke steps={}", 32_768),
    "A value run": (
        "train selfplay round_steps=4096 evaluation_games=4 value.search=false steps={}",
        12_288,
    ),
}


def cost(words: str) -> Cost:
    with TemporaryDirectory() as folder:
        return cost_of(words, cwd=folder)


def light() -> Iterator[Row]:
    for words in ("--help", "score 555J --starter 5"):
        yield [f"`crib {words}`", f"{min(cost(words).seconds for _ in range(3)):.1f} s"]


def longer() -> Iterator[Row]:
    for name, (words, size) in WORK.items():
        start = min(cost(words.format(4)).seconds for _ in range(2))  # The first may compile.
        short, long = cost(words.format(size)), cost(words.format(10 * size))
        slower = (long.seconds - start) / (short.seconds - start)
        yield [name, f"{slower:.1f}×", f"{long.megabytes / short.megabytes:.2f}×"]


def main() -> None:
    asked = parse(argparse.ArgumentParser(description=__doc__))
    LIGHT.publish(light(), asked.write)
    LONGER.publish(longer(), asked.write)


if __name__ == "__main__":
    main()
