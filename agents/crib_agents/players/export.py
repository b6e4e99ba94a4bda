"""A policy network as an ONNX file, for other runtimes."""

from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from crib_agents.players.learned import learned_game
from crib_agents.players.loading import load_player
from crib_agents.players.model_file import MODEL, Model
from crib_agents.players.policy.onnx_file import OnnxModel, onnx_bytes
from crib_agents.players.policy.onnx_player import onnx_player
from crib_agents.players.probes import probe_views
from crib_agents.players.stored_code import StoredCode
from crib_agents.support.extras import need_extra
from crib_agents.support.files import write_whole
from crib_agents.support.outputs import check_output
from crib_env.errors import InputError

_NEAR_TIES = 0.03  # The share of moves that rounding may change.


@runtime_checkable
class _Exportable(Protocol):
    model: Model

    def to_onnx(self) -> Any: ...


def export(player: object, out: str | PathLike[str]) -> dict[str, Any]:
    """Write the player's network to `out`. Returns the names of its observation and its output."""
    need_extra("onnx")
    loaded = load_player(player)
    if Path(out).suffix.lower() != ".onnx":
        raise InputError(f"Name the file with .onnx, so that it is known as a player, not {out}.")
    path = check_output(out, MODEL)
    if not isinstance(loaded, _Exportable):
        raise InputError(
            f"{loaded.name} is more than one network from observations to actions, so it cannot "
            "be exported. To get such a network, imitate it: see crib collect."
        )
    whole = loaded.model.architecture
    about = {key: whole[key] for key in ("observation", "observation_version", "output")}
    code = StoredCode.read(whole).only(about["observation"]).model_dump()
    more = {"learned": learned_game(loaded), **code}
    content = onnx_bytes(loaded.to_onnx(), about | more)
    codes = loaded.bundle.codes if loaded.bundle else {}
    exported = onnx_player(OnnxModel(content, about, False), False, codes)
    if np.mean(exported.moves(probe_views()) != loaded.moves(probe_views())) > _NEAR_TIES:
        raise InputError(
            f"As an ONNX file, {loaded.name} would make other moves, so none is written."
        )
    write_whole(path, content)
    return about
