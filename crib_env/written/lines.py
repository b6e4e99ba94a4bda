"""What each line of a record says, before anything is known of the sides or the rules."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from crib_env.cards import listed_cards, parse_cards
from crib_env.errors import InputError, did_you_mean
from crib_env.order_of_play import UNKNOWN
from crib_env.written.calls import Call, read_call

# Where a line is. The "header" is the top of a record that begins with the format's version.
Place = Literal["top", "header", "deal", "play"]
SCORE_KINDS = ("scores", "scores after the play", "result")

_LONGEST_LINE = 2000

# The keys that speak of no side, each with the ways that it is written.
_KEYS = {
    "cribbage record": r"cribbage record(?=\s*:)",
    "players": r"players|names|sides",
    "target": r"target(?: score)?|(?:game|play|played|playing|first|up) to|to",
    "stinkhole": r"stink ?hole",
    "scoring": r"scoring",
    "first dealer": r"(?:first|1st) (?:dealer|crib(?=:))",
    "cut for deal": r"cut for deal",
    "muggins": r"muggins",
    "seed": r"seed",
    "game number": r"game number",
    "salt": r"salt",
    "hash": r"hash",
    "date": r"date|played on|when(?=:)",
    "dealer": r"dealer|dealt by",
    "pone": r"pone|non-? ?dealer",
    "starter": r"(?:the )?(?:starter|cut)(?: card)?|start card|turn(?:ed)?(?:[- ]?up)?|up[- ]?card",
    "heels": r"(?:his )?(?:heels|nibs)",
    "play": r"(?:the )?play|plays|played|pegging|cards played",
    "claims": r"claims",
    "show": r"(?:the )?show|counts?|counting|hands",
    "hints": r"hints",
    "winner": r"winner|won by",
    "result": r"result|final(?: scores?)?",
    "scores after the play": r"(?:scores? )?after (?:the )?(?:play|pegging)",
    "scores": r"(?:(?:start|starting|running|end) )?scores?(?: [a-z][\w ]{1,24}(?=: ?\S))?"
    r"|totals?|board|pegs|start(?:ing)?(?: at| from)?",
}
_NOTE = re.compile(
    r"(?:notes?|comments?|remarks?|title|event|place|site|location|venue|where|club|time|source"
    r"|game|match|table|tournament|league|played at)\s*:",
    re.I,
)
_VERBS = {
    "keeps": r"keeps?|kept|holds?|held",
    "discards": r"discards?|discarded|throws?|threw|thrown|toss(?:es|ed)?|la(?:ys?|id) away"
    r"|(?:to|in) (?:the )?(?:crib|box)",
    "dealt": r"(?:(?:is|was|are|were|am) )?dealt|cards|gets|got|has|had|have",
    "hand": r"hand",
    "crib": r"crib|box|kitty",
    "count": r"shows?|showed|counts?|counted|scores?|scored|claims?",
    "play": r"plays?|played|leads?|led|says?",
    "pegged": r"pegs|pegged",
    "starter": r"cuts?|turns",
    "deals": r"deals?|dealing|(?:is )?(?:the )?dealer",
    "winner": r"wins?|won|beats?",
}
_ANY_VERB = "|".join(f"(?P<{kind}>{words})" for kind, words in _VERBS.items())
_SIDE_AND_VERB = re.compile(
    rf"(?:(?P<side>[^:,]{{1,40}}?)(?:'s?)?[ :]+)??(?:{_ANY_VERB})(?![\w'])", re.I
)
_ROLE = rf"dealer|{_KEYS['pone']}"
_ROLE_AND_VERB = re.compile(
    rf"(?:the )?(?P<side>{_ROLE})(?:'s?)?[ :]+(?:{_ANY_VERB})(?![\w'])", re.I
)
_SIDE_AND_ROLE = re.compile(rf"(?P<side>[^:(),]{{1,40}}?) ?\((?:(?P<role>{_ROLE})|[ab]|me)\)", re.I)
# Where one line goes on to say something else. A comma within brackets is part of a score.
_NEXT_CLAUSE = re.compile(
    rf"[,;.|] (?:and )?(?![^(]*\))(?=(?:[^\W\d]+(?:'s)?:? )?(?:{'|'.join(_VERBS.values())})\b"
    rf"|(?:{_KEYS['starter']})\b|(?:{_KEYS['play']}):)",
    re.I,
)
_PEGGING_TOTALS = re.compile(
    r"peg(?:ging|ged):? ([^\W\d]+):? (\d\d?)[,;]? ([^\W\d]+):? (\d\d?)\.?", re.I
)
_NEXT_VERB = re.compile(rf"[ ,;]+(?:and )?(?=(?:{_VERBS['keeps']}|{_VERBS['discards']})\b)", re.I)
_INTO_CRIB = re.compile(r" (?:in)?to (?:\w+(?:'s)? )?(?:crib|box)\b", re.I)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_CARDINALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_HEADING = re.compile(
    rf"(?:game \d+\W+)?(?:deal|hand|round)[ :,;]*(?:no\.? ?)?"
    rf"(?P<after>\d{{1,3}}|{'|'.join(_CARDINALS)})(?: of \d+)?(?![\w*])|(?P<alone>\d\d?)[.)]$"
    rf"|(?P<before>\d{{1,3}}(?=st|nd|rd|th)|{'|'.join(_ORDINALS)})\w{{0,2}} (?:deal|hand)\b"
    r"|(?:(?:next|new|last) (?:deal|hand)|deal)\W*$",
    re.I,
)
_NAME_LINE = re.compile(
    r"\s*(?:player\s*)?([ab]|(?<=[r\s])[12])(?:\s*[:=\uff1a]|\s+[-\u2013]\s)(.*)", re.I | re.S
)
_BOTH_NAMES = re.compile(r'([^"#]*)[,;] b ?[:=](.*)', re.I)
_VERSUS = re.compile(r" (?:vs?\.?|versus|against) ", re.I)
_TWO_SCORES = re.compile(r"(?<![\d/.:-])\d{1,3}\*? ?(?:-|to|,? [^\W\d][^\d,:]{0,30}:?) ?\*?\d{1,3}(?![\d/:-])")
_SOME_CARDS = re.compile(r"(?<![\w/:.-])(?:(?:10|[2-9ATJQK])[CDHS♣♦♥♠]?(?:[ ,]+|$)){2}", re.I)
_NAME_AND_CARD = re.compile(r"[^\W\d]+:? (?:10|[2-9ATJQK])[CDHS♣♦♥♠](?: ?[(+]| for |$)", re.I)
_SCORE_AFTER = re.compile(r"\s*(?:[(\[](?P<inside>.*)[)\]]|(?:=|->|:|\bfor\b)(?P<after>.+))$", re.I)
_NOT_KNOWN = re.compile(
    r"unknown|unseen|not (?:known|seen|shown)|hidden|n/a|(?:don't|didn't) \w+|forgot\w*|[-?]?", re.I
)
# A line of a deal that has none of these says nothing of the cards or the scores.
_OF_THE_GAME = re.compile(
    r"[\d?]|\b(?:[TJQK]+|[ATJQK][CDHS]|(?-i:A)(?! [a-z]{3})|a$|go|pair|run|last card|fifteen"
    rf"|ace|jack|queen|king|k?nobs?|{'|'.join(_CARDINALS[1:])}|one for)\b",
    re.I,
)
_SIGNS = str.maketrans("\u2010\u2012\u2013\u2014\u2212\u2019", "-----'", "\u200b\u200e\u200f\ufeff")


@dataclass(frozen=True)
class Entry:
    """One thing that a line says. A line may say several."""

    line: int
    kind: str
    value: str = ""
    side: str = ""  # As it was written.
    cards: tuple[str, ...] = ()
    call: Call | None = None


def plain(text: str) -> str:
    """Undo what an editor does to spaces, dashes and apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())


