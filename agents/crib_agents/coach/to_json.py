"""Hints, verdicts and positions as JSON.

A page gets the sentences and the documented figures. With `whole`, as for `--json`, the figures
behind the sentences are there too.
"""

from collections.abc import Iterator
from dataclasses import asdict

from crib_agents.coach import text
from crib_agents.coach.analysis import (
    Advice,
    DiscardAdvice,
    Hint,
    Holding,
    PlayAdvice,
    Reply,
    Verdict,
    points_of,
)
from crib_agents.coach.commentary import Json, scored_for
from crib_env.errors import listed
from crib_env.rules import MATCH_SCORING
from crib_env.view import View


def advice_json(hint: Hint, holding: Holding | None, assumed: tuple[str, ...]) -> Json:
    """Return what `crib advise --json` prints."""
    moves = hint.moves if hint.view.phase == "discard" else hint.distinct()
    return {
        "options": [_option(move, whole=True) for move in moves],
        "suited": not hint.bare,
        "headline": text.headline(hint),
        "reasons": text.hint_reasons(hint),
        **({"opponent": asdict(holding)} if holding else {}),
        **({"assumed": assumed} if assumed else {}),
    }


def hint_json(hint: Hint, whole: bool = False) -> Json:
    return {
        "options": [_option(move, whole) for move in hint.moves],
        "best": [list(move.cards) for move in hint.moves if move.grade == "best"],
        "headline": text.headline(hint),
        "reasons": text.hint_reasons(hint),
        "details": text.hint_table(hint.moves, brief=True)._asdict(),
    }


def verdict_json(verdict: Verdict, whole: bool = False) -> Json:
    return hint_json(verdict.hint, whole) | {
        "made": list(verdict.made.cards),
        "grade": verdict.made.grade,
        "cost": verdict.made.cost,
        "comment": text.verdict_comment(verdict),
        "critique": text.critique(verdict),
        "headline": text.verdict_headline(verdict),
        "reasons": text.best_reasons(verdict.hint),  # A comparison would repeat the critique's.
    }


def _option(move: Advice, whole: bool) -> Json:
    row = {key: x for key, x in asdict(move.option).items() if key != "cards" and x is not None}
    behind: Json = {"parts": move.parts, "cost": move.cost}
    if isinstance(move, DiscardAdvice):
        kept = asdict(move.kept)
        behind["keep"] = list(kept.pop("keep"))
        row = {"discard": list(move.cards), **row, **kept, "crib_real": move.crib_real}
    elif isinstance(move, PlayAdvice):
        row = {"play": move.cards[0], **row}
        behind |= {"replies": list(map(_reply, move.replies)), "reply_chance": move.reply_chance}
    return row | {"grade": move.grade} | (behind if whole else {})


def _reply(reply: Reply) -> Json:
    scores, points = scored_for(reply.items), points_of(reply.items)
    return {"ranks": reply.ranks, "scores": scores, "points": points, "chance": reply.chance}


def position_json(view: View) -> Json:
    """Return what a page needs to lay a view out."""
    names = "phase", "hand", "legal", "discards", "starter", "pile", "count", "dealer", "target"
    return {name: getattr(view, name) for name in names} | {
        "scores": [view.my_score, view.opp_score],
        "played": [{"card": card, "seat": int(not mine)} for mine, card in view.history],
        "variants": list(_variants(view)),
    }


def _variants(view: View) -> Iterator[str]:
    """Say which rules an answer is graded by, where the table does not show them."""
    if view.scoring and len(set(worths := MATCH_SCORING[view.scoring])) > 1:
        points = listed(map(str, worths), "and")
        yield f"Skunks count here: a win, a skunk and a double skunk score {points}."
    if view.stinkhole:
        yield "Stinkhole: one short of the target, heels, go and last card score nothing."
