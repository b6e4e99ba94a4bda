"""Whole commands: how fast light ones start, and what ten times the work costs."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

WORK = {
    "a match": ("eval heuristic greedy --workers 1 --games {}", 100_000),
    "a PPO run": ("train smoke steps={}", 32_768),
    "a value run": (
        "train selfplay round_steps=4096 evaluation_games=4 value.search=false steps={}",
        12_288,
    ),
}


def cost(words: str) -> tuple[float, float]:
    """Seconds, and the most megabytes in use."""
    with TemporaryDirectory() as folder:
        began, quiet = time.perf_counter(), subprocess.DEVNULL
        command = [sys.executable, "-m", "crib_agents", *words.split()]
        process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"crib {words} failed.")
        return time.perf_counter() - began, usage.ru_maxrss / (
            2**20 if sys.platform == "darwin" else 1024
        )


def main() -> None:
    for words in ("--help", "score 555J --starter 5"):
        print(f"crib {words}: {min(cost(words)[0] for _ in range(3)):.2f} s")
    for name, (words, size) in WORK.items():
        start = min(cost(words.format(4))[0] for _ in range(2))  # The first may compile.
        (short, small), (long, large) = cost(words.format(size)), cost(words.format(10 * size))
        print(
            f"{name}, ten times as long: {(long - start) / (short - start):.1f}× the time after "
            f"starting, and {large / small:.2f}× the memory ({small:.0f} MB to {large:.0f} MB)",
            flush=True,
        )


if __name__ == "__main__":
    main()