def without_comment(text: str) -> str:
    """Return what a line says, less its comment and any bullet or rule around it."""
    text = re.sub(r"(?i)^\W{0,9}(deal|hand|round) ?#(?=\d)", r"\1 ", text)
    text = plain(re.split(r"#|(?:^|\s)//", text, maxsplit=1)[0])
    text = text.replace("**", "").lstrip("-=*_~>•· ").rstrip("=_~ ")
    if text.startswith("|"):  # A row of a table.
        text = text.strip("| ").replace(" |", ":", 1)
    return re.sub(r"^\d\d?[.)] ", "", text)


def read_line(number: int, whole: str, place: Place) -> list[Entry]:
    if len(text := without_comment(whole)) > _LONGEST_LINE:
        raise InputError(f"this line is too long: the limit is {_LONGEST_LINE:,} characters.")
    found = _NAME_LINE.match(whole)
    if found and (place == "header" or (place == "top" and not _holds_a_hand(found[2]))):
        if both := _BOTH_NAMES.match(found[2]):
            return [Entry(number, "a", _name(both[1])), Entry(number, "b", _name(both[2]))]
        return [Entry(number, "a" if found[1] in "aA1" else "b", _name(found[2]))]
    if _NOTE.match(text):
        return [Entry(number, "note", text)]
    if (heading := _HEADING.match(text.lstrip("[("))) and not _holds_a_hand(text[4:]):
        return _heading(number, heading)
    first, *others = _NEXT_CLAUSE.split(text)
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
    if totals and not _holds_a_hand(" ".join(totals.groups())):
        pairs = totals.group(1, 2), totals.group(3, 4)
        return [Entry(number, "pegged", side=side, call=read_call(n)) for side, n in pairs]
    in_deals, by_role = place in ("deal", "play"), _ROLE_AND_VERB.match(text)
    said = by_role or _SIDE_AND_VERB.match(text)
    for key, words in () if by_role else _KEYS.items():
        if found := re.match(
            rf"(?:{words})(?![\w'])(?P<colon> ?[:=]| is\b| was\b)?[ -]*", text, re.I
        ):
            value = text[found.end() :]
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
    return kind in (*_VERBS, "show") and not _SOME_CARDS.search(value)


