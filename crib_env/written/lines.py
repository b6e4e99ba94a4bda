"""What each line of a record says, before anything is known of the sides or the rules."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from crib_env.cards import listed_cards
from crib_env.errors import InputError, did_you_mean
from crib_env.order_of_play import UNKNOWN
from crib_env.written.calls import Call, read_call
from crib_env.written.card_lists import SOME_CARDS, cards_and_score, holds_a_hand
from crib_env.written.keywords import KEYS, NOTE, VERBS
from crib_env.written.plain_text import without_comment

# Where a line is. The "header" is the top of a record that begins with the format's version.
Place = Literal["top", "header", "deal", "play"]
SCORE_KINDS = ("scores", "scores after the play", "result")

_LONGEST_LINE = 600

_AFTER_KEY = r"(?![\w'])(?P<colon> ?[:=]| is\b| was\b)?[ -]*"
_ANY_VERB = "|".join(f"(?P<{kind}>{words})" for kind, words in VERBS.items())
_SIDE_AND_VERB = re.compile(
    rf"(?:(?P<side>[^:,]{{1,40}}?)(?:'s?)?[ :]+)??(?:{_ANY_VERB})(?![\w'])", re.I
)
_ROLE = rf"dealer|{KEYS['pone']}"
_ROLE_AND_VERB = re.compile(
    rf"(?:the )?(?P<side>{_ROLE})(?:'s?)?[ :]+(?:{_ANY_VERB})(?![\w'])", re.I
)
_SIDE_AND_ROLE = re.compile(rf"(?P<side>[^:(),]{{1,40}}?) ?\((?:(?P<role>{_ROLE})|[ab]|me)\)", re.I)
# Where one line goes on to say something else. A comma within brackets is part of a score.
_NEXT_CLAUSE = re.compile(
    rf"[,;.|] (?:and )?(?![^(]*\))(?=(?:[^\W\d]+(?:'s)?:? )?(?:{'|'.join(VERBS.values())})\b"
    rf"|(?:{KEYS['starter']})\b|(?:{KEYS['play']}):)",
    re.I,
)
_PEGGING_TOTALS = re.compile(
    r"peg(?:ging|ged):? ([^\W\d]+):? (\d\d?)[,;]? ([^\W\d]+):? (\d\d?)\.?", re.I
)
_NEXT_VERB = re.compile(rf"[ ,;]+(?:and )?(?=(?:{VERBS['keeps']}|{VERBS['discards']})\b)", re.I)
_DISCARDS_IN_BRACKETS = re.compile(rf" ?\(((?:{VERBS['discards']})\b[^()]*)\)", re.I)
_INTO_CRIB = re.compile(r" (?:in)?to (?:\w+(?:'s)? )?(?:crib|box)\b", re.I)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_CARDINALS = "one|two|three|four|five|six|seven|eight|nine|ten"
_NUMERALS = "i|ii|iii|iv|v|vi|vii|viii|ix|x"
_HEADING = re.compile(
    rf"(?:game \d+\W+)?(?:deal|hand|round)[ :,;]*(?:no\.? ?)?"
    rf"(?P<after>\d{{1,3}}|{_CARDINALS}|(?<= )(?:{_NUMERALS})(?! [a-z]))(?: of \d+)?(?![\w*])"
    r"|(?P<alone>\d\d?)[.)]$"
    rf"|(?P<before>\d{{1,3}}(?=st|nd|rd|th)|{_ORDINALS})\w{{0,2}} (?:deal|hand)\b"
    r"|(?:(?:next|new|last) (?:deal|hand)|deal)\W*$",
    re.I,
)
_NAME_LINE = re.compile(
    r"[\s>*•-]*(?:player\s*)?([ab]|(?<=[r\s])[12])(?:\s*[:=\uff1a]|\s+[-\u2013]\s)(.*)", re.I | re.S
)
_BOTH_NAMES = re.compile(r'([^"#]*)[,;] b ?[:=](.*)', re.I)
_TARGET_IN_TITLE = re.compile(
    r",? \(?(?:game )?to (?P<after>\d+)\b\)?|\b(?P<before>\d+)[- ]point game|once a?round", re.I
)
_DATE_IN_TITLE = re.compile(r"(?:\bon )?\b\d{1,4}[/.-]\d\d?(?:[/.-]\d{1,4})?\b[ ,:]*", re.I)
_VERSUS = re.compile(r" (?:vs?\.?|versus|against) ", re.I)
_TWO_SCORES = re.compile(
    r"(?<![\d/.:-])\d{1,3}\*? ?(?:-|to|,? [^\W\d][^\d,:]{0,30}:?) ?\*?\d{1,3}(?![\d/:-])"
)
_ONLY_SCORES = re.compile(r"(?:[^\W\d][^\d:]*:? \d{1,3}\*?[ ,-]*){2}|\d+\*? ?- ?\d+\*?")
_NAME_AND_CARD = re.compile(r"[^\W\d]+:? (?:10|[2-9ATJQK])[CDHS♣♦♥♠](?: ?[(+]| for |$)", re.I)
# A line of a deal that has none of these says nothing of the cards or the scores.
_OF_THE_GAME = re.compile(
    r"[\d?]|\b(?:[TJQK]+|[ATJQK][CDHS]|(?-i:A)(?! [a-z]{3})|a$|go|pair|run|last card|fifteen"
    rf"|ace|jack|queen|king|k?nobs?|(?!one(?! for))(?:{_CARDINALS}))\b",
    re.I,
)


@dataclass(frozen=True)
class Entry:
    """One thing that a line says. A line may say several."""

    line: int
    kind: str
    value: str = ""
    side: str = ""  # As it was written.
    cards: tuple[str, ...] = ()
    call: Call | None = None


def read_line(number: int, whole: str, place: Place) -> list[Entry]:
    if len(text := without_comment(whole)) > _LONGEST_LINE:
        raise InputError(f"this line is too long: the limit is {_LONGEST_LINE:,} characters.")
    found = _NAME_LINE.match(whole)
    if found and (place == "header" or (place == "top" and not holds_a_hand(found[2]))):
        if both := _BOTH_NAMES.match(found[2]):
            return [Entry(number, "a", _name(both[1])), Entry(number, "b", _name(both[2]))]
        return [Entry(number, "a" if found[1] in "aA1" else "b", _name(found[2]))]
    if NOTE.match(text):
        return [Entry(number, "note", text)]
    if (heading := _HEADING.match(text.lstrip("[("))) and not holds_a_hand(text[4:]):
        return _heading(number, heading)
    first, *others = _NEXT_CLAUSE.split(_DISCARDS_IN_BRACKETS.sub(r", \1", text))
    entries = _read_clause(number, first, place)
    if others and entries[0].kind in ("play", "more play", "note", "date"):
        return _read_clause(number, text, place)
    for at, clause in enumerate(others):
        if (more := _read_clause(number, clause, "deal"))[0].kind == "play":
            return [*entries, *_read_clause(number, ", ".join(others[at:]), "deal")]
        if entries[0].kind == "scores" and more[0].kind == "crib count":
            entries[0] = replace(entries[0], kind="show")  # "Ann 8, Bob 4, crib 2"
        entries += more
    return entries


def _read_clause(number: int, text: str, place: Place) -> list[Entry]:
    if not (found := _SIDE_AND_ROLE.match(text)):
        return _read_words(number, text, place)
    entries = _read_words(number, found["side"] + text[found.end() :], place)
    if role := found["role"]:
        kind = "as dealer" if role.lower() == "dealer" else "as pone"
        entries.append(Entry(number, kind, side=found["side"]))
    return entries


def _read_words(number: int, text: str, place: Place) -> list[Entry]:
    totals = _PEGGING_TOTALS.fullmatch(text)
    if totals and not holds_a_hand(" ".join(totals.groups())):
        pairs = totals.group(1, 2), totals.group(3, 4)
        return [Entry(number, "pegged", side=side, call=read_call(n)) for side, n in pairs]
    in_deals, by_role = place in ("deal", "play"), _ROLE_AND_VERB.match(text)
    said = by_role or _SIDE_AND_VERB.match(text)
    for key, words in () if by_role else KEYS.items():
        if found := re.match(rf"(?:{words}){_AFTER_KEY}", text, re.I):
            value = text[found.end() :]
            if key == "cribbage record" and in_deals:
                raise InputError("another record begins here. Give one game.")
            if found["colon"] or in_deals or not _is_title(text, key, value):
                return _keyed(number, key, value)
    if said:
        verb, rest = str(said.lastgroup), text[said.end() :]
        if verb == "pegged" and place == "play" and not said[verb].endswith("ed"):
            return [Entry(number, "more play", text)]  # "Bob pegs 2" is the last card's score.
        if (in_deals and not _is_remark(verb, rest)) or not _is_title(text, verb, rest):
            return _of_a_side(number, said["side"] or "", text[said.start(verb) :])
    return _unkeyed(number, text, place)


def _is_remark(verb: str, rest: str) -> bool:
    """Tell whether a line of a deal only happens to use a verb: "Bob had terrible luck"."""
    return verb != "winner" and len(rest.split()) > 1 and not _OF_THE_GAME.search(rest)


def _name(text: str) -> str:
    if (text := text.strip()).startswith('"'):
        with suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(text)[0]).encode(errors="replace").decode()
    return text.partition("#")[0].strip()


def _is_title(text: str, kind: str, value: str) -> bool:
    """Tell whether a line at the top only happens to use a key's word: "Played at the club"."""
    if ":" in text:
        return False
    if kind in ("target", "winner", *SCORE_KINDS):
        return not re.search(r"\d", value)
    if kind in ("deals", "dealt") and value.strip(" .").lower() in ("", "first"):
        return False
    if kind == "crib" and re.fullmatch(r"(?i)(?:\w+'s|my|your|his|her|their) \w+\.?", text):
        return False
    return kind in (*VERBS, "show") and not SOME_CARDS.search(value)


