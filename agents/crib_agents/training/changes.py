"""How a resumed run differs from what it was, in words."""

import json
from typing import Any

from crib_agents.training.overrides import dotted


def changes_between(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """Each is the origin of a model. What an older release did not record is passed over."""
    unsaid = {"rules.scoring": None}  # It is recorded only if it is named.
    old, new = (unsaid | dict(dotted(origin.get("config", {}))) for origin in (before, after))
    changes = [
        f"{key} has changed from {json.dumps(value)} to {json.dumps(new[key])}"
        for key, value in old.items()
        if new.get(key, value) != value
    ]
    for name, digest in before.get("inputs", {}).items():
        if after["inputs"].get(name, digest) != digest:
            changes.append(f"the content of {name} has changed")
    return changes
