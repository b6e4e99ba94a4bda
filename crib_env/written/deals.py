"""The lines of a record, gathered into deals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crib_env.written.card_lists import in_order
from crib_env.written.lines import Entry
from crib_env.written.sides import CARD_KINDS, label_of
from crib_env.written.terms import TERMS

OF_A_DEAL = (*CARD_KINDS, "crib", "starter", "play")


@dataclass
class Section:
    """The lines of one deal."""

    line: int
    number: int | None = None  # If its heading gives one.
    has_heading: bool = False
    entries: list[Entry] = field(default_factory=list)

    def all(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds]


def split_deals(entries: Sequence[Entry]) -> list[Section]:
    """Gather the lines by deal. Without headings, a deal ends where the next one's lines begin."""
    sections = [Section(entries[0].line)]
    # A result at the top, as in a record of chess, is still what the game ends at.
    begins = next((entry.line for entry in entries if entry.kind in OF_A_DEAL), 0)
    for entry in sorted(entries, key=lambda e: e.kind in ("result", "winner") and e.line < begins):
        last = sections[-1]
        if entry.kind in (*TERMS, "note", "date"):
            continue
        if entry.kind == "deal":
            if last.has_heading or last.all(*OF_A_DEAL):
                sections.append(last := Section(entry.line))
            last.line, last.has_heading = entry.line, True
            last.number = int(entry.value) if entry.value else None
        elif not last.has_heading and _begins_a_deal(entry, last):
            sections.append(Section(entry.line, entries=[entry]))
        else:
            if not last.has_heading and not last.entries:
                last.line = entry.line
            last.entries.append(entry)
    return sections


def _begins_a_deal(entry: Entry, last: Section) -> bool:
    if entry.kind in ("dealer", "pone"):
        return bool(last.all("play")) or bool(last.all(entry.kind) and last.all(*OF_A_DEAL))
    if entry.kind not in (*CARD_KINDS, "starter"):
        return False
    # A hand that is written again, for the show, begins nothing.
    return any(
        label_of(earlier.side) == label_of(entry.side)
        and (entry.kind != "keeps" or in_order(earlier.cards) != in_order(entry.cards))
        for earlier in last.all(entry.kind)
    )
