"""One written deal, followed from the discards to the crib, with each written score checked."""

from dataclasses import replace

from crib_env.cards import pips_of
from crib_env.engine.play import go_points, in_stinkhole
from crib_env.errors import InputError
from crib_env.events import Event, bonus_text
from crib_env.order_of_play import (
    GO,
    UNKNOWN,
    ImpossiblePlay,
    Order,
    Said,
    Side,
    in_one_deck,
    possible_orders,
)
from crib_env.scoring import Item, Score, call_play, play_items
from crib_env.view import Play, View
from crib_env.written.board import Pegboard
from crib_env.written.calls import Call
from crib_env.written.card_lists import in_order
from crib_env.written.deals import Section
from crib_env.written.game import Assumption, DealCards, Finding, LineError, Turn, at_line
from crib_env.written.hands import read_hands
from crib_env.written.play import Word, read_play
from crib_env.written.scores import (
    CRIB,
    PONE_HAND,
    Count,
    count_cards,
    written_counts,
    written_pegging,
)
from crib_env.written.sides import Sides
from crib_env.written.words import who, whose

_MOST_PEGGED = 60  # By one seat in one deal, with room to spare.
_NO_HAND = 19  # What players call a hand that counts nothing.


class Deal:
    """Reading a deal refuses what is impossible. Its methods then peg it, in order."""

    def __init__(
        self, section: Section, sides: Sides, dealer: int, board: Pegboard, writes_gos: bool
    ) -> None:
        self._section, self._dealer, self._board = section, dealer, board
        words = read_play(section.all("play", "more play"), sides)
        self._cards = [word for word in words if word.word != GO]
        self._hands = read_hands(section, sides, dealer, ((), ()))
        if words and not self._hands.starter:
            raise LineError(words[0].line, 'the play needs the starter, like "starter: 4S".')
        self._orders = self._read_order(words, sides, writes_gos)
        self._laid = self._orders[0].history
        played = [[card for by, card in self._laid if by == seat] for seat in (0, 1)]
        self._hands = read_hands(section, sides, dealer, played)
        self._counts = written_counts(section, sides, dealer, board.terms.muggins)
        self._totals = written_pegging(section, sides, dealer)
        self._claims: list[int] = []
        self._first_move = len(board.moves)

    def _read_order(self, words: list[Word], sides: Sides, writes_gos: bool) -> list[Order]:
        """Return who played each card. The orders differ only in whose turn comes next."""
        hands, names = self._hands, sides.names
        seats = [Side(hands.kept[seat], who(names[seat]), whose(names[seat])) for seat in (0, 1)]
        play = []
        for word in words:
            with at_line(word.line):
                seat = sides.seat(word.side, self._dealer) if word.side else None
            play.append(Said(word.word, seat))
        try:
            orders = possible_orders(seats, 1 - self._dealer, play)
        except ImpossiblePlay as refusal:
            raise LineError(words[refusal.place].line, str(refusal)) from None
        with at_line(words[-1].line if words else self._section.line):
            orders = in_one_deck(orders, (*hands.crib, hands.starter or UNKNOWN))
        first = orders[0]
        # One who writes the gos has not left one out.
        for order in () if writes_gos else orders:
            for place, word in enumerate(self._cards):
                if order.seats[place] != first.seats[place]:
                    raise LineError(
                        word.line,
                        f"either side may have played card {place + 1}, the {word.word}. Write "
                        f'the gos, or the name before the card, like "{names[1]}: {word.word}".',
                    )
        return [order for order in orders if order.seats == first.seats]

    @property
    def played_out(self) -> bool:
        return len(self._laid) == 8

    @property
    def is_pegged(self) -> bool:
        """Whether the points of the play are known, from its cards or from both sides' totals."""
        return self.played_out or (not self._laid and len(self._totals) == 2)

    def known_cards(self) -> DealCards:
        hands, play = self._hands, tuple(card for _, card in self._laid)
        discards = tuple(map(in_order, hands.discards))
        cards = hands.kept, discards, hands.starter, play, tuple(self._claims)
        return DealCards(self._board.deal, self._section.line, self._dealer, *cards)

    def discard(self) -> None:
        board, hands, dealer = self._board, self._hands, self._dealer
        board.add(Event("deal", dealer, "deals"))
        cards = (*hands.kept[0], *hands.kept[1], *hands.crib, hands.starter or UNKNOWN)
        if any(len(card) == 1 and card != UNKNOWN for card in cards):
            board.assumptions.append(Assumption("no suits", board.deal))
        for seat in (1 - dealer, dealer):
            six = in_order((*hands.kept[seat], *hands.discards[seat]))
            if UNKNOWN in six:
                board.assumptions.append(Assumption("unknown cards", board.deal, seat))
            view = replace(self._view(seat, "discard"), hand=six, legal=six)
            self._move(seat, view, " ".join(hands.discards[seat]))
            board.add(Event("discard", seat, "discards"))
        if hands.starter:
            board.add(Event("starter", dealer, "turns the starter", (hands.starter,)))
            self._heels(hands.starter)

    def _heels(self, starter: str) -> None:
        board, dealer, points = self._board, self._dealer, 0
        if starter[0] == "J":
            points = 0 if in_stinkhole(board.terms.rules.stinkhole, board.need(dealer)) else 2
            board.add(Event("heels", dealer, bonus_text("two", "his heels", points), points=points))
        for entry in self._section.all("heels"):
            if entry.call:
                finding = Finding("heels", entry.line, board.deal, dealer, cards=(starter,))
                self._check(entry.call, _points_in(entry.call), {points}, points, finding)

    def play(self) -> None:
        board, pile, pegged = self._board, list[str](), [0, 0]
        for place, (seat, card) in enumerate(self._laid):
            if board.winner is not None:
                board.findings.append(Finding("over", self._cards[place].line, board.deal))
                return
            self._move(seat, self._play_view(seat, place, pile), card)
            playing_on = bool(pile) and self._laid[place - 1].seat == seat
            pile.append(card)
            items, count = play_items(pile), sum(map(pips_of, pile))
            points = sum(item.points for item in items)
            board.add(Event("play", seat, call_play(pile), (card,), points, items))
            other_is_stuck, closes = self._after(place, count)
            other_has_cards = sum(by != seat for by, _ in self._laid[:place]) < 4
            if other_is_stuck and other_has_cards and count < 31 and not playing_on:
                board.add(Event("go", 1 - seat, "go"))
            last = go_points(count, board.terms.rules.stinkhole, board.need(seat)) if closes else 0
            if closes and count < 31:
                text = bonus_text("one", "last" if place == 7 else "the go", last)
                board.add(Event("last", seat, text, points=last))
            self._check_card(place, count, items, last)
            pegged[seat] += points + last
            if closes:
                pile = []
        if board.winner is None:
            self._end_play(pegged)

    def _end_play(self, pegged: list[int]) -> None:
        """Check what each side is said to have pegged, or peg it if no cards are written."""
        board, has_jack = self._board, str(self._hands.starter).startswith("J")
        for seat in (1 - self._dealer, self._dealer):
            # A total may or may not include heels.
            heels = 2 if has_jack and seat == self._dealer else 0
            if not self.is_pegged:
                board.allow(seat, set(range(_MOST_PEGGED)))
            elif seat in self._totals:
                line, call = self._totals[seat]
                if self.played_out:
                    due, found = pegged[seat], Finding("pegged", line, board.deal, seat)
                    self._check(call, _points_in(call), {due, due + heels}, due, found)
                else:
                    points = min(_points_in(call))
                    board.add(Event("scores", seat, f"pegs {points}", points=points))
                    board.allow(seat, {0, -heels})

    def _after(self, place: int, count: int) -> tuple[bool, bool]:
        """Tell whether the other seat is known to be stuck after a card, and whether both are."""
        seat = self._laid[place].seat
        if place + 1 < len(self._laid):
            closes = count + pips_of(self._laid[place + 1].card) > 31
            return closes or self._laid[place + 1].seat == seat, closes
        call, orders = self._cards[place].call, self._orders
        if call and call.for_go:
            orders = [order for order in orders if not order.in_pile] or orders
        stuck = all(not order.in_pile or order.turn == seat for order in orders)
        return stuck, all(not order.in_pile for order in orders)

    def _check_card(self, place: int, count: int, items: tuple[Item, ...], last: int) -> None:
        word, (seat, card), board = self._cards[place], self._laid[place], self._board
        if not (call := word.call):
            return
        points = sum(item.points for item in items)
        finding = Finding("play", word.line, board.deal, seat, call.text, (), (card,), items)
        # No card scores over 14, so a higher number alone is the count.
        is_count = call.number is not None and (call.number == count or call.number > 14)
        said_count = call.number if is_count else call.count
        if said_count not in (None, count):
            board.checked += 1
            board.findings.append(replace(finding, kind="count", due=(count,)))
            board.miscounted[seat] += min(call.points, default=points) - points
        elif not is_count:
            # The go is often pegged without being written.
            right = {points + last} if call.for_go else {points, points + last}
            due = points + last if call.for_go or not points else points
            self._check(call, _points_in(call), right, due, finding)
        else:
            board.checked += 1

    def _check(self, call: Call, said: set[int], right: set[int], due: int, found: Finding) -> None:
        self._board.checked += 1
        if not said & right:
            self._board.findings.append(replace(found, written=call.text, due=(due,)))
            self._board.miscounted[found.seat] += min(said) - due

    def show(self) -> bool:
        """Count the hands and the crib. Tell whether the deal was followed to its end."""
        board, hands, is_pegged = self._board, self._hands, self.is_pegged
        if not hands.starter:
            if self._counts:
                line = min(line for line, _ in self._counts.values())
                raise LineError(line, 'a count needs the starter, like "starter: 4S".')
            board.allow(0, set(range(30)))
            board.allow(1, set(range(60)))
            return False
        for place in range(3):
            seat = 1 - self._dealer if place == PONE_HAND else self._dealer
            cards = hands.crib if place == CRIB else hands.kept[seat]
            count = count_cards(cards, hands.starter, place == CRIB)
            is_claim = seat in board.terms.muggins
            if is_claim and place not in self._counts:
                is_pegged = False
            if is_pegged and board.winner is None:
                self._peg_count(place, seat, cards, count)
                continue
            self._settle(place, seat, cards, count)
            if board.winner is None:
                board.allow(seat, set(count.totals))
        return is_pegged

    def _settle(self, place: int, seat: int, cards: tuple[str, ...], count: Count) -> int | None:
        """Check a written count. Return it, if the cards can have made it."""
        if place not in self._counts:
            return None
        line, call = self._counts[place]
        said = {0 if points == _NO_HAND else points for points in _points_in(call)}
        if said & count.totals:
            self._board.checked += UNKNOWN not in cards
            return min(said & count.totals)
        if seat not in self._board.terms.muggins:  # There a claim is a move, and is graded.
            five = (*cards, str(self._hands.starter))
            found = Finding("hand", line, self._board.deal, seat, cards=five, items=count.items)
            found = replace(found, kind="crib") if place == CRIB else found
            self._check(call, said, set(), min(count.totals), found)
        return None

    def _peg_count(self, place: int, seat: int, cards: tuple[str, ...], count: Count) -> None:
        board, kind = self._board, "crib" if place == CRIB else "hand"
        written = self._settle(place, seat, cards, count)
        due, items = min(count.totals) if written is None else written, count.items
        if written is None:
            board.allow(seat, {total - due for total in count.totals})
        if UNKNOWN in cards:
            text, items = f"counts {'at least ' if written is None else ''}{due}", ()
            if written is None:
                board.assumptions.append(Assumption("unknown count", board.deal, seat))
        else:
            if extra := due - count.least:
                items += _suit_items(cards, extra, count.items)
                board.assumptions.append(Assumption("suit points", board.deal, seat, extra))
                if place != CRIB:
                    self.note_suit_points(seat, extra)
            text = str(Score(items))
        if seat not in board.terms.muggins:
            board.add(Event(kind, seat, text, cards, due, items))
            return
        claim = min(_points_in(self._counts[place].call))
        self._claims.append(claim)
        view = self._play_view(seat, 8, [])
        self._move(seat, replace(view, phase="show"), str(claim), cards, due)
        text = f"claims {claim}, but the count is: {text}" if claim < due else text
        board.add(Event(kind, seat, text, cards, min(claim, due), items), claim)
        if claim < due:
            board.add(Event("muggins", 1 - seat, f"muggins for {due - claim}", points=due - claim))

    def note_suit_points(self, seat: int, points: int) -> None:
        """Tell a seat's turns of the flush or nobs that it could see, and the text left out."""
        turns = self._board.turns
        for at, turn in enumerate(turns):
            if turn.place >= self._first_move and turn.seat == seat:
                turns[at] = replace(turn, suit_points=points)

    def may_be_flush(self, seat: int) -> bool:
        """Tell whether suits that were left out could make a flush of a seat's hand."""
        kept, starter = self._hands.kept[seat], self._hands.starter
        if UNKNOWN in kept or not starter or not self.is_pegged:
            return False
        count = count_cards(kept, starter, False)
        return max(count.totals) - count.least >= 4

    def _move(
        self, seat: int, view: View, move: str, showing: tuple[str, ...] = (), due: int = 0
    ) -> None:
        board, hands = self._board, self._hands
        if UNKNOWN not in (*hands.kept[seat], *hands.discards[seat], *showing):
            moment = len(board.moves), board.deal, seat, view, move, len(board.happenings)
            board.turns.append(Turn(*moment, showing=showing, due=due))
        board.moves.append(move)

    def _view(self, seat: int, phase: str) -> View:
        rules, scores = self._board.terms.rules, self._board.scores
        return View(
            phase=phase,
            hand=(),
            legal=(),
            dealer=seat == self._dealer,
            my_score=scores[seat],
            opp_score=scores[1 - seat],
            target=rules.target,
            stinkhole=rules.stinkhole,
            scoring=rules.scoring,
        )

    def _play_view(self, seat: int, place: int, pile: list[str]) -> View:
        kept, count = self._hands.kept[seat], sum(map(pips_of, pile))
        history = tuple(Play(by == seat, card) for by, card in self._laid[:place])
        later = [card for by, card in self._laid[place:] if by == seat]
        hand = in_order([*later, *self._unplayed(seat)])
        return replace(
            self._view(seat, "peg"),
            hand=hand,
            legal=tuple(card for card in hand if card != UNKNOWN and count + pips_of(card) <= 31),
            kept=kept,
            discards=in_order(self._hands.discards[seat]),
            starter=self._hands.starter,
            pile=tuple(pile),
            count=count,
            history=history,
        )

    def _unplayed(self, seat: int) -> list[str]:
        left = list(self._hands.kept[seat])
        for by, card in sorted(self._laid, key=lambda laid: -len(laid.card)):
            if by == seat:
                alike = [held for held in left if held.startswith(card)]
                if not alike:
                    raise InputError(f"{card} is not among the cards {' '.join(left)}.")
                left.remove(min(alike, key=len))
        return left


def _points_in(call: Call) -> set[int]:
    return set(call.points) if call.number is None else {call.number}


def _suit_items(cards: tuple[str, ...], points: int, known: tuple[Item, ...]) -> tuple[Item, ...]:
    """Return the flush and nobs that make up these points. A jack in a flush of five is nobs."""
    jacks = tuple(card for card in cards if card[0] == "J")[:1]
    nobs = bool(jacks) and points in (1, 2, 6) and all(item.kind != "nobs" for item in known)
    flush = (Item("flush", cards, points - nobs),) if points > nobs else ()
    return (*flush, Item("nobs", jacks, 1)) if nobs else flush