def _heading(number: int, heading: re.Match[str]) -> list[Entry]:
    """Read a deal's first line, which may go on: "Deal 2 (Ann deals, 13-12)"."""
    place = (heading["after"] or heading["before"] or heading["alone"] or "").lower()
    for words in (_ORDINALS, _CARDINALS):
        place = str(words.index(place) + 1) if place in words else place
    entries = [Entry(number, "deal", place)]
    parts = re.split(r"[,;.()\[\]]| - ", heading.string[heading.end() :])
    parts = [
        part
        for part in (part.strip(" :-*") if part[-1:] != "*" else part for part in parts)
        if part
    ]
    for part in parts:
        if re.search(r"\b(?:deal(?:s|t|er|ing)?|crib|box|pone)\b", part, re.I):
            entries += _read_clause(number, part, "deal")
            parts = [other for other in parts if other != part]
    if rest := ", ".join(parts):
        if not _TWO_SCORES.search(rest):
            raise InputError(
                f'"{rest[:40]}" is neither the dealer nor the scores. Put # before it.'
            )
        entries.append(Entry(number, "scores", re.sub(r"(?i)^\s*scores?[ :]*", "", rest)))
    return entries


def _keyed(number: int, key: str, value: str) -> list[Entry]:
    if key == "starter":
        cards, call = _cards_and_score(value)
        if len(cards) > 1:
            raise InputError(f"the starter is one card, not {listed_cards(cards)}.")
        heels = [Entry(number, "heels", call=call)] if call else []
        return [Entry(number, key, cards=cards or (UNKNOWN,)), *heels]
    if key == "heels":
        points = re.search(r"\d+", value)
        return [Entry(number, key, call=read_call(points[0] if points else "heels"))]
    if key == "result" and not re.search(rf"(?i)\d|\b(?:{_VERBS['winner']})\b", value):
        return [Entry(number, "note", value)]
    if key in ("dealer", "pone") and _holds_a_hand(value):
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
        kind, value = (
            str(verb.lastgroup),
            re.sub(r"^ ?(?:[:=-]|is\b|was\b)? ?", "", clause[verb.end() :]),
        )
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
    return kind == "deals" and not _holds_a_hand(value)


def _only_deals(kind: str, verb: str, side: str, value: str) -> bool:
    """Tell whether a line only names the dealer: "Ann deals", "Ann dealt first", "Ann's crib"."""
    says_so = kind in ("deals", "crib") or verb.lower() == "dealt"
    return says_so and bool(side) and value.strip(".").lower() in ("", "first")


