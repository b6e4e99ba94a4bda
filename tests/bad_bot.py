"""A bot that goes wrong after some good replies: bad_bot.py HOW REPLIES"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

how, good = sys.argv[1], int(sys.argv[2])
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], stdout=sys.stderr)
with Path("pids").open("a") as file:
    print(os.getpid(), child.pid, file=file)

for number, line in enumerate(sys.stdin):
    view = json.loads(line)
    reply = json.dumps({"discard": view["hand"][:2], "play": view["legal"][0]})
    if number >= good:
        print("noise " * 50_000, "my last words", sep="\n", file=sys.stderr, flush=True)
        if how == "crash":
            sys.exit(3)
        if how == "hang":
            time.sleep(60)
        while how == "flood":
            print("x" * 9999, end="")
        absent = next(
            card for card in ("AC", "AD", "AH", "AS", "2C", "2D", "2H") if card not in line
        )
        reply = {
            "junk": "hello",
            "illegal": json.dumps({"discard": [absent, view["hand"][0]], "play": absent}),
            "null": json.dumps({"discard": None, "play": None}),
            "repeat": "\n".join([reply] * 9999),
        }[how]
    print(reply, flush=True)