def _heading(number: int, heading: re.Match[str]) -> list[Entry]:
    """Read a deal's first line, which may go on: "Deal 2 (Ann deals, 13-12)"."""
    place = (heading["after"] or heading["before"] or heading["alone"] or "").lower()
    for words in (each.split("|") for each in (_ORDINALS, _CARDINALS, _NUMERALS)):
        place = str(words.index(place) + 1) if place in words else place
    entries = [Entry(number, "deal", place)]
    others = []
    for part in re.split(r"[,;.()\[\]]| - ", heading.string[heading.end() :]):
        part = part.strip(" :-")
        if re.search(r"\b(?:deal(?:s|t|er|ing)?|crib|box|pone)\b", part, re.I):
            entries += _read_clause(number, part, "deal")
        elif part.strip("*"):
            others.append(part)
    if rest := ", ".join(others):
        if not _TWO_SCORES.search(rest):
            raise InputError(
                f'"{rest[:40]}" is neither the dealer nor the scores. Put # before it.'
            )
        entries.append(Entry(number, "scores", re.sub(r"(?i)^\s*scores?[ :]*", "", rest)))
    return entries


def _keyed(number: int, key: str, value: str) -> list[Entry]:
    if key == "starter":
        cards, call = cards_and_score(value)
        if len(cards) > 1:
            raise InputError(f"the starter is one card, not {listed_cards(cards)}.")
        heels = [Entry(number, "heels", call=call)] if call else []
        return [Entry(number, key, cards=cards or (UNKNOWN,)), *heels]
    if key == "heels":
        points = re.search(r"\d+", value)
        return [Entry(number, key, call=read_call(points[0] if points else "heels"))]
    if key == "result" and not re.search(rf"(?i)\d|\b(?:{VERBS['winner']})\b", value):
        return [Entry(number, "note", value)]
    if key in ("dealer", "pone") and holds_a_hand(value):
        return _cards_of(number, "hand", key, value)
    if key in ("dealer", "pone", "first dealer"):
        return [Entry(number, key, side=value.rstrip("."))]
    return [Entry(number, key, value)]


