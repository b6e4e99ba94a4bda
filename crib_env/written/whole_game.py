"""The deals of a written game, followed in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crib_env.errors import InputError
from crib_env.record import Record
from crib_env.written.board import Pegboard
from crib_env.written.deals import OF_A_DEAL, Section, split_deals
from crib_env.written.game import Assumption, DealCards, Finding, LineError, WrittenGame, at_line
from crib_env.written.lines import SCORE_KINDS, Entry
from crib_env.written.one_deal import Deal
from crib_env.written.scores import read_board
from crib_env.written.sides import ROLES, Sides, label_of
from crib_env.written.terms import read_terms
from crib_env.written.words import who

_COUNTS = ("hand count", "crib count", "show", "claims")
_HINT = re.compile(r"(?P<side>.+) discard|card (?P<card>[1-8])", re.I)


def follow_game(entries: Sequence[Entry], sides: Sides) -> WrittenGame:
    """Follow the game from its first dealer, who may have to be worked out from the play."""
    terms, sections = read_terms(entries, sides), split_deals(entries)
    if not any(section.all(*OF_A_DEAL) for section in sections):
        raise LineError(
            entries[-1].line, 'the record has no cards. A deal has lines like "A keeps: 5 5 J K".'
        )
    _number_deals(sections)
    dealer = _stated_dealer(entries, sections, sides)
    games, refusals = [], []
    for seat in (0, 1) if dealer is None else (dealer,):
        try:
            games.append(_follow(replace(terms, dealer=seat), sections, sides))
        except LineError as refusal:
            refusals.append(refusal)
    if not games:
        # The dealer with whom the record gets further is the one that was meant.
        raise max(refusals, key=lambda each: (each.line, "for card 1 " not in each.cause))
    if len(games) == 2:
        raise LineError(
            sections[0].line,
            f'either side may have dealt. Add a line like "dealer: {sides.names[0]}".',
        )
    return replace(games[0], date=next((e.value for e in entries if e.kind == "date"), ""))


def _number_deals(sections: list[Section]) -> None:
    """Give each deal its number. Deals may be left out only where the scores are given."""
    number = 0
    for before, section in zip([None, *sections], sections, strict=False):
        has_scores = _scores_at(section)[0] or (before and _scores_at(before)[2])
        stated = number + 1 if section.number is None else section.number
        if stated <= number or (stated > number + 1 and not has_scores):
            hint = ' To begin here, give the scores, like "scores: 98-104".' * (stated > number)
            raise LineError(section.line, f"this should be deal {number + 1}.{hint}")
        section.number = number = stated


def _scores_at(section: Section) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """Return a deal's lines of scores from before it, from after its play, and from after it."""
    before, after_play, after = [], [], []
    for place, entry in enumerate(section.entries):
        if entry.kind == "scores after the play":
            after_play.append(entry)
        elif entry.kind in (*SCORE_KINDS, "winner"):
            earlier = {each.kind for each in section.entries[:place]}
            later = {each.kind for each in section.entries[place:]}
            if "play" not in earlier and later & {"play", "starter", "keeps", "discards", "dealt"}:
                before.append(entry)
            elif "play" in earlier and later & set(_COUNTS) and not earlier & set(_COUNTS):
                after_play.append(entry)
            else:
                after.append(entry)
    return before, after_play, after


def _stated_dealer(entries: Sequence[Entry], sections: list[Section], sides: Sides) -> int | None:
    """Return who dealt the first deal that is written, if any line says. All must agree."""
    said = [(entry, 0, 0) for entry in entries if entry.kind == "first dealer"]
    for section in sections:
        since = (section.number or 0) - (sections[0].number or 0)
        telling = section.all("dealer", "pone", "as dealer", "as pone", "crib", "crib count")
        said += [(entry, since, section.number or 0) for entry in telling + _scores_at(section)[0]]
    first: tuple[int, int] | None = None
    for entry, since, number in said:
        with at_line(entry.line):
            if (dealer := _dealer_by(entry, sides)) is None:
                continue
            first = first or ((dealer + since) % 2, entry.line)
            if (dealer + since) % 2 != first[0]:
                raise InputError(
                    f"the deal alternates, so by line {first[1]} the dealer of deal {number} is "
                    f"{who(sides.names[1 - dealer])}."
                )
    return first[0] if first else None


def _dealer_by(entry: Entry, sides: Sides) -> int | None:
    if entry.kind in (*SCORE_KINDS, "winner"):
        by_role = re.search(rf"(?i)\b({'|'.join(ROLES)})\b", entry.value)
        return None if by_role else read_board(entry, sides).dealer
    if entry.kind.startswith("crib") and label_of(entry.side) in ("", "the", *ROLES):
        return None
    return sides.seat(entry.side) ^ entry.kind.endswith("pone")


