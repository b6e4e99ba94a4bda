"""The same as `crib train`."""

import sys

from crib_agents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
