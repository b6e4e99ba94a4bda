"""Seeing that a model with the user's code plays as the learner's own network does."""

from collections.abc import Mapping

import numpy as np
import torch

from crib_agents.players.base import Player
from crib_agents.players.loading import load_player, model_player
from crib_agents.players.model_file import Model
from crib_agents.players.probes import probe_views
from crib_agents.players.stored_code import StoredCode
from crib_agents.support.user_code.naming import Code
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.networks import NetworkPolicy, gives_same, outputs_of, playing
from crib_env.engine.rows import Array
from crib_env.errors import InputError


def check_stored(model: Model, learner: Learner, codes: Mapping[str, Code], anew: bool) -> None:
    """Raise an `InputError` if the stored model would not play as the learner does.

    With `anew`, the stored code is run afresh.
    """
    about = model.architecture
    if "code" not in about:
        return
    if anew:
        codes = StoredCode.read(about).open(
            {name: code.program.home for name, code in codes.items()}
        )
    try:
        stored = model_player(model, False, codes)  # This checks the observation.
    except InputError as error:
        reason = str(error).rstrip(".")
        raise InputError(f"The stored model would not play as it was trained: {reason}.") from None
    if about["kind"] == "learner" and not _plays_alike(stored, learner):
        raise InputError(
            f"The network of {type(learner).__name__} gives other outputs once it is stored, so "
            "the model would not play as it was trained. Make all of it in make_network, hooks "
            "too, and keep what it learns in parameters or in buffers (register_buffer)."
        )


def _plays_alike(stored: Player, learner: Learner) -> bool:
    """Whether a stored player plays as the learner does.

    A network that does not agree even with itself cannot be judged, and passes.
    """
    if isinstance(stored, NetworkPolicy):
        networks = stored.network, learner.network, learner.network
        theirs, ours, again = (outputs_of(each, learner._probes) for each in networks)
        return gives_same(theirs, ours) or not gives_same(again, ours)
    if learner.task.device.type != "cpu":  # A player gives its network tensors on the CPU.
        return True
    with torch.no_grad(), playing(learner.network):
        trained = load_player(learner.make_player(learner.network, learner.task, False))
        theirs, ours, again = (_choices(each, learner) for each in (stored, trained, trained))
    return bool(np.allclose(theirs, ours, atol=1e-3) or not np.allclose(again, ours, atol=1e-3))


def _choices(player: Player, learner: Learner) -> Array:
    """Return a player's probabilities in a few positions only, since a search may be slow."""
    try:
        return player.action_probabilities(probe_views(learner.task.ranks)[::8].copy())
    finally:
        player.forget()
