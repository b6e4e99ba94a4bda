"""What each line of a record says, before anything is known of the sides or the rules."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from crib_env.cards import listed_cards, parse_cards
from crib_env.errors import InputError, did_you_mean
from crib_env.order_of_play import UNKNOWN
from crib_env.written.calls import Call, read_call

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
    "starter": r"starter(?: card)?|start card|cut(?: card)?|turn(?:ed)?[- ]?up|up[- ]?card|turn"
    r"|flip",
    "heels": r"(?:his )?(?:heels|nibs)",
    "play": r"(?:the )?play|plays|played|pegging|peg|cards played",
    "claims": r"claims",
    "show": r"(?:the )?show|counts?|counting|hands",
    "hints": r"hints",
    "winner": r"winner|won by",
    "scores": r"(?:(?:final|start|starting|running|end) )?scores?(?: now| so far)?|final|result"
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
    "starter": r"cuts?|turns",
    "deals": r"deals?|dealing|(?:is )?(?:the )?dealer",
    "winner": r"wins?|won|beats?",
}
_ANY_VERB = "|".join(f"(?P<{kind}>{words})" for kind, words in _VERBS.items())
_SIDE_AND_VERB = re.compile(
    rf"(?:(?P<side>[^:,]{{1,40}}?)(?:'s?)?[ :]+)??(?:{_ANY_VERB})(?![\w'])", re.I
)
_NEXT_VERB = re.compile(rf"[ ,;]+(?:and )?(?=(?:{_VERBS['keeps']}|{_VERBS['discards']})\b)", re.I)
_INTO_CRIB = re.compile(r" (?:in)?to (?:\w+(?:'s)? )?(?:crib|box)\b", re.I)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_CARDINALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_HEADING = re.compile(
    rf"(?:deal|hand|round)[ :]*(?:no\.? ?)?(?P<after>\d{{1,3}}|{'|'.join(_CARDINALS)})(?![\w*])"
    rf"|(?P<before>\d{{1,3}}(?=st|nd|rd|th)|{'|'.join(_ORDINALS)})\w{{0,2}} (?:deal|hand)\b"
    r"|(?:(?:next|new|last) (?:deal|hand)|deal)\W*$",
    re.I,
)
_NAME_LINE = re.compile(r"\s*(?:player\s*)?([ab]|(?<=[r\s])[12])\s*[:=\uff1a](.*)", re.I | re.S)
_VERSUS = re.compile(r" (?:vs?\.?|versus|against) ", re.I)
_TWO_SCORES = re.compile(r"(?<![\d/.:-])\d{1,3}\*? ?(?:-|to|,? [^\W\d]+:?) ?\*?\d{1,3}(?![\d/:-])")
_SOME_CARDS = re.compile(r"(?<![\w/:.-])(?:(?:10|[2-9ATJQK])[CDHS♣♦♥♠]?(?:[ ,]+|$)){2}", re.I)
_SCORE_AFTER = re.compile(r"\s*(?:[(\[](?P<inside>.*)[)\]]|(?:=|->|:|\bfor\b)(?P<after>.+))$", re.I)
_NOT_KNOWN = re.compile(r"(?:unknown|unseen|not (?:known|seen|shown)|hidden|n/a|[-?]?)", re.I)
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
    return text.replace("**", "").lstrip("-=*_~>•· ").rstrip("=_~ ")


def read_line(number: int, whole: str, in_deals: bool, in_play: bool) -> list[Entry]:
    """Read a line. `in_deals` is whether the first deal has begun, and `in_play` a deal's play."""
    if len(text := without_comment(whole)) > _LONGEST_LINE:
        raise InputError(f"this line is too long: the limit is {_LONGEST_LINE:,} characters.")
    if not in_deals and (found := _NAME_LINE.match(whole)) and not _holds_a_hand(found[2]):
        return [Entry(number, "a" if found[1] in "aA1" else "b", _name(found[2]))]
    if _NOTE.match(text):
        return [Entry(number, "note", text)]
    if (heading := _HEADING.match(text.lstrip("[("))) and not _holds_a_hand(text[4:]):
        return _heading(number, heading)
    said = _SIDE_AND_VERB.match(text)
    # "Dealer keeps" and "Pone's hand" name a side by its role.
    by_role = said and re.fullmatch(rf"dealer|{_KEYS['pone']}", said["side"] or "", re.I)
    for key, words in () if by_role else _KEYS.items():
        if found := re.match(rf"(?:{words})(?![\w'])(?P<colon> ?[:=])?[ -]*", text, re.I):
            value = text[found.end() :]
            if found["colon"] or in_deals or not _is_title(text, key, value):
                return _keyed(number, key, value)
    if said and (in_deals or not _is_title(text, str(said.lastgroup), text[said.end() :])):
        return _of_a_side(number, said["side"] or "", text[said.start(str(said.lastgroup)) :])
    return _unkeyed(number, text, in_deals, in_play)


