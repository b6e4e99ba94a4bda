"""Which game a model learned, so that a figure from another game is not taken for its own."""

from crib_agents.players.base import Player
from crib_env.cards import RANKS, parse_ranks

WHOLE_DEALS = "whole deals"


def learned_game(player: Player) -> str | None:
    """Return the ranks of the pegging game that a model learned, or `WHOLE_DEALS`, if it tells."""
    if not (model := player.bundle and player.bundle.model):
        return None
    about, config = model.architecture, getattr(model, "origin", {}).get("config")
    if not isinstance(config, dict):
        known = about.get("learned") or about.get("ranks")
        return known if isinstance(known, str) else None
    if config.get("ranks") or config.get("episode") == "pegging":
        return parse_ranks(config.get("ranks") or "all")
    return WHOLE_DEALS


def other_game_line(name: str, learned: str | None, ranks: str | None) -> str | None:
    """Return a sentence of warning if a player that learned one game is measured in another."""
    if learned is None or learned == (ranks or WHOLE_DEALS):
        return None
    return f"{name} learned another game: {_game(learned)}, not {_game(ranks or WHOLE_DEALS)}."


def _game(ranks: str) -> str:
    deck = "the full deck" if ranks == RANKS else ranks
    return ranks if ranks == WHOLE_DEALS else f"the pegging game of {deck}"
