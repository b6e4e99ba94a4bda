"""When the code that a model was trained with may run.

Such a model holds the text of that code, and a file from a stranger may hold anything. So it runs
only where the user has named it: now, by `py:` before the model, or before, by training with it.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from crib_agents.players.address import Consent
from crib_agents.support.files import write_whole
from crib_agents.support.machine import data_folder
from crib_agents.support.user_code import Code
from crib_env.errors import InputError

# Our own, which builds the layers round a user's network.
PPO_LEARNER = "py:crib_agents.training:PPOLearner"


def trust(codes: Iterable[Code]) -> None:
    """Note that the user has named this code, and where its file is."""
    try:
        for code in codes:
            write_whole(_note(code), bytes(code.path) if code.path else b"")
    except InputError as error:
        logging.getLogger("crib_env").warning("%s To play this run, name it as py:RUN.", error)


def admitted_code(architecture: dict[str, Any], consent: Consent, path: Path) -> dict[str, Code]:
    """By name, the code in the model at `path`, if it may run."""
    texts = architecture.get("code", {})
    if not (isinstance(texts, dict) and all(isinstance(t, str | None) for t in texts.values())):
        raise InputError("its code is damaged")
    codes = {name: Code(name, text) for name, text in texts.items()}
    for name, code in codes.items():
        if code == Code(PPO_LEARNER):
            continue
        if consent != "none" and _note(code).is_file():
            # Beside the user's own file are the modules that it imports.
            home = _note(code).read_text("utf-8", "surrogateescape")
            codes[name] = replace(code, path=Path(home) if home else None)
        elif consent != "given":
            raise InputError(
                f"it holds and needs the code {name}, and a model runs no code "
                f"unless you name it. If you trust it, write py:{path}"
            )
    return codes


def _note(code: Code) -> Path:
    return data_folder() / "trusted" / code.digest()
