"""A policy network as an ONNX file, for other runtimes."""

from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.onnx_file import onnx_bytes
from crib_agents.players.names import load_player
from crib_agents.support.extras import need_extra
from crib_agents.support.files import write_whole
from crib_env.errors import InputError


@runtime_checkable
class _Exportable(Protocol):
    model: Model

    def to_onnx(self) -> Any: ...


def export(player: object, out: str | PathLike[str]) -> dict[str, Any]:
    """Write the player's network to `out`. Returns the names of its observation and its output."""
    need_extra("onnx")
    loaded, path = load_player(player), Path(out).expanduser()
    if path.suffix.lower() != ".onnx":
        raise InputError(f"Name the file with .onnx, so that it is known as a player, not {path}.")
    if path.exists():
        raise InputError(f"{path} exists, and is never overwritten. Choose another --out.")
    if not isinstance(loaded, _Exportable):
        raise InputError(
            f"{loaded.name} is more than one network from observations to actions, so it cannot "
            "be exported. To get such a network, imitate it: see crib collect."
        )
    whole = loaded.model.architecture
    about = {key: whole[key] for key in ("observation", "observation_version", "output")}
    code = {k: text for k, text in whole.get("code", {}).items() if k == about["observation"]}
    write_whole(path, onnx_bytes(loaded.to_onnx(), about | {"code": code}))
    return about
