"""What older model files left unsaid. It is part of both champions, so it is never edited."""

import json
from importlib.resources import files
from typing import Any

_VERSION_1 = json.loads(files(__package__).joinpath("version_1.json").read_bytes())


def migrate_architecture(architecture: dict[str, Any], version: int) -> dict[str, Any]:
    """A model's architecture as the newest format writes it."""
    if version == 1:
        return dict(_VERSION_1.get(str(architecture.get("kind")), {}) | architecture)
    return architecture
