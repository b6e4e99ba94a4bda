"""A slow second implementation of the game, which shares no code with the first."""

from collections import Counter, defaultdict
from itertools import combinations
from math import prod

ORDER = "A23456789TJQK"
DECK = [rank + suit for rank in ORDER for suit in "CDHS"]


def pips(card):
    return min(ORDER.index(card[0]) + 1, 10)


def show(four, starter, crib):
    five = [*four, starter]
    groups = [group for n in (2, 3, 4, 5) for group in combinations(five, n)]
    points = 2 * sum(sum(map(pips, group)) == 15 for group in groups)
    copies = Counter(card[0] for card in five)
    points += sum(n * (n - 1) for n in copies.values())
    for stretch in "".join(rank if rank in copies else " " for rank in ORDER).split():
        if len(stretch) >= 3:
            points += len(stretch) * prod(copies[rank] for rank in stretch)
    if len({card[1] for card in four}) == 1:
        points += 5 if starter[1] == four[0][1] else 0 if crib else 4
    return points + ("J" + starter[1] in four)


def peg(pile):
    ranks = [card[0] for card in pile]
    points = 2 if sum(map(pips, pile)) in (15, 31) else 0
    for n, worth in ((4, 12), (3, 6), (2, 2)):
        if ranks[-n:] == [ranks[-1]] * n:
            return points + worth
    for n in range(len(ranks), 2, -1):
        if "".join(sorted(ranks[-n:], key=ORDER.index)) in ORDER:
            return points + n
    return points


class Won(Exception):
    pass


class PlainGame:
    """`turns` yields (seat, legal cards), and is sent the cards chosen."""

    def __init__(self, deals, dealer, scores, target, stinkhole):
        self.scores, self.target, self.stinkhole = list(scores), target, stinkhole
        self.turns = self._play(deals, dealer)

    def _score(self, seat, points, bonus=False):
        if not (bonus and self.stinkhole and self.scores[seat] == self.target - 1):
            self.scores[seat] = min(self.scores[seat] + points, self.target)
        if self.scores[seat] == self.target:
            raise Won

    def _play(self, deals, dealer):
        try:
            for cards in deals:
                yield from self._deal(cards, dealer)
                dealer = 1 - dealer
        except Won:
            yield None, []

    def _deal(self, cards, dealer):
        pone, starter, crib = 1 - dealer, cards[12], []
        kept = {pone: cards[:6], dealer: cards[6:12]}
        for seat in (pone, dealer):
            crib += yield seat, kept[seat]
            kept[seat] = [card for card in kept[seat] if card not in crib]
        if starter[0] == "J":
            self._score(dealer, 2, bonus=True)

        yield from self._peg(kept, pone)
        self._score(pone, show(kept[pone], starter, False))
        self._score(dealer, show(kept[dealer], starter, False))
        self._score(dealer, show(crib, starter, True))

    def _peg(self, kept, seat):
        held = [list(kept[0]), list(kept[1])]
        while held[0] or held[1]:
            pile, passes = [], 0
            while passes < 2:
                count = sum(map(pips, pile))
                if legal := [card for card in held[seat] if count + pips(card) <= 31]:
                    pile += yield seat, legal
                    held[seat].remove(pile[-1])
                    self._score(seat, peg(pile))
                    last, passes = seat, 0
                else:
                    passes += 1
                seat = 1 - seat
            self._score(last, int(count < 31), bonus=True)
            seat = 1 - last


def pegging_turns(hands, dealer, scores):
    """The turns of the pegging game. Its points are added to the list `scores`."""
    game = PlainGame([], dealer, scores, 121, False)
    game.scores = scores
    return game._peg(hands, 1 - dealer)


def plain_response(ranks, responder, policy):
    """What a best response wins against `policy(legal)`, a share for each rank, by recursion."""

    def value(deals, played):
        """`deals` has the chance of each pair of hands that the responder cannot tell apart."""
        total, options = 0, defaultdict(dict)
        for hands, chance in deals.items():
            turns = pegging_turns(hands, 1, scores := [0, 0])
            try:
                seat, legal = next(turns)
                for rank in played:
                    seat, legal = turns.send([rank])
            except StopIteration:
                total += chance * (scores[responder] - scores[1 - responder])
                continue
            for rank in (legal := frozenset(legal)):  # The legal cards show a new count.
                seen, share = (legal, 1) if seat == responder else (rank, policy(legal)[rank])
                options[seen].setdefault(rank, {})[hands] = chance * share
        for choices in options.values():
            total += max(value(rest, played + rank) for rank, rest in choices.items())
        return total

    deck, ways = "".join(rank * 4 for rank in ranks), Counter()
    for pone in combinations(range(len(deck)), 4):
        rest = [card for place, card in enumerate(deck) if place not in pone]
        ways.update((tuple(deck[place] for place in pone), hand) for hand in combinations(rest, 4))
    total = ways.total()
    return sum(
        value({hands: n / total for hands, n in ways.items() if hands[responder] == own}, "")
        for own in {hands[responder] for hands in ways}
    )
