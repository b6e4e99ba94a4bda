"""The arena's wording that other reports and commands share."""

from crib_agents.arena.wording import Json, match_lines, with_interval

__all__ = ["Json", "match_lines", "with_interval"]