def _follow(terms: Record, sections: list[Section], sides: Sides) -> WrittenGame:
    board = Pegboard(terms, [0, 0], sections[0].number or 1)
    terms = replace(terms, scores=_opening_scores(sections[0], sides, terms))
    board.move_pegs(list(terms.scores))
    plays = (entry for section in sections for entry in section.all("play", "more play"))
    writes_gos = any(re.search(r"(?i)\bgo\b", entry.value) for entry in plays)
    deals, hinted, is_whole = list[DealCards](), list[int](), True
    deal: Deal | None = None
    for section in sections:
        number = section.number or 1
        dealer = (terms.dealer + number - (sections[0].number or 1)) % 2
        before, after_play, after = _scores_at(section)
        if deals and number > deals[-1].number + 1:
            board.allow(0, set(range(terms.rules.target)))
            board.allow(1, set(range(terms.rules.target)))
        _compare(board, before, sides, dealer, deal)
        if not section.all(*OF_A_DEAL):
            if section is not sections[-1]:
                raise LineError(section.line, "this deal has no cards.")
            _compare(board, after, sides, dealer, deal)
            break
        if board.winner is not None:
            if not board.findings:
                raise LineError(section.line, "the game is over before this deal.")
            board.findings.append(Finding("over", section.line, board.deal))
            break
        if not is_whole:
            _check_gap(sections[len(deals) - 1], deals[-1], board, has_scores=bool(before))
        board.deal, first_move = number, len(board.moves)
        with at_line(section.line):
            deal = Deal(section, sides, dealer, board, writes_gos)
            deal.discard()
            deal.play()
            _compare(board, after_play, sides, dealer, None)
            is_whole = deal.show()
        deals.append(deal.known_cards())
        places = (first_move + move for move in _hinted(section, sides, dealer))
        hinted += [place for place in places if place < len(board.moves)]
        _compare(board, after, sides, dealer, deal)
    return WrittenGame(
        terms=terms,
        scores=(board.scores[0], board.scores[1]),
        winner=board.winner,
        findings=tuple(board.findings),
        assumptions=tuple(board.assumptions),
        deals=tuple(deals),
        turns=tuple(board.turns),
        moves=tuple(board.moves),
        happenings=tuple(board.happenings),
        hinted=tuple(sorted(set(hinted))),
        stops_in_deal=not is_whole and board.winner is None,
        scores_checked=board.checked,
    )


def _opening_scores(first: Section, sides: Sides, terms: Record) -> tuple[int, int]:
    """Return the scores that the record begins at, and refuse two that differ."""
    found: tuple[int, int] | None = None
    for entry in _scores_at(first)[0]:
        with at_line(entry.line):
            scores = read_board(entry, sides, terms.dealer).scores
            if scores is None or max(scores) >= terms.rules.target:
                raise InputError(
                    f"a game to {terms.rules.target} cannot begin at these scores. "
                    "Put a result after the last deal."
                )
            if found not in (None, scores):
                raise InputError("an earlier line gives other scores to begin at.")
            found = scores
    return found or (0, 0)


def _compare(
    board: Pegboard, entries: list[Entry], sides: Sides, dealer: int, deal: Deal | None
) -> None:
    """Check lines of scores. `deal` is the one that they follow."""
    for entry in entries if board.moves else ():
        with at_line(entry.line):
            written = board.in_its_order(read_board(entry, sides, dealer))
        for seat in (0, 1):
            extra = written.scores[seat] - board.scores[seat] if written.scores else 0
            # Only suits were unknown, and nobs alone would not have made so much.
            is_flush = extra >= 4 and extra in board.unseen[seat] and max(board.unseen[seat]) <= 12
            if deal and is_flush and deal.may_be_flush(seat):
                deal.note_suit_points(seat, 4)
                board.assumptions.append(Assumption("suit points", board.deal, seat, extra))
        board.compare(entry.line, written, entry.value)


def _check_gap(section: Section, deal: DealCards, board: Pegboard, has_scores: bool) -> None:
    """Refuse a deal that stops part-way before another, unless the scores after it are given."""
    if has_scores or _scores_at(section)[2]:
        board.assumptions.append(Assumption("no play", deal.number))
        return
    key, kinds = ("claims", _COUNTS) if len(deal.play) == 8 else ("play", ("play", "more play"))
    line = (section.all(*kinds) or section.entries)[-1].line
    raise LineError(
        line,
        f'"{key}" stops too soon in deal {deal.number}, and another deal follows. '
        'Give the rest, or the scores after it, like "scores: 24-31".',
    )


def _hinted(section: Section, sides: Sides, dealer: int) -> Iterator[int]:
    """Yield the moves of a deal that were made after a hint, counted from pone's discard."""
    for entry in section.all("hints"):
        with at_line(entry.line):
            for text in filter(None, map(str.strip, entry.value.split(","))):
                if not (hint := _HINT.fullmatch(text)):
                    raise InputError('hints are written like "hints: A discard, card 3".')
                if hint["card"]:
                    yield 1 + int(hint["card"])
                else:
                    yield int(sides.seat(hint["side"], dealer) == dealer)
