"""The scores of a written game as it is followed, and all that is noted on the way."""

from dataclasses import dataclass, field, replace

from crib_env.events import Event, win_event
from crib_env.record import Record
from crib_env.written.game import Assumption, Finding, Happening, Turn
from crib_env.written.scores import Board


@dataclass
class Pegboard:
    """The scores go by the rules, until a line of scores says where the pegs really stood."""

    terms: Record
    scores: list[int]
    deal: int = 1
    winner: int | None = None
    checked: int = 0
    moves: list[str] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    happenings: list[Happening] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    # By seat, since the last line of scores: the points that unknown cards or suits may have
    # added, and the points that miscounts added if they were pegged.
    unseen: list[set[int]] = field(default_factory=lambda: [{0}, {0}])
    miscounted: list[int] = field(default_factory=lambda: [0, 0])

    def need(self, seat: int) -> int:
        return self.terms.rules.target - self.scores[seat]

    def add(self, event: Event, claim: int | None = None) -> None:
        """Note an event and peg its points, unless the game is over."""
        if self.winner is None:
            self.scores[event.seat] += min(event.points, self.need(event.seat))
            self._note(event, claim)
            self._end_if_out()

    def allow(self, seat: int, extras: set[int]) -> None:
        """Note that a seat may have scored any one of these besides."""
        most = self.terms.rules.target
        self.unseen[seat] = {min(a + b, most) for a in self.unseen[seat] for b in extras}

    def in_its_order(self, written: Board) -> Board:
        """Turn round scores that have no names, if only then do the cards bear them out."""
        if written.scores is None or written.is_named or self._bears_out(written.scores):
            return written
        if not self._bears_out(turned := (written.scores[1], written.scores[0])):
            return written
        self.assumptions.append(Assumption("other order", self.deal))
        return written._replace(scores=turned)

    def compare(self, line: int, written: Board, text: str) -> None:
        """Check a line of scores, and move the pegs to it."""
        if written.scores is None:
            if self.winner not in (None, written.winner):
                self.findings.append(Finding("winner", line, self.deal, self.winner or 0, text))
            return
        self.checked += 1
        target = self.terms.rules.target
        scores = [min(score, target) for score in written.scores]
        agrees = self._bears_out(written.scores)
        if not agrees:
            found = Finding("scores", line, self.deal, 0, text, tuple(self.scores))
            stops_short = self.winner is None and target in scores
            self.findings.append(replace(found, kind="result") if stops_short else found)
        # A line that the cards do not bear out neither ends a game nor changes its result.
        if min(scores) == target or (max(scores) == target and not agrees):
            return
        if self.winner is not None:
            if not agrees or (self.unseen == [{0}, {0}] and max(scores) == target):
                return
            self.winner = None
            self.happenings.pop()
        self.move_pegs(scores)

    def move_pegs(self, scores: list[int]) -> None:
        for seat in (0, 1):
            if scores[seat] != self.scores[seat]:
                self.scores[seat] = scores[seat]
                self._note(Event("scores", seat, f"is on {scores[seat]}"))
        self.unseen, self.miscounted = [{0}, {0}], [0, 0]
        self._end_if_out()

    def _bears_out(self, scores: tuple[int, int]) -> bool:
        """Tell whether scores are right, or wrong only by miscounts that are noted already."""
        target = self.terms.rules.target
        return all(
            any(
                min(self.scores[seat] + extra + wrong, target) == min(scores[seat], target)
                for extra in self.unseen[seat]
                for wrong in (0, self.miscounted[seat])
            )
            for seat in (0, 1)
        )

    def _note(self, event: Event, claim: int | None = None) -> None:
        self.happenings.append(Happening(event, self.deal, (self.scores[0], self.scores[1]), claim))

    def _end_if_out(self) -> None:
        if (target := self.terms.rules.target) in self.scores:
            self.winner = self.scores.index(target)
            self._note(win_event(self.winner, target, min(self.scores)))
