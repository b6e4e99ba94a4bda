"""When the code that a model was trained with may run.

Such a model holds the text of that code, and a file from a stranger may hold anything. So it runs
only where the user has named it: now, by `py:` before the model, or before, by training with it.
"""

import json
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from crib_agents.players.address import Consent
from crib_agents.support.files import write_json
from crib_agents.support.machine import data_folder
from crib_agents.support.user_code import Code
from crib_env.errors import InputError

# Our own, which builds the layers round a user's network.
PPO_LEARNER = "py:crib_agents.training:PPOLearner"


_trusted_now: dict[str, dict[str, str]] = {}  # For a process whose data folder cannot be written.


def trust(codes: Iterable[Code], run: Path) -> None:
    """Note that the user has named this code for a run, and where its file is."""
    for code in codes:
        homes = _trusted_now[str(_note(code))] = _homes(code) | {
            str(run.resolve()): str(code.path or "")
        }
        try:
            write_json(_note(code), homes)
        except InputError as error:
            logging.getLogger("crib_env").warning("%s Name this run as py:%s.", error, run)


def admitted_code(architecture: dict[str, Any], consent: Consent, path: Path) -> dict[str, Code]:
    """By name, the code in the model at `path`, if it may run."""
    texts = architecture.get("code", {})
    if not (isinstance(texts, dict) and all(isinstance(t, str | None) for t in texts.values())):
        raise InputError("its code is damaged")
    codes = {name: Code(name, text) for name, text in texts.items()}
    for name, code in codes.items():
        if code == Code(PPO_LEARNER):
            continue
        if consent != "none" and (homes := _homes(code)):
            # Beside the user's own file are the modules that it imports.
            own = (home for run, home in homes.items() if path.resolve().is_relative_to(run))
            home = next(own, [*homes.values()][-1])
            codes[name] = replace(code, path=Path(home) if home else None)
        elif consent != "given":
            raise InputError(
                f"it holds and needs the code {name}, and a model runs no code "
                f"unless you name it. If you trust it, write py:{path}"
            )
    return codes


def _homes(code: Code) -> dict[str, str]:
    """By each run that was trained with the code here, where its file was."""
    try:
        return dict(json.loads(_note(code).read_bytes()))
    except (OSError, ValueError, TypeError):
        return _trusted_now.get(str(_note(code)), {})


def _note(code: Code) -> Path:
    return data_folder() / "trusted" / code.digest()