def _of_a_side(number: int, side: str, text: str) -> list[Entry]:
    """Read what a side did, from its verb on: "keeps 5 5 J K, throws 2 3"."""
    entries = []
    for clause in _NEXT_VERB.split(text[0] + _INTO_CRIB.sub("", text[1:])):
        if not (verb := re.match(rf"(?:{_ANY_VERB})(?![\w'])", clause, re.I)):
            raise InputError(f'"{clause[:40]}" was not understood.')
        kind = str(verb.lastgroup)
        value = re.sub(r"^ ?(?:[:=-]|is\b|was\b)? ?", "", clause[verb.end() :])
        if kind == "play":
            entries.append(Entry(number, kind, f"{side}: {value}" if side else value))
        elif kind == "pegged":
            entries.append(Entry(number, kind, side=side, call=read_call(value)))
        elif kind == "winner":
            entries.append(Entry(number, kind, f"{side} {clause}"))
        elif kind == "starter":
            entries += _keyed(number, kind, value)
        elif not side and _names_the_dealer(kind, value):
            entries.append(Entry(number, "dealer", side=value.rstrip(".").removesuffix("'s")))
        elif verb[0].lower() != "cards" and _only_deals(kind, verb[0], side, value):
            entries.append(
                Entry(number, "first dealer" if value.strip(".") else "dealer", side=side)
            )
        else:
            entries += _cards_of(number, "dealt" if kind == "deals" else kind, side, value)
    return entries