def _cards_of(number: int, kind: str, side: str, value: str) -> list[Entry]:
    counted = "crib count" if kind == "crib" else "hand count"
    if kind not in ("keeps", "discards") and not _holds_a_hand(value, 2 if kind == "crib" else 4):
        # "Ann's hand: 8" is a score, and so is "crib: 15-2 and a pair is 4".
        with suppress(InputError):
            return [Entry(number, counted, side=side, call=read_call(value))]
    cards, call = _cards_and_score(value)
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


def _cards_and_score(value: str) -> tuple[tuple[str, ...], Call | None]:
    """Read cards that may have their score after them: "5 5 J K (12)"."""
    with suppress(InputError):
        if _SOME_CARDS.match(inside := value.strip("()[] ")):
            return _cards(inside), None
    if (score := _SCORE_AFTER.search(value)) and score.start():
        return _cards(value[: score.start()]), read_call(
            (score["inside"] or score["after"] or "").strip()
        )
    return _cards(value), None


def _cards(text: str) -> tuple[str, ...]:
    if _NOT_KNOWN.fullmatch(text := text.strip(" .()")):
        return ()
    # "??" is one card, unless it stands alone.
    text, unknown = re.subn(r"(?<![^\s,?-])(?:\?\??(?=[\s,]|$)|\?|[xX]{2}\b)", " ", text)
    known = parse_cards(re.sub(r"(?i)\b(?:and|the)\b|[&+;/|]", " ", text), need_suits=False)
    return (*known, *(UNKNOWN,) * unknown)


def _holds_a_hand(text: str, least: int = 4) -> bool:
    if re.fullmatch(r"\W*\d\d?\W*", text):  # 24 is a count, and not a two and a four.
        return False
    try:
        return len(_cards_and_score(plain(text.partition("#")[0]).lstrip(": "))[0]) >= least and (
            bool(re.search(r"[\d\s,]", text.strip()))  # "Jack" and "Tastas" are names.
        )
    except InputError:
        return False


def _unkeyed(number: int, text: str, place: Place) -> list[Entry]:
    """Read a line with no known word: more of the play, a side's cards, the scores or a title."""
    key, colon, value = (part.strip() for part in text.partition(":"))
    in_deals = place in ("deal", "play")
    if in_deals and not _OF_THE_GAME.search(text) and not _holds_a_hand(value or text, 1):
        return [Entry(number, "note", text)]
    if colon and key.isalpha() and _holds_a_hand(value):
        with suppress(InputError):
            return _cards_of(number, "hand", key, value)
    if place == "play" and not re.fullmatch(
        r"(?:[^\W\d][^\d:]*:? \d{1,3}\*?[ ,-]*){2}|\d+\*? ?- ?\d+\*?", text
    ):
        return [Entry(number, "more play", text)]
    # A slip of the keyboard seldom changes the first letter, and a name should not pass for one.
    alike = [known for known in _KEYS if known[0] == key[:1].lower()]
    if colon and len(key) > 3 and not _holds_a_hand(value) and (guess := did_you_mean(key, alike)):
        raise InputError(f'"{key[:40]}" is not known.{guess}')
    if place == "deal" and _NAME_AND_CARD.match(text):
        return [Entry(number, "play", text)]
    if _TWO_SCORES.search(text) and not re.search(r"\d{4}", text):
        return [Entry(number, "scores", text)]
    if in_deals or _SOME_CARDS.search(text) or (colon and value.isdecimal()):
        raise InputError(
            f'"{text[:40]}" was not understood. A line is like "Ann keeps: 5H 5D JC KS", '
            '"starter: 4S" or "play: 5H 6C". Put # before a comment.'
        )
    entries = [Entry(number, "note", text)]
    if target := re.search(r"(?i),? \(?(?:game )?to (\d+)\b\)?", text):
        entries, text = [Entry(number, "target", target[1])], text.replace(target[0], "")
    # A longer line, such as "Final of the cup against Leeds", names no players.
    names = _VERSUS.split(re.split(r"[,(]| - ", text.rpartition(": ")[2])[0])
    if len(names) == 2 and all(len(name.split()) <= 2 for name in names):
        entries = [Entry(number, "players", " vs ".join(names)), *(entries if target else ())]
    return entries