def _name(text: str) -> str:
    if (text := text.strip()).startswith('"'):
        with suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(text)[0]).encode(errors="replace").decode()
    return text.partition("#")[0].strip()


def _is_title(text: str, kind: str, value: str) -> bool:
    """Tell whether a line at the top only happens to use a key's word: "Played at the club"."""
    if ":" in text:
        return False
    if kind in ("target", "scores", "winner"):
        return not re.search(r"\d", value)
    if kind in ("deals", "dealt") and value.strip(" .").lower() in ("", "first"):
        return False
    return kind in (*_VERBS, "show") and not _SOME_CARDS.search(value)


def _heading(number: int, heading: re.Match[str]) -> list[Entry]:
    """Read a deal's first line, which may go on: "Deal 2 (Ann deals, 13-12)"."""
    place = (heading["after"] or heading["before"] or "").lower()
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
            entries += read_line(number, part, True, False)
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
    if key in ("dealer", "pone", "first dealer"):
        return [Entry(number, key, side=value.rstrip("."))]
    return [Entry(number, key, value)]


def _of_a_side(number: int, side: str, text: str) -> list[Entry]:
    """Read what a side did, from its verb on: "keeps 5 5 J K, throws 2 3"."""
    entries = []
    for clause in _NEXT_VERB.split(text[0] + _INTO_CRIB.sub("", text[1:])):
        if not (verb := re.match(rf"(?:{_ANY_VERB})(?![\w'])", clause, re.I)):
            raise InputError(f'"{clause[:40]}" was not understood.')
        kind, value = str(verb.lastgroup), re.sub(r"^ ?[:=-]? ?", "", clause[verb.end() :])
        if kind == "play":
            entries.append(Entry(number, kind, f"{side}: {value}" if side else value))
        elif kind == "winner":
            entries.append(Entry(number, kind, f"{side} {clause}"))
        elif kind == "starter":
            entries += _keyed(number, kind, value)
        elif kind == "deals" and not side and not _holds_a_hand(value):
            entries.append(Entry(number, "dealer", side=value))
        elif verb[0].lower() != "cards" and _only_deals(kind, verb[0], side, value):
            entries.append(
                Entry(number, "first dealer" if value.strip(".") else "dealer", side=side)
            )
        else:
            entries += _cards_of(number, "dealt" if kind == "deals" else kind, side, value)
    return entries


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
        return _cards(value[: score.start()]), read_call(score["inside"] or score["after"] or "")
    return _cards(value), None


def _cards(text: str) -> tuple[str, ...]:
    if _NOT_KNOWN.fullmatch(text := text.strip(" .")):
        return ()
    # "??" is one card, unless it stands alone.
    text, unknown = re.subn(r"(?<![^\s,?-])(?:\?\??(?=[\s,]|$)|\?|[xX]{2}\b)", " ", text)
    known = parse_cards(re.sub(r"(?i)\band\b|[&+;]", " ", text), need_suits=False)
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


def _unkeyed(number: int, text: str, in_deals: bool, in_play: bool) -> list[Entry]:
    """Read a line with no known word: more of the play, a side's cards, the scores or a title."""
    key, colon, value = (part.strip() for part in text.partition(":"))
    if in_play and not re.fullmatch(
        r"(?:[^\W\d][^\d:]*:? \d{1,3}\*?[ ,-]*){2}|\d+\*? ?- ?\d+\*?", text
    ):
        return [Entry(number, "more play", text)]
    # A slip of the keyboard seldom changes the first letter, and a name should not pass for one.
    alike = [known for known in _KEYS if known[0] == key[:1].lower()]
    if colon and len(key) > 3 and not _holds_a_hand(value) and (guess := did_you_mean(key, alike)):
        raise InputError(f'"{key[:40]}" is not known.{guess}')
    if colon and " " not in key and _holds_a_hand(value):
        return _cards_of(number, "hand", key, value)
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
