"""A whole bot: crib eval "cmd:python bot.py" greedy"""

import json
import sys
from itertools import combinations


def pips(card):
    return min("A23456789TJQK".index(card[0]) + 1, 10)


def worth(cards):
    """Fifteens and pairs."""
    groups = [group for size in (2, 3, 4) for group in combinations(cards, size)]
    fifteens = sum(sum(map(pips, group)) == 15 for group in groups)
    return fifteens + sum(a[0] == b[0] for a, b in combinations(cards, 2))


def pegs(card, view):
    pairs = bool(view["pile"]) and view["pile"][-1][0] == card[0]
    return pairs + (view["count"] + pips(card) in (15, 31))


for line in sys.stdin:
    view = json.loads(line)
    if view["phase"] == "discard":
        keep = max(combinations(view["hand"], 4), key=worth)
        reply = {"discard": [card for card in view["hand"] if card not in keep]}
    else:
        reply = {"play": max(view["legal"], key=lambda card: pegs(card, view))}
    print(json.dumps(reply), flush=True)
