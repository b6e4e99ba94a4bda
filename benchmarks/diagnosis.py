"""Whether `crib diagnose` is right about players whose faults are known."""

import argparse

from crib_agents import diagnose
from manual import Row, Table, parse

LOSSES = Table("results.md", "diagnosis", ["Player", "Loss", "In the discard", "In the play"])
PLAYERS = "discard:champion,play:greedy", "novice", "regular", "expert", "zero", "champion"


def row(name: str) -> Row:
    found = diagnose(name, seed=1)
    phases = (f"{100 * loss:.1f}" for loss in found.by_phase.values())
    return [f"`{name}`", f"{100 * found.loss:.1f} ± {100 * found.plus_minus:.1f}", *phases]


def main() -> None:
    asked = parse(argparse.ArgumentParser(description=__doc__))
    LOSSES.publish(map(row, PLAYERS), asked.write)


if __name__ == "__main__":
    main()
