"""The words that say what a line of a record is about, as regular expressions."""

import re

# The keys that speak of no side, each with the ways that it is written.
KEYS = {
    "cribbage record": r"cribbage record(?= ?: ?(?![a-z ]))",
    "players": r"players|names|sides",
    "target": r"target(?: score)?|(?:game|play|played|playing|first|up):? to"
    r"|to(?! (?:the )?(?:crib|box))",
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
# These keys begin a line that is no part of the game.
NOTE = re.compile(
    r"(?:notes?|comments?|remarks?|title|event|place|site|location|venue|where|club|time|source"
    r"|cribbage record(?= ?: ?[a-z])|game(?!:? to )|match|table|tournament|league|played at)\s*:",
    re.I,
)
# These follow a side's name.
VERBS = {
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
