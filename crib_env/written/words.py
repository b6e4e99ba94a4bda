"""What was read, found and assumed in a written game, in sentences."""

from collections.abc import Iterable, Iterator

from crib_env.errors import listed
from crib_env.order_of_play import UNKNOWN
from crib_env.scoring import Score
from crib_env.written.game import Finding, WrittenGame

_PRONOUNS = {"You": ("you", "your"), "Me": ("you", "your")}


def who(name: str) -> str:
    return _PRONOUNS.get(name, (name,))[0]


def whose(name: str) -> str:
    return _PRONOUNS.get(name, (name, f"{name}'s"))[1]


def finding_sentence(finding: Finding, game: WrittenGame) -> str:
    return f"Line {finding.line}, deal {finding.deal}: {_fault(finding, game.names)}."


def _fault(finding: Finding, names: tuple[str, str]) -> str:
    owner, written = whose(names[finding.seat]), f'"{finding.written}" is written'
    cards, due = " ".join(finding.cards), next(iter(finding.due), 0)
    match finding.kind:
        case "count":
            return f"a miscount. {written}, but {owner} {cards} makes the count {due}"
        case "play":
            parts = [f"{item.kind} {item.points}" for item in finding.items]
            parts += ["go 1"] * (due > sum(item.points for item in finding.items))
            reason = f" ({', '.join(parts)})" if parts else ""
            return f"a miscount. {written}, but {owner} {cards} scores {due}{reason}"
        case "pegged":
            return f"a miscount. {written}, but {owner} cards peg {due}"
        case "heels":
            return f"a miscount. {written}, but the starter {cards} scores {due} for heels"
        case "hand" | "crib":
            *four, starter = finding.cards
            counted = f"{owner} {finding.kind}, {' '.join(four)} with {starter}"
            if UNKNOWN in four:
                return f"a miscount. {written}, but {counted}, cannot count that"
            return f"a miscount. {written}, but {counted}, counts {due}: {Score(finding.items)}"
        case "scores" | "result":
            right = ", ".join(f"{name} {n}" for name, n in zip(names, finding.due, strict=True))
            if finding.kind == "result":
                return f"{written}, but the cards that are written reach only {right}"
            return f"a miscount. {written}, but the cards make the scores {right}"
        case "winner":
            return f"{written}, but by the cards {who(names[finding.seat])} won"
        case "over":
            return "by the rules the game was over before this, so the rest is not reviewed"


def assumption_sentences(game: WrittenGame) -> list[str]:
    return list(_assumed(game))


def _assumed(game: WrittenGame) -> Iterator[str]:
    def deals_with(kind: str, seat: int = 0) -> list[int]:
        return sorted({e.deal for e in game.assumptions if (e.kind, e.seat) == (kind, seat)})

    if any(game.terms.scores):
        first, second = zip(map(who, game.names), game.terms.scores, strict=True)
        yield f"The record begins with {first[0]} on {first[1]} and {second[0]} on {second[1]}."
    if deals := deals_with("no suits"):
        yield (
            f"Suits are left out in {_deals(deals)}. A flush or nobs counts only where a written "
            "score shows it, and the coach takes the other suits as mixed."
        )
    if deals := deals_with("other order"):
        yield (
            f"In {_deals(deals)}, {whose(game.names[1])} score is taken to be written first, "
            "since the cards then bear it out."
        )
    for seat, name in enumerate(game.names):
        if deals := deals_with("unknown cards", seat):
            yield (
                f"Some of {whose(name)} cards are not known in {_deals(deals)}, "
                f"so {whose(name)} moves there are not graded."
            )
    for seat, name in enumerate(game.names):
        if deals := deals_with("unknown count", seat):
            yield (
                f"In {_deals(deals)}, {whose(name)} show has unknown cards and no count, so only "
                "its known cards score. That total may be too low until a line gives the scores."
            )
    for kind, deal, seat, points in game.assumptions:
        owner = whose(game.names[seat])
        if kind == "suit points":
            yield (
                f"In deal {deal}, {points} of {owner} written points "
                f"{'is taken to be nobs' if points == 1 else 'are taken to come from a flush'}."
            )
        elif kind == "no play":
            yield f"Deal {deal} stops part-way, so the scores after it are taken as given."
    if any(
        finding.kind in ("play", "pegged", "heels", "hand", "crib") for finding in game.findings
    ):
        yield "After a miscount the scores go by the rules, until a line gives the scores."


def _deals(numbers: Iterable[int]) -> str:
    deals = list(numbers)
    if len(deals) > 2 and deals[-1] - deals[0] == len(deals) - 1:
        return f"deals {deals[0]} to {deals[-1]}"
    return f"deal{'s' * (len(deals) > 1)} {listed(deals, 'and')}"