def _names_the_dealer(kind: str, value: str) -> bool:
    """Tell whether a line with no side before its verb has one after: "deal: Ann", "crib: mine"."""
    if kind == "crib":
        return bool(re.fullmatch(r"(?i)(?:mine|yours|his|hers|theirs|\w+'s)\.?", value))
    return kind == "deals" and not holds_a_hand(value)


def _only_deals(kind: str, verb: str, side: str, value: str) -> bool:
    """Tell whether a line only names the dealer: "Ann deals", "Ann dealt first", "Ann's crib"."""
    says_so = kind in ("deals", "crib") or verb.lower() == "dealt"
    return says_so and bool(side) and value.strip(".").lower() in ("", "first")


def _cards_of(number: int, kind: str, side: str, value: str) -> list[Entry]:
    counted = "crib count" if kind == "crib" else "hand count"
    if kind not in ("keeps", "discards") and not holds_a_hand(value, 2 if kind == "crib" else 4):
        # "Ann's hand: 8" is a score, and so is "crib: 15-2 and a pair is 4".
        with suppress(InputError):
            return [Entry(number, counted, side=side, call=read_call(value))]
    cards, call = cards_and_score(value)
    sizes = {"keeps": (4,), "discards": (2,), "crib": (4, 2) if side else (4,), "count": (4,)}
    wanted = sizes.get(kind, (6, 4))
    if set(cards) <= {UNKNOWN} and len(cards) not in wanted:
        cards = (UNKNOWN,) * wanted[0]
    if len(cards) not in wanted:
        raise InputError(f'"{kind}" needs {wanted[0]} cards, not {listed_cards(cards)}.')
    held = {2: "discards", 4: "crib" if kind == "crib" else "keeps", 6: "dealt"}[len(cards)]
    entries = [Entry(number, held, side=side, cards=cards)]
    if call and held == "discards":
        raise InputError(f'discards score nothing. Write the crib\'s count as "crib: {call.text}".')
    return [*entries, Entry(number, counted, side=side, call=call)] if call else entries


def _unkeyed(number: int, text: str, place: Place) -> list[Entry]:
    """Read a line with no known word: more of the play, a side's cards, the scores or a title."""
    key, colon, value = (part.strip() for part in text.partition(":"))
    in_deals = place in ("deal", "play")
    if in_deals and not _OF_THE_GAME.search(text) and not holds_a_hand(value or text, 1):
        return [Entry(number, "note", text)]
    if colon and key.isalpha() and holds_a_hand(value):
        with suppress(InputError):
            return _cards_of(number, "hand", key, value)
    if place == "play" and not _ONLY_SCORES.fullmatch(text):
        return [Entry(number, "more play", text)]
    # A slip of the keyboard seldom changes the first letter, and a name should not pass for one.
    alike = [known for known in KEYS if known[0] == key[:1].lower()]
    if colon and len(key) > 3 and not holds_a_hand(value) and (guess := did_you_mean(key, alike)):
        raise InputError(f'"{key[:40]}" is not known.{guess}')
    if place == "deal" and _NAME_AND_CARD.match(text):
        return [Entry(number, "play", text)]
    if _TWO_SCORES.search(text) and not re.search(r"\d{4}", text):
        return [Entry(number, "scores", text)]
    if in_deals or SOME_CARDS.search(text) or (colon and value.isdecimal()):
        raise InputError(
            f'"{text[:40]}" was not understood. A line is like "Ann keeps: 5H 5D JC KS", '
            '"starter: 4S" or "play: 5H 6C". Put # before a comment.'
        )
    entries = [Entry(number, "note", text)]
    if target := _TARGET_IN_TITLE.search(text):
        points = target["after"] or target["before"] or "61"
        entries, text = [Entry(number, "target", points)], text.replace(target[0], "")
    text = _DATE_IN_TITLE.sub("", text).strip(" -")
    # A longer line, such as "Final of the cup against Leeds", names no players.
    names = _VERSUS.split(re.split(r"[,(]| - ", text.rpartition(": ")[2])[0])
    if len(names) == 2 and all(len(name.split()) <= 2 for name in names):
        entries = [Entry(number, "players", " vs ".join(names)), *(entries if target else ())]
    return entries
