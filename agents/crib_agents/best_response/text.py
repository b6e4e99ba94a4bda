"""A best response's figures, in words and tables."""

from crib_agents.arena.text import Json
from crib_agents.players.learned import other_game_line
from crib_agents.support.display import Table


def response_summary(found: Json) -> list[str | Table]:
    parts: list[str | Table] = [*response_lines(found), _losses(found)]
    if mistakes := found["mistakes"]:
        caption = (
            "\nIts costliest positions, by how often they come times what they lose. The other "
            "seat's cards are in brackets, and the better card is better against this player."
        )
        headers = ["Role", "holds", "after", "plays", "better", "deals", "loses"]
        parts += [caption, Table(headers, [*map(_mistake, mistakes)])]
    return parts


def response_lines(found: Json) -> list[str]:
    game = f"the pegging game of {found['ranks']}" if found["ranks"] else "the play"
    lines = [
        f"In {game}, a best response wins {found['exploitability']:z.4f} points a deal from "
        f"{found['player']}: {found['response_as_pone']:+z.4f} as pone, and "
        f"{found['response_as_dealer']:+z.4f} as dealer.",
        f"Against itself, its pone nets {found['self_play']:+z.4f}.",
    ]
    if other := other_game_line(found["player"], found["learned"], found["ranks"]):
        lines.insert(0, other)
    if found["lower_bound"]:
        lines.append(
            f"In the engine the response won {found['realised']:z.3f} ± "
            f"{found['realised_plus_minus']:.3f} over {found['deals']:,} new deals "
            f"(95% interval; seed {found['seed']}). "
            "That is a lower bound: it discards as the player does, and ignores the starter and "
            "the board."
        )
    if (samples := found["samples"]) == 1:
        lines.append(
            "The player only gives moves, so it was sampled, once in each position. That is right "
            "unless its moves are random."
        )
    elif samples:
        line = f"The player only gives moves, so it was sampled, {samples} times in each position."
        if not found["lower_bound"]:
            line += " The response fits the noise too, so the figure is a little high."
        lines.append(line)
    elif found["exact"]:
        lines.append("These figures are exact.")
    if samples and not found["lower_bound"]:
        lines.append(f"Its random choices were drawn from seed {found['seed']}.")
    return lines


def _losses(found: Json) -> Table:
    rows = [
        [f"as {role}", *(f"{points:z.4f}" for points in (*by_card, sum(by_card)))]
        for role, by_card in found["losses"].items()
    ]
    # The sample that the response was fitted to makes these a little high.
    header = "Lost a deal, in the first sample" if found["lower_bound"] else "Points lost a deal"
    return Table([header, "first card", "second", "third", "in all"], rows)


def _mistake(each: Json) -> list[str]:
    plays = sorted(each["plays"].items(), key=lambda play: -play[1])
    shown = [
        rank if share > 0.995 else f"{rank} {share:.0%}" for rank, share in plays if share > 0.005
    ]
    cards = each["hand"], each["played"] or "-", ", ".join(shown), each["better"]
    return [each["role"], *cards, f"{each['frequency']:.2%}", f"{each['loss']:.2f}"]
