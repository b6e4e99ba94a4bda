"""When a player is the same as one whose work was saved."""

from crib_agents.players.base import Player
from crib_agents.support.user_code.sources import MISSING, Sources, text_digest


def identity(player: Player) -> str | None:
    """Return a hash of the files in a player's name and of its fingerprint.

    It is None for an object with no fingerprint. A player is the same as before if it has the
    identity that it had, and its `evidence` of then has not changed and misses nothing.
    """
    files, fingerprint = player.bundle.identity if player.bundle else None, player.fingerprint()
    return files if fingerprint is None else text_digest((files or player.name, fingerprint))


def evidence(*players: Player) -> Sources:
    """Return what the players' code has read so far. A fingerprint stands for the unseen."""
    sources = Sources()
    for player in players:
        if player.bundle and player.bundle.parts:
            sources.update(evidence(*player.parts))
            continue
        own = player.bundle.sources.copy() if player.bundle else Sources(unseen="it is an object")
        is_vouched_for = player.fingerprint() is not None
        if own.unseen:
            own.unseen = (
                None if is_vouched_for else f"{player.name} has no fingerprint, and {own.unseen}"
            )
        sources.update(own)
    return sources


def files_read(player: Player) -> list[str]:
    """Return the files in a player's name, and all that its code has read so far."""
    if not player.bundle:
        return []
    if player.bundle.parts:
        return [file for part in player.parts for file in files_read(part)]
    read = [place for place, digest in player.bundle.sources.digests.items() if digest != MISSING]
    return [*map(str, player.bundle.address.files().values()), *read]
